"""Fit the built-in finder's tables, in src/fewface/models/finder/tables: 17 minutes of one core.

    python -m scripts.fit_finder DATA LFW_SAMPLE WEIGHTS [--cache DIR] [--stages STAGE...]

DATA holds lfw, AR, CroppedYale, wider and wider-boxes.txt; the people with a photo under
LFW_SAMPLE are left out. YuNet, from WEIGHTS, labels the faces.
Run fit_tables and fit_background after fitting another aligner.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Memory

from fewface.faces.pose import MEAN_POINTS, TURNS, Frame, Pose, cut
from fewface.models.finder import locating, stages
from fewface.models.finder.stages import ALIGN, CHECK, SCAN, Stage, Tables
from scripts.finder_labels import Labelled, labelled_photos
from scripts.finder_scenes import Scene, blank, clutter, disguised, hardened, portrait, varied
from scripts.finder_training import Samples, random_tables, train

TABLES = Path(stages.__file__).with_name("tables")
SMALLEST_MINED, MOST_MINED = 20, 150_000
# Every tenth person and event photo is kept back, to choose thresholds on.
KEPT_BACK = 10
# How often a face is drawn. Event photos have the few profiles and the real blur.
DRAWS = {"LFW": 1, "WIDER": 4, "AR": 0.5, "Yale B": 0.5}
SCRAP = Frame(48, 48, 48)

Place = tuple[np.ndarray, Pose]


class Jitter(NamedTuple):
    """Standard deviations of a pose's error: in face widths, log width and radians."""

    shift: float
    size: float
    tilt: float

    def move(self, pose: Pose, rng: np.random.Generator) -> Pose:
        x, y, size, tilt = rng.normal(size=4) * rng.choice([0.5, 1, 1.5])
        axis = pose.axis * np.exp(complex(self.size * size, self.tilt * tilt))
        return Pose(pose.centre + pose.axis * self.shift * complex(x, y), axis)


class ScanJitter:
    """Anywhere between the scan's positions and sizes, at any tilt to 50 degrees."""

    def move(self, pose: Pose, rng: np.random.Generator) -> Pose:
        tilt = rng.uniform(-0.87, 0.87) if rng.random() < 0.4 else rng.normal(0, 0.17)
        axis = pose.axis * np.exp(complex(rng.uniform(-0.22, 0.22), tilt))
        return Pose(pose.centre + axis * complex(*rng.uniform(-0.15, 0.15, 2)), axis)


def faces(
    stage: Stage,
    photos: list[Labelled],
    jitter: Jitter | ScanJitter,
    rounds: int,
    rng: np.random.Generator,
) -> Samples:
    pictures, points = [], []
    for photo in photos:
        # The studio photos have disguises and harsh light of their own.
        spoil: Callable[..., Scene] = (
            hardened if photo.kind == "LFW" and stage is not SCAN else disguised
        )
        for face in photo.faces:
            scene = portrait(photo.grey, face)
            for _ in range(round(rounds * DRAWS[photo.kind])):
                grey, true_points = scene if rng.random() < 0.25 else spoil(scene, rng)
                true_pose = Pose.fit(true_points)
                for pose in (jitter.move(true_pose, rng) for _ in range(4)):
                    pictures.append(cut(grey, pose, stage.frame))
                    points.append(pose.to_face(true_points))
    return Samples(np.array(pictures), np.array(points))


def non_faces(stage: Stage, places: list[Place], rounds: int, rng: np.random.Generator) -> Samples:
    jitter = Jitter(0.03, 0.05, 0.08)
    pictures = [cut(grey, jitter.move(pose, rng), stage.frame) for grey, pose in places * rounds]
    return Samples(np.array(pictures), np.full((len(pictures), len(MEAN_POINTS)), np.nan + 0j))


def backdrops(photos: list[Labelled], count: int, rng: np.random.Generator) -> Iterator[Labelled]:
    """Portraits, event photos and clutter, to seek errors in."""
    events, portraits = ([own for own in photos if own.kind == kind] for kind in ("WIDER", "LFW"))
    for chance in rng.random(count):
        among = events if chance < 0.2 else portraits
        yield varied(among[rng.integers(len(among))], rng) if chance < 0.75 else clutter(among, rng)


def is_faceless(photo: Labelled, pose: Pose) -> bool:
    return not any(_is_at(other, pose) for other in (*photo.faces, *photo.occupied))


def _is_at(face: Pose, pose: Pose) -> bool:
    return abs(face.to_face(pose.centre)) < 0.55 and 0.45 < pose.width / face.width < 2.2


def random_places(photos: list[Labelled], count: int, rng: np.random.Generator) -> list[Place]:
    places = []
    for photo in backdrops(photos, count, rng):
        height, width = photo.grey.shape
        for x, y, size in rng.random((20, 3)):
            pose = Pose(complex(x * width, y * height), 15 * 8**size)
            if is_faceless(photo, pose):
                places.append((photo.grey, pose))
    return places


def false_hits(
    photos: list[Labelled], count: int, least: float, rng: np.random.Generator
) -> list[Place]:
    """Where the scan, as last saved, comes nearest to seeing a face, and there is none."""
    found = [
        (score, photo.grey, pose)
        for photo in backdrops(photos, count, rng)
        for score, pose in locating.scan(photo.grey, SMALLEST_MINED, least)
        if is_faceless(photo, pose)
    ]
    print(f"{len(found)} false hits in {count} scenes")
    return [(grey, pose) for _, grey, pose in sorted(found, key=lambda own: -own[0])[:MOST_MINED]]


def faceless_crops(photos: list[Labelled], count: int, rng: np.random.Generator) -> list[Place]:
    """Blank pictures and scraps of photos. The scan passes none on, but crops are not scanned."""
    scraps = [cut(grey, pose, SCRAP) for grey, pose in random_places(photos, count // 20, rng)]
    crops = scraps + [blank(SCRAP[:2], rng) for _ in range(count // 2)]
    middle = SCRAP.pose.centre
    return [(crop, Pose(middle, SCRAP.width * rng.uniform(0.4, 1.2))) for crop in crops]


def overturned_faces(photos: list[Labelled], rng: np.random.Generator) -> list[Place]:
    return [
        (photo.grey, Pose(face.centre, face.axis * rng.choice(TURNS[1:])))
        for photo in photos
        for face in photo.faces
    ]


def hardest(places: list[Place], share: float) -> list[Place]:
    """The places that the check likes best, both as they are and as it moves them."""
    hits = [locating.review(CHECK, grey, [locating.Hit(0, pose)])[0] for grey, pose in places]
    best = np.argsort([-hit.score for hit in hits])[: int(share * len(hits))]
    near = [i for i in best if abs(places[i][1].to_face(hits[i].pose.centre)) < 0.15]
    return [places[i] for i in best] + [(places[i][0], hits[i].pose) for i in near]


def save(stage: Stage, tables: Tables) -> None:
    np.savez_compressed(TABLES / stage.name, *(table.astype(np.float16) for table in tables))
    stages.shipped_graph.cache_clear()


def fit_scan(photos: list[Labelled], rng: np.random.Generator) -> None:
    tables = random_tables(SCAN, rng)
    real = faces(SCAN, photos, ScanJitter(), 10, rng)
    easy = non_faces(SCAN, random_places(photos, 4000, rng), 1, rng)
    train(SCAN, tables, [(real, 0.35), (easy, 0.65)], 3000, rng)
    places: list[Place] = []
    for count, least, n_steps in (1000, -0.5, 4000), (2000, -1, 16_000):
        save(SCAN, tables)
        # The scan itself sees a hit level, whatever tilt it then reports.
        places += [
            (grey, Pose(p.centre, p.width)) for grey, p in false_hits(photos, count, least, rng)
        ]
        hard = non_faces(SCAN, places, 2, rng)
        train(SCAN, tables, [(real, 0.45), (easy, 0.15), (hard, 0.4)], n_steps, rng)
    save(SCAN, tables)


def fit_check(photos: list[Labelled], places: list[Place], rng: np.random.Generator) -> None:
    tables = random_tables(CHECK, rng)
    real = faces(CHECK, photos, Jitter(0.07, 0.11, 0.2), 12, rng)
    easy = non_faces(CHECK, places, 1, rng)
    crops = non_faces(CHECK, faceless_crops(photos, 30_000, rng), 1, rng)
    train(CHECK, tables, [(real, 0.5), (easy, 0.45), (crops, 0.05)], 2000, rng)
    save(CHECK, tables)
    hard = non_faces(CHECK, hardest(places, 0.15), 4, rng)
    train(CHECK, tables, [(real, 0.45), (easy, 0.28), (hard, 0.2), (crops, 0.07)], 12_000, rng)
    save(CHECK, tables)


def fit_align(photos: list[Labelled], places: list[Place], rng: np.random.Generator) -> None:
    tables = random_tables(ALIGN, rng)
    real = faces(ALIGN, photos, Jitter(0.025, 0.05, 0.08), 10, rng)
    hard = non_faces(ALIGN, hardest(places, 0.2), 2, rng)
    train(ALIGN, tables, [(real, 0.8), (hard, 0.2)], 6000, rng)
    save(ALIGN, tables)


def to_fit_on(photos: list[Labelled]) -> list[Labelled]:
    kept_back = set(list(dict.fromkeys(photo.person for photo in photos))[::KEPT_BACK])
    return [photo for photo in photos if photo.person not in kept_back]


def main() -> None:
    names = [stage.name for stage in (SCAN, CHECK, ALIGN)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("lfw_sample", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder to keep the labelled photos in")
    parser.add_argument("--stages", nargs="+", choices=names, default=names)
    args = parser.parse_args()
    label = Memory(args.cache, verbose=0).cache(labelled_photos)
    photos = to_fit_on(label(args.data, args.lfw_sample, args.weights))
    print(f"{sum(len(photo.faces) for photo in photos)} faces in {len(photos)} photos")
    if SCAN.name in args.stages:
        fit_scan(photos, np.random.default_rng(0))
    rng = np.random.default_rng(1)
    places = false_hits(photos, 5000, -1.25, rng) + 3 * overturned_faces(photos, rng)
    if CHECK.name in args.stages:
        fit_check(photos, places, np.random.default_rng(2))
    if ALIGN.name in args.stages:
        fit_align(photos, places, np.random.default_rng(3))


if __name__ == "__main__":
    main()
