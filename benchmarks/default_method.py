"""The default method, from a crop to a name, beside OpenCV's LBPH.

LBPH is in OpenCV's contrib wheel: add `--with opencv-contrib-python-headless` to `uv run`.
"""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import cv2

from benchmarks.blends import SHAPE, enrolment
from benchmarks.timing import Row, best_time
from fewface import FewFace

SIZES = (100, 1000, 10_000)
BATCH = 256
ALONE = 8
REPEATS = 10


def at_size(data: Path, n_people: int) -> Iterator[Row]:
    X, names, probes = enrolment(data, n_people, BATCH)
    peer, model = cv2.face.LBPHFaceRecognizer_create(), FewFace(SHAPE)
    peer_fit = best_time(lambda: peer.train(list(X.reshape(-1, *SHAPE)), names), repeats=1)
    tracemalloc.start()
    FewFace(SHAPE).fit(X, names)
    peak = tracemalloc.get_traced_memory()[1] / 2**30
    tracemalloc.stop()
    size = f"{n_people:,} people x 3"
    fit = best_time(lambda: model.fit(X, names), repeats=1)
    yield Row(f"Default method, fit, {size}", fit, "LBPH", peer_fit, note=f"peak {peak:.2f} GiB")

    few = probes[:ALONE]
    theirs = best_time(lambda: [peer.predict(c.reshape(SHAPE)) for c in few], REPEATS) / ALONE
    ours = best_time(lambda: model.predict(probes)) / BATCH
    yield Row(f"Default method, a crop in a batch, {size}", ours, "LBPH", theirs)
    ours = best_time(lambda: [model.predict(crop[None]) for crop in few], REPEATS) / ALONE
    yield Row(f"Default method, one crop, {size}", ours, "LBPH", theirs)


def rows(data: Path) -> Iterator[Row]:
    for n_people in SIZES:
        yield from at_size(data, n_people)
