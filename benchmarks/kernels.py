"""How near the main kernels come to this machine's rate of matrix products."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.blends import SHAPE, enrolment
from benchmarks.timing import Row, best_time
from fewface import FewFace
from fewface.features import Gabor
from fewface.methods.default import texture
from fewface.methods.default.windows import TIERS

SIDE = 2000
PEOPLE = 1000
PROBES = 256


def product_rate(dtype: type) -> float:
    """Multiply-adds a second."""
    matrix, other = np.ones((2, SIDE, SIDE), dtype)
    return SIDE**3 / best_time(lambda: matrix @ other)


def gabor_products(shape: tuple[int, int], scales: int, orientations: int, step: int) -> int:
    """Multiply-adds for one image: filters down the columns, then across."""
    height, width = shape
    rows, columns = -(-height // step), -(-width // step)
    return scales * rows * width * ((orientations + 1) * height + (2 * orientations + 1) * columns)


def rows(data: Path) -> Iterator[Row]:
    def row(job: str, work: Callable[[], object], products: float, dtype: type) -> Row:
        seconds, peak = best_time(work), product_rate(dtype)
        share = f"{products / seconds / peak:.0%} of {2 * peak / 1e9:.0f} {dtype.__name__} GFLOP/s"
        return Row(job, seconds, note=share)

    X, names, probes = enrolment(data, PEOPLE, PROBES)
    bank, cells = FewFace(SHAPE).fit(X, names).bank_, texture.describe(probes.reshape(-1, *SHAPE))
    a_pair = sum(
        2 * t.n_windows * t.depth * len(t.shifts) * (1 + t.either_half) for t in TIERS.values()
    )
    job = f"Window filters, {PROBES} probes x {PEOPLE:,} people"
    yield row(job, lambda: bank.score_cells(cells), a_pair * PROBES * PEOPLE, np.float32)
    products = len(X) * gabor_products(SHAPE, 5, 8, 4)
    job = f"Gabor 5 x 8, {len(X):,} crops"
    yield row(job, lambda: Gabor(SHAPE).transform(X), products, np.float32)
