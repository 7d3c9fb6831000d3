"""Public sets as a gallery sees them, and random galleries drawn from them."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from joblib import Memory
from sklearn.cluster import KMeans

from benchmarks.peers import FaceRecognition, packaged_weights
from benchmarks.photo_kinds import FITTED, UNSEEN, imitate
from fewface.errors import PhotoError
from fewface.evaluation import load_dataset
from fewface.evaluation.protocols import AR_CLEAN, AR_DISGUISES
from fewface.gallery.calibration import Survey, for_looks, survey
from fewface.gallery.matcher import Matcher, Scores
from fewface.gallery.recognisers import EMBEDDING, NearestEmbedding
from fewface.images import Face, Source, embed_faces, find_faces, read_photo, ready_face
from fewface.methods.default.backend import Backend
from fewface.methods.default.bank import WindowBank
from fewface.methods.registry import DEFAULT_METHOD
from fewface.models.network import EMBEDDING_SIZE
from scripts.finder_scenes import development_people

SETS = ("LFW", "AR", "FERET", "ORL", "Yale B")
METHODS = (DEFAULT_METHOD, EMBEDDING)
DISGUISES = tuple(AR_DISGUISES)
# "Set, kind": imitations on development people, and others on people who are not.
IMITATED = (
    *(f"LFW, {kind}" for kind in FITTED),
    *(f"AR, {kind}" for kind in ("blurred", "dark", "compressed", "faded", "mixed")),
    *(f"ORL, {kind}" for kind in ("blurred", "tiny", "compressed", "side-lit", "tight crop")),
)
UNTOUCHED = tuple(f"{name}, {kind}" for kind in UNSEEN for name in ("LFW", "AR"))
LOOK_ALIKES = "look-alikes"
LFW_GROUPS = 8
LFW_SIDE = 250
LFW_PHOTOS = range(4, 7)
LFW_PASSERS_BY = 700
STUDIO_PHOTOS = 8
# Of an imitated set: so many people with several photos, then others with one.
IMITATED_PEOPLE, IMITATED_PHOTOS, IMITATED_PASSERS_BY = 50, 6, 80


@dataclass(frozen=True)
class FaceSet:
    """A row a photo. `peer` holds dlib's own embeddings, NaN where it has none."""

    crops: np.ndarray
    cells: np.ndarray
    embeddings: np.ndarray
    peer: np.ndarray
    people: np.ndarray
    development: np.ndarray

    def scores(self, matcher: Matcher, rows: np.ndarray) -> Scores:
        local = cast(WindowBank, matcher.local).score_cells(self.cells[rows])
        return [local, matcher.parts[EMBEDDING].scores(self.embeddings[rows])]

    def enrol(self, rows: np.ndarray) -> tuple[Matcher, list[Survey]]:
        """A gallery of these photos, and its survey of itself."""
        local, embedded = WindowBank(), NearestEmbedding({}, {})
        local.add_cells(self.cells[rows], self.people[rows])
        embedded.add(self.embeddings[rows], self.people[rows])
        matcher = Matcher({DEFAULT_METHOD: local, EMBEDDING: embedded}, "cpu")
        counts = Counter(self.people[rows].tolist())
        few = for_looks([rows[self.people[rows] == key].tolist() for key in counts])
        return matcher, survey(matcher, counts, [self.crops[few], self.embeddings[few]])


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


def central(boxes: Iterable[Sequence[int]], side: int = LFW_SIDE) -> int | None:
    """Which box holds the middle of an LFW photo, where the named person is."""
    middle = complex(side, side) / 2
    offsets = [(abs(complex(x + w / 2, y + h / 2) - middle), w / 2) for x, y, w, h in boxes]
    inside = [index for index, (offset, reach) in enumerate(offsets) if offset < reach]
    return min(inside, key=offsets.__getitem__, default=None)


def central_face(source: Source) -> Face | None:
    try:
        photo = read_photo(source)
        faces = find_faces(photo)
    except PhotoError:
        return None
    index = central((face.box for face in faces), len(photo))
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
    crops = np.array([face.crop for face in faces])
    return FaceSet(
        crops,
        Backend("cpu").describe(crops),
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


def _ar_photos(data: Path, numbers: Sequence[int]) -> list[list[Path]]:
    """Odd- and even-numbered people in turn."""
    rng = np.random.default_rng(0)
    people = [
        [
            data / "AR" / f"{sex}-{person:03}-{number:02}.pgm"
            for number in rng.permutation(numbers)[:STUDIO_PHOTOS]
        ]
        for sex in "mw"
        for person in range(1, 51)
    ]
    # This one file holds stripes.
    return [[photo for photo in own if photo.stem != "w-027-14"] for own in people]


def _ar(data: Path, numbers: Sequence[int]) -> FaceSet:
    return _gather(
        _ar_photos(data, numbers), [True, False] * 50, peer=FaceRecognition().encode_crop
    )


def _studio_photos(path: Path) -> list[list[np.ndarray]]:
    data, rng = load_dataset(path), np.random.default_rng(0)
    return [
        list(rng.permutation(data.images[data.names == name])[:STUDIO_PHOTOS])
        for name in dict.fromkeys(data.names)
    ]


def _studio(path: Path, every: int) -> FaceSet:
    """Ready crops, of which every first or second person is for development."""
    people = _studio_photos(path)
    return _gather(people, [key % every == 0 for key in range(len(people))])


def _lfw_photos(data: Path) -> list[list[Path]]:
    return [sorted(folder.glob("*.jpg")) for folder in sorted((data / "lfw").iterdir())]


def _lfw(data: Path, sample: Path) -> FaceSet:
    everyone = _lfw_photos(data)
    people = [own[: max(LFW_PHOTOS)] for own in everyone if len(own) >= min(LFW_PHOTOS)]
    free = {own[0] for own in development_people(data / "lfw", sample)}
    development = [own[0] in free for own in people]
    passers_by = [own for own in everyone if len(own) == 1][-LFW_PASSERS_BY:]
    return _uncropped(people + passers_by, development + [False] * len(passers_by))


def _imitated(name: str, data: Path, sample: Path) -> FaceSet:
    source, kind = name.split(", ")
    rng, development = np.random.default_rng(list(name.encode())), kind in FITTED
    people: Sequence[Sequence[Source]]
    if source == "LFW":
        free = {own[0] for own in development_people(data / "lfw", sample)}
        allowed = [own for own in _lfw_photos(data) if (own[0] in free) == development]
        people = [allowed[key] for key in rng.permutation(len(allowed))]
        people = [own for own in people if len(own) >= IMITATED_PHOTOS]
    elif source == "AR":
        people = _ar_photos(data, AR_CLEAN)[not development :: 2]
    else:
        people = _studio_photos(data / "orl")
    counts = [IMITATED_PHOTOS] * IMITATED_PEOPLE + [1] * IMITATED_PASSERS_BY
    photos = [
        [imitate(kind, read_photo(photo), rng) for photo in own[:count]]
        for own, count in zip(people, counts, strict=False)
    ]
    uncropped = source == "LFW" and "crop" not in kind
    return _gather(photos, [development] * len(photos), central_face if uncropped else ready_face)


def load(name: str, data: Path, sample: Path) -> FaceSet:
    """One of SETS, IMITATED or UNTOUCHED, one of AR's disguises, or lfw-sample."""
    match name:
        case "AR":
            return _ar(data, AR_CLEAN)
        case "sunglasses" | "scarf":
            return _ar(data, AR_DISGUISES[name])
        case "ORL":
            return _studio(data / "orl", every=1)
        case "Yale B":
            return _studio(data / "CroppedYale", every=1)
        case "FERET":
            return _studio(data / "FERET_32x32.mat", every=2)
        case "LFW":
            return _lfw(data, sample)
        case "lfw-sample":
            known = [sorted(folder.iterdir()) for folder in sorted((sample / "known").iterdir())]
            people = known + [[photo] for photo in sorted((sample / "strangers").rglob("*.jpg"))]
            return _uncropped(people, [False] * len(people))
    return _imitated(name, data, sample)


def look_alikes(faces: FaceSet) -> FaceSet:
    """The group of people whom the embedding tells apart least, as a household's may be."""
    keys = np.unique(faces.people)
    means = np.array([faces.embeddings[faces.people == key].mean(axis=0) for key in keys])
    development = np.isin(keys, faces.people[faces.development])
    groups = KMeans(LFW_GROUPS, n_init=5, random_state=0).fit(means[development]).predict(means)
    scatter = [means[development & (groups == g)].var(axis=0).sum() for g in range(LFW_GROUPS)]
    rows = np.isin(faces.people, keys[groups == np.argmin(scatter)])
    return FaceSet(*(column[rows] for column in astuple(faces)))


def parse_with_sets(
    parser: argparse.ArgumentParser,
) -> tuple[argparse.Namespace, Callable[[str], FaceSet]]:
    """Read a command line that says where the sets are; the function loads one by name."""
    parser.add_argument("data", type=Path, help="holds AR, orl, FERET_32x32.mat, CroppedYale, lfw")
    parser.add_argument("lfw_sample", type=Path)
    parser.add_argument("--cache", help="a folder in which to keep crops and embeddings")
    args = parser.parse_args()
    cached = Memory(args.cache, verbose=0).cache(load)

    def named(name: str) -> FaceSet:
        if name == LOOK_ALIKES:
            return look_alikes(named("LFW"))
        return cached(name, args.data, args.lfw_sample)

    return args, named
