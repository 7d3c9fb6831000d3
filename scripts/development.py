"""The faces that the shipped tables are fitted on. No figure is reported on these people.

They are ORL, Extended Yale B, the odd-numbered people of AR and FERET, and those of LFW whose
names start with A to G and who are not in its sample.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fewface.evaluation import load_dataset
from fewface.evaluation.protocols import AR_CLEAN, AR_DISGUISES
from fewface.faces.face import PICTURE, Face
from fewface.faces.pose import Pose
from fewface.images import read_photo
from fewface.images.encoded import from_pixels
from fewface.models.finding import align_crop, detect
from fewface.models.protocols import Detector
from fewface.models.registry import load_models
from fewface.runtime.threads import side_by_side
from scripts.conditions import random_condition

LAST_INITIAL = "G"
MOST_A_PERSON = 30
LFW_MIDDLE = 125 + 125j
CONDITIONS = 500
# Of each condition: people with two photos, and any others.
PAIRS, OTHERS = 10, 12
STUDIO_EVERY = 5
# Standard deviations of an aligner's error: in face widths, log width and radians.
JITTER = (0.016, 0.016, 0.025, 0.035)


class Photo(NamedTuple):
    person: str
    kind: str
    source: Path | np.ndarray


class Sample(NamedTuple):
    """`view` says how the face was aligned: "pretrained", "built-in", "jittered" or "imitated"."""

    person: str
    kind: str
    view: str
    face: Face


def lfw_people(lfw: Path, sample: Path) -> list[list[Path]]:
    reported = {photo.stem.rpartition("_")[0] for photo in sample.rglob("*.jpg")}
    folders = [folder for folder in sorted(lfw.iterdir()) if folder.name[0] <= LAST_INITIAL]
    return [sorted(folder.glob("*.jpg")) for folder in folders if folder.name not in reported]


def central_face(detector: Detector, photo: np.ndarray) -> Face | None:
    """The face that holds the middle of an LFW photo, where the named person is."""

    def offset(face: Face) -> float:
        left, top, width, height = face.box
        return abs(complex(left + width / 2, top + height / 2) - LFW_MIDDLE) / width

    faces = detect(detector, from_pixels(photo), None)
    return min((face for face in faces if offset(face) < 0.5), key=offset, default=None)


def samples(data: Path, sample: Path, weights: Path) -> list[Sample]:
    """Each photo as both detectors align it and a little amiss, then under random conditions."""
    detectors = {
        "pretrained": load_models(weights).detector,
        "built-in": load_models(None).detector,
    }

    def aligned(numbered: tuple[int, Photo]) -> list[Sample]:
        number, (person, kind, source) = numbered
        pixels, found = read_photo(source), []
        for view, detector in detectors.items():
            face = (
                central_face(detector, pixels) if kind == "LFW" else align_crop(detector, pixels)[0]
            )
            found += [Sample(person, kind, view, face)] if face else []
        moved = [_jittered(one.face, np.random.default_rng(number)) for one in found[-1:]]
        return found + [Sample(person, kind, "jittered", face) for face in moved]

    photos = list(enumerate(_photos(data, sample)))
    real = [one for found in side_by_side(aligned, photos) for one in found]
    pictures: dict[str, dict[str, list[Face]]] = {"LFW": {}, "AR": {}}
    for one in real:
        if one.view == "pretrained" and one.kind in pictures:
            pictures[one.kind].setdefault(one.person, []).append(one.face)

    def imitated(number: int) -> list[Sample]:
        people = pictures["LFW" if number % STUDIO_EVERY else "AR"]
        return list(_under_condition(number, people, detectors["pretrained"]))

    return real + [one for found in side_by_side(imitated, range(CONDITIONS)) for one in found]


def _photos(data: Path, sample: Path) -> Iterator[Photo]:
    for own in lfw_people(data / "lfw", sample):
        yield from (Photo(own[0].parent.name, "LFW", photo) for photo in own[:MOST_A_PERSON])
    for kind, numbers in {"AR": AR_CLEAN, **AR_DISGUISES}.items():
        for photo in sorted((data / "AR").glob("*.pgm")):
            sex, person, number = photo.stem.split("-")
            # The one file holds stripes.
            if int(person) % 2 and int(number) in numbers and photo.stem != "w-027-14":
                yield Photo(sex + person, kind, photo)
    for kind, path in ("ORL", "orl"), ("FERET", "FERET_32x32.mat"), ("Yale B", "CroppedYale"):
        faces = load_dataset(data / path)
        for name, crop in list(zip(faces.names, faces.images, strict=True))[
            :: 1 + 2 * (kind == "Yale B")
        ]:
            if kind != "FERET" or int(name) % 2:
                yield Photo(f"{kind} {name}", kind, crop)


def _jittered(face: Face, rng: np.random.Generator) -> Face:
    x, y, size, tilt = rng.normal(0, JITTER)
    centre, axis = PICTURE.pose
    pose = Pose(centre + axis * complex(x, y), axis * np.exp(complex(size, tilt)))
    return Face.at(face.picture, pose, face.box)


def _under_condition(
    number: int, people: dict[str, Sequence[Face]], detector: Detector
) -> Iterator[Sample]:
    rng = np.random.default_rng(number)
    condition = random_condition(rng)
    paired = rng.choice([name for name in people if len(people[name]) > 1], PAIRS, replace=False)
    for name in dict.fromkeys([*paired.tolist(), *rng.choice(list(people), OTHERS).tolist()]):
        for index in rng.permutation(len(people[name]))[:2]:
            face = people[name][index]
            picture = condition(face.picture, PICTURE.pose, rng)
            pose = detector.align(picture) or PICTURE.pose
            yield Sample(name, f"condition {number}", "imitated", Face.at(picture, pose, face.box))
