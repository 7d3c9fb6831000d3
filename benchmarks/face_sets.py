"""Public sets as a gallery sees them, and random galleries drawn from them.

Only people on whom nothing was fitted are here, but for ORL and Yale B, which are development data.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from joblib import Memory

from benchmarks.peers import WEIGHTS, OpenCV
from benchmarks.photo_kinds import imitate
from fewface.evaluation import load_dataset
from fewface.evaluation.protocols import AR_CLEAN, AR_DISGUISES
from fewface.images import open_photo, read_photo
from fewface.recognition import Recogniser
from fewface.recognition.photos import Looker
from fewface.recognition.recogniser import descriptor_size, model_id
from fewface.runtime.threads import side_by_side
from scripts.development import LAST_INITIAL

WITHOUT, WITH, PEER = SYSTEMS = ("no weights", "weights", "peer")
MOST_LFW_PHOTOS = 12
# Of an imitated set: so many people with several photos, then others with one.
IMITATED_PEOPLE, IMITATED_PHOTOS, IMITATED_PASSERS_BY = 80, 4, 160
# Of a set of poor probes: the photos of people with two or more, then of others.
POOR_PEOPLE, POOR_PASSERS_BY = 400, 800
# Round a crop, which YuNet otherwise misses.
PEER_BORDER = 0.4
# LFW also has these people under another name, so they would pass for their own impostors.
SECOND_NAMES = (
    "Hasan_Wirayuda",
    "John_Gruden",
    "Mireya_Elisa_Moscoso_Rodriguez",
    "Sepp_Blatter",
    "Wang_Nan",
    "Yingfan_Wang",
)


@dataclass(frozen=True)
class FaceSet:
    """A row a photo. By system: its descriptor as a probe, and as it would be enrolled.

    A photo in which a system finds no face has a row of zeros.
    """

    people: np.ndarray
    probes: dict[str, np.ndarray]
    enrolled: dict[str, np.ndarray]

    def take(self, rows: np.ndarray) -> "FaceSet":
        parts = (
            {name: own[rows] for name, own in part.items()} for part in (self.probes, self.enrolled)
        )
        return FaceSet(self.people[rows], *parts)

    def without_peer(self) -> "FaceSet":
        """So that photos in which it finds no face can be drawn."""
        parts = self.probes, self.enrolled
        return FaceSet(self.people, *({s: own[s] for s in own if s != PEER} for own in parts))

    def join(self, other: "FaceSet") -> "FaceSet":
        parts = (
            {name: np.concatenate([own[name], theirs[name]]) for name in own}
            for own, theirs in ((self.probes, other.probes), (self.enrolled, other.enrolled))
        )
        return FaceSet(np.append(self.people, other.people), *parts)


class Draw(NamedTuple):
    """A gallery's photos by person, its people's other photos, and other people's."""

    enrolled: FaceSet
    known: FaceSet
    strangers: FaceSet


def draw(
    faces: FaceSet,
    people: int,
    photos: int,
    rng: np.random.Generator,
    probes: FaceSet | None = None,
) -> Draw:
    """A random gallery. The `probes` may be another kind of photo of the same people."""
    usable = np.all([own.any(axis=1) for own in faces.enrolled.values()], axis=0)
    names, counts = np.unique(faces.people[usable], return_counts=True)
    eligible = (
        names[counts > photos]
        if probes is None
        else np.intersect1d(names[counts >= photos], probes.people)
    )
    chosen = np.sort(rng.choice(eligible, people, replace=False))
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(usable & (faces.people == own)))[:photos] for own in chosen]
    )
    others = probes or faces.take(np.setdiff1d(np.arange(len(usable)), rows))
    is_known = np.isin(others.people, chosen)
    return Draw(faces.take(rows), others.take(is_known), others.take(~is_known))


def central(boxes: Iterable[Sequence[float]], size: Sequence[int]) -> int | None:
    """Which box holds the middle of a photo, where LFW's named person is."""
    offsets = [(abs(complex(2 * x + w, 2 * y + h) - complex(*size)), w) for x, y, w, h in boxes]
    inside = [index for index, (offset, reach) in enumerate(offsets) if offset < reach]
    return min(inside, key=offsets.__getitem__, default=None)


def describer(
    system: str, cropped: bool, mirrors: Sequence[bool] = (False, True)
) -> Callable[[np.ndarray], list[np.ndarray]]:
    """From a photo to its central face's row, as `identify` and as `enrol` would make it."""
    looker, peers = Looker(Recogniser(system == WITH and WEIGHTS), cropped), threading.local()

    def ours(pixels: np.ndarray) -> list[np.ndarray]:
        photo, recogniser = open_photo(pixels), looker.recogniser
        faces = looker.find(photo)
        if (index := central((face.box for face in faces), photo.size)) is None:
            return [np.zeros(descriptor_size(recogniser.fusion), np.int8)] * len(mirrors)
        return [recogniser.describe([faces[index]], mirror=mirror)[0] for mirror in mirrors]

    def theirs(pixels: np.ndarray) -> list[np.ndarray]:
        peer = peers.own = getattr(peers, "own", None) or OpenCV()
        border = round(PEER_BORDER * len(pixels)) * cropped
        photo = cv2.copyMakeBorder(pixels[..., ::-1], *[border] * 4, cv2.BORDER_CONSTANT)
        faces = peer.detect(photo)
        index = central(faces[:, :4], photo.shape[1::-1])
        return [np.zeros(128, np.float32) if index is None else peer.embed(photo, faces[index])] * 2

    return theirs if system == PEER else ours


def lfw_people(data: Path) -> list[list[Path]]:
    folders = (
        folder for folder in sorted((data / "lfw").iterdir()) if folder.name[0] > LAST_INITIAL
    )
    return [sorted(folder.glob("*.jpg")) for folder in folders]


def _ar(data: Path, numbers: Sequence[int]) -> list[tuple[str, Path]]:
    photos = ((photo, *photo.stem.split("-")) for photo in sorted((data / "AR").glob("*.pgm")))
    return [
        (sex + person, photo)
        for photo, sex, person, number in photos
        if int(person) % 2 == 0 and int(number) in numbers
    ]


def _named(people: Iterable[Sequence[Path]]) -> list[tuple[str, Path]]:
    return [(photo.stem.rpartition("_")[0], photo) for own in people for photo in own]


def _photos(name: str, data: Path) -> tuple[Sequence[tuple[str, Path | np.ndarray]], bool]:
    """Each photo with its person, and whether they are ready crops."""
    crops = {"ORL": ("orl", 1), "Yale B": ("CroppedYale", 4), "FERET": ("FERET_32x32.mat", 1)}
    if name in crops:
        faces = load_dataset(data / crops[name][0])
        pairs = list(zip(faces.names, faces.images, strict=True))[:: crops[name][1]]
        return [
            (f"{name} {own}", crop) for own, crop in pairs if name != "FERET" or int(own) % 2 == 0
        ], True
    if name in ("AR", *AR_DISGUISES):
        return _ar(data, AR_DISGUISES.get(name, AR_CLEAN)), True
    if name == "lfw-sample":
        return _named([sorted((data / name).rglob("*.jpg"))]), False
    people = lfw_people(data)
    if name == "LFW":
        return _named(own[:MOST_LFW_PHOTOS] for own in people), False
    if name == "one person":
        return _named([sorted((data / "lfw" / "George_W_Bush").glob("*.jpg"))]), False
    alone = [own for own in people if len(own) == 1]
    if name == "poor":
        several = [own[MOST_LFW_PHOTOS:][:2] or own[-1:] for own in people if len(own) > 1]
        return _named(several[:POOR_PEOPLE] + alone[:POOR_PASSERS_BY]), False
    several = [own[:IMITATED_PHOTOS] for own in people if len(own) >= IMITATED_PHOTOS]
    return _named(several[:IMITATED_PEOPLE] + alone[:IMITATED_PASSERS_BY]), False


def describe(name: str, system: str, data: Path, version: str) -> tuple[np.ndarray, np.ndarray]:
    """The people and the rows of a set, or of "SET, KIND". `version` tells caches apart."""
    source, _, kind = name.partition(", ")
    photos, cropped = _photos(source, data)
    rows_of = describer(system, cropped)

    def rows(number: int) -> list[np.ndarray]:
        pixels = read_photo(photos[number][1])
        return rows_of(imitate(kind, pixels, np.random.default_rng(number)) if kind else pixels)

    people = np.array([person for person, _ in photos])
    return people, np.array(side_by_side(rows, range(len(photos))))


def loader(
    data: Path, folder: str | None, systems: Sequence[str] = SYSTEMS
) -> Callable[[str], FaceSet]:
    """Sets by name. Their rows are kept in `folder`, if there is one."""
    stored = Memory(folder, verbose=0).cache(describe)

    @cache
    def named(name: str) -> FaceSet:
        rows = {}
        for system in systems:
            version = "" if system == PEER else model_id(system == WITH)
            people, rows[system] = stored(name, system, data, version)
        uses = ({key: own[:, use] for key, own in rows.items()} for use in (0, 1))
        return FaceSet(people, *uses).take(~np.isin(people, SECOND_NAMES))

    return named
