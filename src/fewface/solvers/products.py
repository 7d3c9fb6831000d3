"""Large matrix products on our own threads."""

from itertools import combinations
from math import ceil

import numpy as np

from fewface.runtime.batching import slices
from fewface.runtime.devices import Array
from fewface.runtime.threads import side_by_side, thread_count

WIDEST_BAND = 4096


def gram_matrix(rows: Array) -> Array:
    """rows @ rows.T. Given that whole, OpenBLAS's threads crash the process at 30,000 rows."""
    if not isinstance(rows, np.ndarray):
        return rows @ rows.T
    gram = np.empty((len(rows), len(rows)), rows.dtype)

    def fill(pair: tuple[slice, slice]) -> None:
        down, across = pair
        block = np.matmul(rows[down], rows[across].T, out=gram[down, across])
        if down != across:
            gram[across, down] = block.T

    bands = _bands(len(rows))
    side_by_side(fill, [*combinations(bands, 2), *zip(bands, bands, strict=True)])
    return gram


def inner_products(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """rows @ others.T, leaving no BLAS thread spinning against the work that follows."""
    products = np.empty((len(rows), len(others)), np.result_type(rows, others))
    side_by_side(
        lambda band: np.matmul(rows[band], others.T, out=products[band]), _bands(len(rows))
    )
    return products


def _bands(n_rows: int) -> list[slice]:
    return slices(n_rows, min(ceil(n_rows / thread_count()), WIDEST_BAND) or 1)
