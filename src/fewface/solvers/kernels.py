"""Inner loops over the rows of a matrix.

They call no BLAS, whose own threads would compete with ours, and they take rows four at a
time, so that each value loaded serves several products.
"""

import numpy as np

from fewface.runtime.compiling import compiled

# Sums may be reordered, which lets them vectorise; NaN and infinity keep their meaning.
FASTMATH = {"reassoc", "contract", "nsz"}
kernel = compiled(nogil=True, fastmath=FASTMATH, error_model="numpy")
inlined = compiled(forceinline=True, fastmath=FASTMATH, error_model="numpy")


@inlined
def dots_4x2(
    matrix: np.ndarray, rows: tuple[int, int, int, int], first: int, second: int, width: int
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Products of four `rows` with rows `first` and `second`, over `width` columns."""
    a, b, c, d = rows
    a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = 0.0
    for p in range(width):
        u, v = matrix[first, p], matrix[second, p]
        a0 += matrix[a, p] * u
        a1 += matrix[a, p] * v
        b0 += matrix[b, p] * u
        b1 += matrix[b, p] * v
        c0 += matrix[c, p] * u
        c1 += matrix[c, p] * v
        d0 += matrix[d, p] * u
        d1 += matrix[d, p] * v
    return (a0, b0, c0, d0), (a1, b1, c1, d1)


@inlined
def four_rows(first: int, stop: int) -> tuple[int, int, int, int]:
    """Four indices from `first`, repeating the last where they would reach `stop`."""
    last = stop - 1
    return first, min(first + 1, last), min(first + 2, last), min(first + 3, last)


@inlined
def subtract_rows(
    target: np.ndarray, matrix: np.ndarray, rows: np.ndarray, weights: np.ndarray, width: int
) -> None:
    """target[:width] -= weights @ matrix[rows, :width]."""
    for first in range(0, len(rows), 4):
        i, j, k, m = four_rows(first, len(rows))
        a, b, c, d = rows[i], rows[j], rows[k], rows[m]
        s, t, u, v = weights[i], weights[j] * (j > i), weights[k] * (k > j), weights[m] * (m > k)
        for p in range(width):
            target[p] -= s * matrix[a, p] + t * matrix[b, p] + u * matrix[c, p] + v * matrix[d, p]
