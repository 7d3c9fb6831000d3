"""A lower Cholesky factor of part of a Gram matrix, kept current as atoms enter and leave."""

import numpy as np

from fewface.solvers.kernels import dots_4x2, four_rows, inlined, kernel

# Keeps the factor sound when atoms depend on each other. It only damps each Newton step, which
# starts from the true gradient, so it does not bias the answer.
RIDGE = 1e-11


@kernel
def with_room(factor: np.ndarray, old: int, size: int) -> np.ndarray:
    """`factor` if it can hold `size` atoms, or else a larger copy of its first `old`."""
    if size <= len(factor):
        return factor
    # An odd number of cache lines a row spreads the rows over the cache's sets.
    room = (size // 7 + 1 | 1) * 8
    larger = np.empty((room, room))
    for i in range(old):
        for j in range(i + 1):
            larger[i, j] = factor[i, j]
    return larger


@kernel
def append(factor: np.ndarray, gram: np.ndarray, active: np.ndarray, old: int, size: int) -> None:
    """Extend the factor of the atoms active[:old] to active[:size]."""
    for first in range(old, size, 4):
        stop = min(first + 4, size)
        for i in range(first, stop):
            for j in range(i + 1):
                factor[i, j] = gram[active[i], np.uint64(active[j])]
        rows = four_rows(first, stop)
        blocked = first - first % 4
        for j in range(0, blocked, 4):
            _eliminate_block(factor, rows, j)
        for i in range(first, stop):
            for j in range(blocked, i + 1):
                entry = factor[i, j]
                for p in range(j):
                    entry -= factor[i, p] * factor[j, p]
                if j < i:
                    factor[i, j] = entry / factor[j, j]
                else:
                    factor[i, i] = np.sqrt(max(entry, 0.0) + RIDGE * factor[i, i])


@inlined
def _eliminate_block(factor: np.ndarray, rows: tuple[int, int, int, int], column: int) -> None:
    """Turn four columns of `rows` from Gram entries into the factor's."""
    a, b, c, d = column, column + 1, column + 2, column + 3
    with_a, with_b = dots_4x2(factor, rows, a, b, column)
    with_c, with_d = dots_4x2(factor, rows, c, d, column)
    over = 1 / factor[a, a], 1 / factor[b, b], 1 / factor[c, c], 1 / factor[d, d]
    for k in range(rows[3] + 1 - rows[0]):
        i = np.uint64(rows[0] + k)
        s = over[0] * (factor[i, a] - with_a[k])
        t = over[1] * (factor[i, b] - with_b[k] - s * factor[b, a])
        u = over[2] * (factor[i, c] - with_c[k] - s * factor[c, a] - t * factor[c, b])
        v = factor[i, d] - with_d[k] - s * factor[d, a] - t * factor[d, b] - u * factor[d, c]
        factor[i, a], factor[i, b], factor[i, c], factor[i, d] = s, t, u, over[3] * v


@kernel
def delete(factor: np.ndarray, row: int, size: int, solved: np.ndarray) -> None:
    """Take out `row` by Givens rotations, keeping `solved` the result of `solve_lower`."""
    scratch = np.empty((3, size))
    carried, cosines, sines = scratch[0], scratch[1], scratch[2]
    for i in range(row, size - 1):
        carried[i] = factor[i + 1, row]
        for p in range(row):
            factor[i, p] = factor[i + 1, p]
    for first in range(row, size - 1, 4):
        stop = min(first + 4, size - 1)
        # Along a row each rotation waits for the one before, so four rows go side by side.
        a, b, c, d = four_rows(first, stop)
        s, t, u, v = carried[a], carried[b], carried[c], carried[d]
        for p in range(np.uint64(row), np.uint64(first)):
            cos, sin, q = cosines[p], sines[p], p + np.uint64(1)
            e, f, g, h = factor[a + 1, q], factor[b + 1, q], factor[c + 1, q], factor[d + 1, q]
            factor[a, p], s = cos * s + sin * e, cos * e - sin * s
            factor[b, p], t = cos * t + sin * f, cos * f - sin * t
            factor[c, p], u = cos * u + sin * g, cos * g - sin * u
            factor[d, p], v = cos * v + sin * h, cos * h - sin * v
        carried[a], carried[b], carried[c], carried[d] = s, t, u, v
        for i in range(first, stop):
            s = carried[i]
            for j in range(first, i):
                e = factor[i + 1, j + 1]
                factor[i, j], s = cosines[j] * s + sines[j] * e, cosines[j] * e - sines[j] * s
            e = factor[i + 1, i + 1]
            factor[i, i] = np.sqrt(s * s + e * e)
            cosines[i], sines[i] = s / factor[i, i], e / factor[i, i]
    s = solved[row]
    for j in range(row, size - 1):
        e = solved[j + 1]
        solved[j], s = cosines[j] * s + sines[j] * e, cosines[j] * e - sines[j] * s


@kernel
def solve_lower(factor: np.ndarray, rhs: np.ndarray, out: np.ndarray, old: int, size: int) -> None:
    """Solve factor @ out = rhs, taking rhs[:old] as zero."""
    for i in range(size):
        out[i] = 0
    for i in range(old, size):
        entry = rhs[i]
        for p in range(np.uint64(old), np.uint64(i)):
            entry -= factor[i, p] * out[p]
        out[i] = entry / factor[i, i]


@kernel
def solve_upper(factor: np.ndarray, rhs: np.ndarray, out: np.ndarray, size: int) -> None:
    """Solve factor.T @ out = rhs."""
    for i in range(size):
        out[i] = rhs[i]
    for first in range((size - 1) // 4 * 4, -1, -4):
        stop = min(first + 4, size)
        for i in range(stop - 1, first - 1, -1):
            out[i] /= factor[i, i]
            for p in range(first, i):
                out[p] -= out[i] * factor[i, p]
        a, b, c, d = four_rows(first, stop)
        s, t, u, v = out[a], out[b] * (b > a), out[c] * (c > b), out[d] * (d > c)
        for p in range(first):
            out[p] -= s * factor[a, p] + t * factor[b, p] + u * factor[c, p] + v * factor[d, p]
