"""Public sets as a gallery sees them, and random galleries drawn from them."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Memory

from benchmarks.peers import FaceRecognition, packaged_weights
from fewface.errors import PhotoError
from fewface.evaluation import load_dataset
from fewface.evaluation.protocols import AR_CLEAN, AR_DISGUISES
from fewface.features.network import EMBEDDING_SIZE
from fewface.gallery.calibration import Survey, survey
from fewface.gallery.matcher import Matcher, Samples
from fewface.gallery.recognisers import EMBEDDING
from fewface.images import Face, Source, embed_faces, find_faces, ready_face
from fewface.methods.registry import DEFAULT_METHOD
from scripts.finder_scenes import development_people

SETS = ("LFW", "AR", "FERET", "ORL", "Yale B")
METHODS = (DEFAULT_METHOD, EMBEDDING)
LFW_CENTRE = complex(125, 125)
LFW_PHOTOS = range(4, 7)
LFW_PASSERS_BY = 700
STUDIO_PHOTOS = 8


@dataclass(frozen=True)
class FaceSet:
    """A row a photo. `peer` holds dlib's own embeddings, NaN where it has none."""

    crops: np.ndarray
    embeddings: np.ndarray
    peer: np.ndarray
    people: np.ndarray
    development: np.ndarray

    def samples(self, rows: np.ndarray) -> Samples:
        return [self.crops[rows], self.embeddings[rows]]

    def enrol(self, rows: np.ndarray) -> tuple[Matcher, list[Survey]]:
        """A gallery of these photos, and its survey of itself."""
        matcher = Matcher.empty(METHODS, "cpu")
        matcher.add(self.samples(rows), self.people[rows])
        return matcher, survey(matcher, Counter(self.people[rows].tolist()), self.crops[rows])


class Draw(NamedTuple):
    """Rows of a gallery's photos, of its people's other photos, and of other people's."""

    enrolled: np.ndarray
    known: np.ndarray
    strangers: np.ndarray


def draw(
    faces: FaceSet, allowed: np.ndarray, people: int, photos: int, rng: np.random.Generator
) -> Draw | None:
    """A random gallery from the `allowed` rows, if a quarter as many people again are left over."""
    counts = np.bincount(faces.people[allowed])
    eligible = np.flatnonzero(counts > photos)
    if len(eligible) < people or np.count_nonzero(counts) < 1.25 * people:
        return None
    chosen = rng.permutation(eligible)[:people]
    rows = [rng.permutation(np.flatnonzero(allowed & (faces.people == key))) for key in chosen]
    return Draw(
        np.concatenate([own[:photos] for own in rows]),
        rng.permutation(np.concatenate([own[photos:] for own in rows])),
        rng.permutation(np.flatnonzero(allowed & ~np.isin(faces.people, chosen))),
    )


def central(boxes: Iterable[Sequence[int]]) -> int | None:
    """Which box holds the middle of an LFW photo, where the named person is."""
    offsets = [(abs(complex(x + w / 2, y + h / 2) - LFW_CENTRE), w / 2) for x, y, w, h in boxes]
    inside = [index for index, (offset, reach) in enumerate(offsets) if offset < reach]
    return min(inside, key=offsets.__getitem__, default=None)


def central_face(photo: Path) -> Face | None:
    try:
        faces = find_faces(photo)
    except PhotoError:
        return None
    index = central(face.box for face in faces)
    return None if index is None else faces[index]


def _gather(
    people: Sequence[Sequence[Source]],
    development: Sequence[bool],
    find: Callable[..., Face | None] = ready_face,
    peer: Callable[..., np.ndarray | None] = lambda _: None,
) -> FaceSet:
    """Photos in which `find` finds nothing are left out."""
    found = [(key, photo, find(photo)) for key, own in enumerate(people) for photo in own]
    keys, photos, faces = zip(*(row for row in found if row[2]), strict=True)
    nothing = np.full(EMBEDDING_SIZE, np.nan)
    return FaceSet(
        np.array([face.crop for face in faces]),
        embed_faces(faces, packaged_weights()),
        np.array([nothing if row is None else row for row in map(peer, photos)]),
        np.array(keys),
        np.array(development)[list(keys)],
    )


def _uncropped(people: Sequence[Sequence[Path]], development: Sequence[bool]) -> FaceSet:
    recogniser = FaceRecognition()

    def peer(photo: Path) -> np.ndarray | None:
        boxes, embeddings = recogniser.encode_photo(photo, upsample=0)
        index = central(boxes)
        return None if index is None else embeddings[index]

    return _gather(people, development, central_face, peer)


def _ar(data: Path, numbers: Callable[[], Iterable[int]]) -> FaceSet:
    people = [
        [data / "AR" / f"{sex}-{person:03}-{number:02}.pgm" for number in numbers()]
        for sex in "mw"
        for person in range(1, 51)
    ]
    # This one file holds stripes.
    people = [[photo for photo in own if photo.stem != "w-027-14"] for own in people]
    return _gather(people, [True, False] * 50, peer=FaceRecognition().encode_crop)


def _studio(path: Path, every: int) -> FaceSet:
    """Ready crops, of which every first or second person is for development."""
    data, rng = load_dataset(path), np.random.default_rng(0)
    people = [
        rng.permutation(data.images[data.names == name])[:STUDIO_PHOTOS]
        for name in dict.fromkeys(data.names)
    ]
    return _gather(people, [key % every == 0 for key in range(len(people))])


def _lfw(data: Path, sample: Path) -> FaceSet:
    everyone = [sorted(folder.glob("*.jpg")) for folder in sorted((data / "lfw").iterdir())]
    people = [own[: max(LFW_PHOTOS)] for own in everyone if len(own) >= min(LFW_PHOTOS)]
    free = {own[0] for own in development_people(data / "lfw", sample)}
    development = [own[0] in free for own in people]
    passers_by = [own for own in everyone if len(own) == 1][-LFW_PASSERS_BY:]
    return _uncropped(people + passers_by, development + [False] * len(passers_by))


def load(name: str, data: Path, sample: Path) -> FaceSet:
    """One of SETS, one of AR's disguises, or else lfw-sample."""
    rng = np.random.default_rng(0)
    match name:
        case "AR":
            return _ar(data, lambda: rng.permutation(AR_CLEAN)[:STUDIO_PHOTOS])
        case "sunglasses" | "scarf":
            return _ar(data, lambda: AR_DISGUISES[name])
        case "ORL":
            return _studio(data / "orl", every=1)
        case "Yale B":
            return _studio(data / "CroppedYale", every=1)
        case "FERET":
            return _studio(data / "FERET_32x32.mat", every=2)
        case "LFW":
            return _lfw(data, sample)
    known = [sorted(folder.iterdir()) for folder in sorted((sample / "known").iterdir())]
    people = known + [[photo] for photo in sorted((sample / "strangers").rglob("*.jpg"))]
    return _uncropped(people, [False] * len(people))


def parse_with_sets(
    parser: argparse.ArgumentParser,
) -> tuple[argparse.Namespace, Callable[[str], FaceSet]]:
    """Read a command line that says where the sets are; the function loads one by name."""
    parser.add_argument("data", type=Path, help="holds AR, orl, FERET_32x32.mat, CroppedYale, lfw")
    parser.add_argument("lfw_sample", type=Path)
    parser.add_argument("--cache", help="a folder in which to keep crops and embeddings")
    args = parser.parse_args()
    cached = Memory(args.cache, verbose=0).cache(load)
    return args, lambda name: cached(name, args.data, args.lfw_sample)
