"""A collection, with weights: scanning it again, confirming a face, and grouping."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.crowds import descriptors, enrol_crowd, remember_crowd
from benchmarks.peers import WEIGHTS
from benchmarks.timing import Row, best_time, peak_memory
from fewface import Gallery
from fewface.matching.clustering import cluster
from fewface.recognition import Recogniser

FILES, FACES, PEOPLE = 10_000, 100_000, 300
# Of the unknown faces: so many people recur, and this share of the faces is theirs.
RECURRING, RECURRING_SHARE = 5000, 0.6
# Between unit rows of SFace's part.
RADIUS = 1.0


def _people(recurring: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    passers_by = recurring + np.arange(FACES)
    return np.where(
        rng.random(FACES) < RECURRING_SHARE, rng.integers(recurring, size=FACES), passers_by
    )


def _scanning(data: Path, folder: Path) -> Row:
    photos = folder / "photos"
    photos.mkdir()
    for photo in sorted((data / "lfw").glob("*/*.jpg"))[-FILES:]:
        (photos / photo.name).write_bytes(photo.read_bytes())
    with Gallery(folder / "scan.db", weights=WEIGHTS) as gallery:
        first = best_time(lambda: gallery.scan(photos), repeats=1)
        again = best_time(lambda: gallery.scan(photos))
        note = f"{gallery.count_faces():,} faces in {gallery.path.stat().st_size / 2**20:.0f} MiB"
    return Row(f"Scan again, {FILES:,} unchanged files", again, "the first scan", first, note)


def _confirming(path: Path) -> Row:
    with Gallery(path) as gallery:
        anew = best_time(gallery.overview, repeats=1)
        faces = iter(gallery.scanned_faces(state="suggested", limit=3))

        def confirm() -> None:
            gallery.confirm(next(faces).id)
            gallery.overview()

        job = f"From a confirmation to the new names, {FACES:,} faces of {PEOPLE} people"
        return Row(job, best_time(confirm), "naming them anew", anew, peak_memory())


def _grouping(path: Path) -> Row:
    from sklearn.cluster import DBSCAN

    fusion, faces, rows = Recogniser(WEIGHTS).fusion, np.load(path), np.arange(FACES)
    ours = best_time(lambda: cluster(fusion, faces, rows, rows, rows >= 0), repeats=1)
    note, embeddings = peak_memory(), faces[:, fusion.parts()[-1][1]].astype(np.float32)
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    theirs = best_time(lambda: DBSCAN(RADIUS, min_samples=2).fit(embeddings), repeats=1)
    return Row(f"Group {FACES:,} unknown faces", ours, "DBSCAN", theirs, note)


def rows(data: Path) -> Iterator[Row]:
    with (
        TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        with Gallery(path := Path(scratch, "crowd.db"), weights=WEIGHTS) as gallery:
            enrol_crowd(gallery, PEOPLE, 2)
            remember_crowd(gallery, _people(PEOPLE))
        yield fresh.submit(_confirming, path).result()
        unknown = Path(scratch, "unknown.npy")
        np.save(unknown, descriptors(Recogniser(WEIGHTS).fusion, _people(RECURRING)))
        yield fresh.submit(_grouping, unknown).result()
        yield _scanning(data, Path(scratch))
