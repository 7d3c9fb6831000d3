"""Time and peak memory of every method and feature, from 10 to 10,000 people x 3 at 32x40.

Each runs in a process of its own, and its row's time is that of the whole sweep. A job that passes
its budget of time is not tried at the next size. A refusal is shown as fewface words it.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.blends import SIZES, blends
from benchmarks.timing import Row, best_time, duration, peak_memory
from fewface import FewFaceError
from fewface.features import registry as features
from fewface.matching.estimators import SHAPE
from fewface.methods import registry as methods

PROBES = 20
BUDGET_SECONDS = 30


def _method(name: str, X: np.ndarray, names: np.ndarray, probes: np.ndarray) -> str:
    model = methods.make_method(name, image_shape=SHAPE)
    fit = best_time(lambda: model.fit(X, names), repeats=1)
    return f"{duration(fit)}, {duration(best_time(lambda: model.predict(probes), 1) / PROBES)}"


def _features(name: str, X: np.ndarray, names: np.ndarray, _: np.ndarray) -> str:
    transformer = features.make_features(name, image_shape=SHAPE)
    return duration(best_time(lambda: transformer.fit_transform(X, names), repeats=1))


def _through_sizes(job: Callable[..., str], file: Path) -> list[str]:
    crops, cells = np.load(file, mmap_mode="r"), []

    def run(n_people: int) -> str:
        X = crops[:n_people, :3].reshape(3 * n_people, -1)
        return job(X, np.repeat(np.arange(n_people), 3), np.array(crops[:PROBES, 3]))

    try:
        run(SIZES[0])  # Imports and compiled code load here.
        for n_people in SIZES:
            start = time.perf_counter()
            cells.append(f"{n_people:,}: {run(n_people)}, {peak_memory()}")
            if time.perf_counter() - start > BUDGET_SECONDS:
                break
    except FewFaceError as error:
        cells.append(f"refused: {error}")
    return cells


def _rows(crops: np.ndarray, folder: Path) -> Iterator[Row]:
    small = [
        [cv2.resize(crop, SHAPE[::-1], interpolation=cv2.INTER_AREA).ravel() for crop in own]
        for own in crops
    ]
    np.save(file := folder / "crops.npy", small)
    jobs = {f"{name}: fit, a probe": partial(_method, name) for name in methods.CLASS_NAMES}
    jobs |= {f"{name} features": partial(_features, name) for name in features.CLASS_NAMES}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for label, job in jobs.items():
            start = time.perf_counter()
            cells = fresh.submit(_through_sizes, job, file).result()
            yield Row(label, time.perf_counter() - start, note="; ".join(cells))


def rows(data: Path) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        yield from _rows(blends(data, SIZES[-1], 4), Path(folder))
