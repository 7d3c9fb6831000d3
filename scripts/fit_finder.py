"""Fit the face finder's tables, in src/fewface/images/tables, in some 15 minutes on one core.

    python -m scripts.fit_finder LFW LFW_SAMPLE

LFW is the unpacked Labeled Faces in the Wild; the people with a photo under LFW_SAMPLE are left
out. Needs dlib and `fewface weights`, for the labels.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fewface.faces.pose import MEAN_POINTS, Pose, cut
from fewface.models.finder import locating, stages
from fewface.models.finder.stages import ALIGN, CHECK, SCAN, Stage, Tables
from fewface.models.weights import load_weights
from scripts.finder_scenes import (
    KEPT_BACK,
    SIDE,
    Scene,
    development_people,
    disguised,
    faceless,
    hardened,
    labelled,
)
from scripts.finder_training import Samples, random_tables, train

TABLES = Path(stages.__file__).with_name("tables")
SMALLEST_MINED = 22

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
    scenes: list[Scene],
    jitter: Jitter | ScanJitter,
    rounds: int,
    rng: np.random.Generator,
) -> Samples:
    pictures, points = [], []
    for scene in scenes * rounds:
        grey, true_points = (disguised if stage is SCAN else hardened)(scene, rng)
        true_pose = Pose.fit(true_points)
        for _ in range(3):
            pose = jitter.move(true_pose, rng)
            pictures.append(cut(grey, pose, stage.frame))
            points.append(pose.to_face(true_points))
    return Samples(np.array(pictures), np.array(points))


def non_faces(stage: Stage, places: list[Place], rounds: int, rng: np.random.Generator) -> Samples:
    jitter = Jitter(0.03, 0.05, 0.08)
    pictures = [cut(grey, jitter.move(pose, rng), stage.frame) for grey, pose in places * rounds]
    return Samples(np.array(pictures), np.full((len(pictures), len(MEAN_POINTS)), np.nan + 0j))


def mixed_scenes(scenes: list[Scene], count: int, rng: np.random.Generator) -> Iterable[Scene]:
    for index in rng.integers(len(scenes), size=count):
        yield disguised(scenes[index], rng) if rng.random() < 0.3 else faceless(scenes, rng)


def is_faceless(scene: Scene, pose: Pose) -> bool:
    """Bystanders are not labelled, so of a real scene only the central person can be trusted."""
    if scene.points is None:
        return True
    face = Pose.fit(scene.points)
    place, size = face.to_face(pose.centre), pose.width / face.width
    on_the_person = abs(place.real) < 0.6 and -0.8 < place.imag < 1.4
    return on_the_person and (abs(place) > 0.45 or not 0.5 < size < 2)


def random_places(scenes: list[Scene], count: int, rng: np.random.Generator) -> list[Place]:
    places = []
    for scene in mixed_scenes(scenes, count, rng):
        for x, y, size in rng.random((20, 3)):
            pose = Pose(SIDE * complex(x, y), 15 * 8**size)
            if is_faceless(scene, pose):
                places.append((scene.grey, pose))
    return places


def false_hits(scenes: list[Scene], count: int, rng: np.random.Generator) -> list[Place]:
    """Where the scan, as last saved, comes near to seeing a face and there is none."""
    places = [
        (scene.grey, hit.pose)
        for scene in mixed_scenes(scenes, count, rng)
        for hit in locating.scan(scene.grey, SMALLEST_MINED, threshold=-1.5)
        if is_faceless(scene, hit.pose)
    ]
    print(f"{len(places)} false hits in {count} scenes")
    return places


def hardest(places: list[Place], share: float) -> list[Place]:
    """The places that the check likes best, both as they are and as it moves them."""
    hits = [locating.review(CHECK, grey, [locating.Hit(0, pose)])[0] for grey, pose in places]
    best = np.argsort([-hit.score for hit in hits])[: int(share * len(hits))]
    near = [i for i in best if abs(places[i][1].to_face(hits[i].pose.centre)) < 0.15]
    return [places[i] for i in best] + [(places[i][0], hits[i].pose) for i in near]


def save(stage: Stage, tables: Tables) -> None:
    np.savez_compressed(TABLES / stage.name, *(table.astype(np.float16) for table in tables))
    stages.shipped_tables.cache_clear()


def fit_scan(scenes: list[Scene], rng: np.random.Generator) -> None:
    tables = random_tables(SCAN, rng)
    real = faces(SCAN, scenes, ScanJitter(), 6, rng)
    easy = non_faces(SCAN, random_places(scenes, 6000, rng), 1, rng)
    train(SCAN, tables, [(real, 0.35), (easy, 0.65)], 2000, rng)
    save(SCAN, tables)
    # The scan itself sees a hit upright, whatever tilt it then reports.
    places = [(grey, Pose(p.centre, p.width)) for grey, p in false_hits(scenes, 3000, rng)]
    hard = non_faces(SCAN, places, 2, rng)
    train(SCAN, tables, [(real, 0.4), (easy, 0.2), (hard, 0.4)], 10_000, rng)
    save(SCAN, tables)


def fit_check(scenes: list[Scene], places: list[Place], rng: np.random.Generator) -> list[Place]:
    """Returns the hardest of `places`."""
    tables = random_tables(CHECK, rng)
    real = faces(CHECK, scenes, Jitter(0.07, 0.11, 0.2), 7, rng)
    easy = non_faces(CHECK, places, 2, rng)
    train(CHECK, tables, [(real, 0.55), (easy, 0.45)], 1500, rng)
    save(CHECK, tables)
    hard_places = hardest(places, 0.15)
    hard = non_faces(CHECK, hard_places, 4, rng)
    train(CHECK, tables, [(real, 0.6), (easy, 0.2), (hard, 0.2)], 6000, rng)
    save(CHECK, tables)
    return hard_places


def fit_align(scenes: list[Scene], places: list[Place], rng: np.random.Generator) -> None:
    tables = random_tables(ALIGN, rng)
    real = faces(ALIGN, scenes, Jitter(0.025, 0.05, 0.06), 10, rng)
    train(ALIGN, tables, [(real, 0.875), (non_faces(ALIGN, places, 2, rng), 0.125)], 8000, rng)
    save(ALIGN, tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path)
    parser.add_argument("lfw_sample", type=Path)
    arguments = parser.parse_args()
    people = development_people(arguments.lfw, arguments.lfw_sample)
    del people[::KEPT_BACK]
    scenes = labelled([photo for photos in people for photo in photos], load_weights())
    print(f"{len(scenes)} labelled photos of {len(people)} people")
    fit_scan(scenes, np.random.default_rng(0))
    places = false_hits(scenes, 7000, np.random.default_rng(1))
    hard_places = fit_check(scenes, places, np.random.default_rng(2))
    fit_align(scenes, hard_places, np.random.default_rng(3))


if __name__ == "__main__":
    main()
