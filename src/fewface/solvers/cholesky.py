"""A lower Cholesky factor of part of a Gram matrix, kept current as atoms enter and leave."""

import numpy as np

from fewface.solvers.kernels import dots_4x2, four_rows, kernel

# Keeps the factor sound when atoms depend on each other. It only damps each Newton step, which
# starts from the true gradient, so it does not bias the answer.
RIDGE = 1e-11


@kernel
def append(factor: np.ndarray, gram: np.ndarray, active: np.ndarray, old: int, size: int) -> None:
    """Extend the factor of the atoms active[:old] to active[:size]."""
    for first in range(old, size, 4):
        stop = min(first + 4, size)
        for i in range(first, stop):
            for j in range(i + 1):
                factor[i, j] = gram[active[i], active[j]]
        rows = four_rows(first, stop)
        paired = first - first % 2
        for j in range(0, paired, 2):
            left, right = dots_4x2(factor, rows, j, j + 1, j)
            over_left, over_right = 1 / factor[j, j], 1 / factor[j + 1, j + 1]
            for k in range(stop - first):
                i = first + k
                entry = (factor[i, j] - left[k]) * over_left
                factor[i, j] = entry
                factor[i, j + 1] -= right[k] + entry * factor[j + 1, j]
                factor[i, j + 1] *= over_right
        for i in range(first, stop):
            for j in range(paired, i + 1):
                entry = factor[i, j]
                for p in range(j):
                    entry -= factor[i, p] * factor[j, p]
                if j < i:
                    factor[i, j] = entry / factor[j, j]
                else:
                    factor[i, i] = np.sqrt(max(entry, 0.0) + RIDGE * factor[i, i])


@kernel
def delete(factor: np.ndarray, row: int, size: int, cosines: np.ndarray, sines: np.ndarray) -> None:
    """Take out `row` by Givens rotations; `cosines` and `sines` are scratch space."""
    carried = np.empty(size)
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


@kernel
def solve_lower(factor: np.ndarray, rhs: np.ndarray, out: np.ndarray, old: int, size: int) -> None:
    """Solve factor @ out = rhs, given that out[:old] is already right."""
    for i in range(old, size):
        entry = rhs[i]
        for p in range(i):
            entry -= factor[i, p] * out[p]
        out[i] = entry / factor[i, i]


@kernel
def solve_upper(factor: np.ndarray, rhs: np.ndarray, out: np.ndarray, size: int) -> None:
    """Solve factor.T @ out = rhs."""
    for i in range(size):
        out[i] = rhs[i]
    for stop in range(size, 0, -4):
        first = max(stop - 4, 0)
        for i in range(stop - 1, first - 1, -1):
            out[i] /= factor[i, i]
            for p in range(first, i):
                out[p] -= out[i] * factor[i, p]
        a, b, c, d = four_rows(first, stop)
        s, t, u, v = out[a], out[b], out[c], out[d]
        for p in range(first):
            out[p] -= s * factor[a, p] + t * factor[b, p] + u * factor[c, p] + v * factor[d, p]
