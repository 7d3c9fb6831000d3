"""The lasso's exact stage: Newton steps on a set of atoms whose signs are held fixed."""

import numpy as np

from fewface.solvers.cholesky import append, delete, solve_lower, solve_upper
from fewface.solvers.kernels import kernel, subtract_rows

ENTERING = 8
# An atom must break the optimality bound by more than rounding does, or its twin would enter.
SLACK = 1e-9


@kernel
def finish(
    gram: np.ndarray,
    products: np.ndarray,
    alpha: float,
    codes: np.ndarray,
    gradients: np.ndarray,
    max_rank: int,
    max_iter: int,
) -> None:
    """Move each row of `codes` to its optimum, leaving products - codes @ gram in `gradients`."""
    capacity = min(len(gram), 2 * max_rank + ENTERING)
    # An odd number of cache lines a row spreads the rows over the cache's sets.
    factor = np.empty((capacity, (capacity // 8 + 1 | 1) * 8))
    for i in range(len(codes)):
        _finish_one(gram, products[i], alpha, codes[i], gradients[i], factor, max_rank, max_iter)


@kernel
def _finish_one(
    gram: np.ndarray,
    products: np.ndarray,
    alpha: float,
    code: np.ndarray,
    gradient: np.ndarray,
    factor: np.ndarray,
    max_rank: int,
    max_iter: int,
) -> None:
    n_atoms, capacity = len(gram), len(factor)
    active = np.empty(capacity, np.int64)
    values, signs, pull, half, step = np.empty((5, capacity))

    # Small coefficients are the likeliest to leave, and the last rows the cheapest to delete.
    start = np.flatnonzero(code)
    start = start[np.argsort(-np.abs(code[start]))]
    size = min(len(start), max_rank)
    for i in range(size):
        active[i], values[i], signs[i] = start[i], code[start[i]], np.sign(code[start[i]])
    factored = 0

    for rounds in range(max_iter + 1):
        for j in range(n_atoms):
            code[j], gradient[j] = 0.0, products[j]
        subtract_rows(gradient, gram, active[:size], values, n_atoms)
        settled = True
        for i in range(size):
            code[active[i]] = values[i]
            settled &= abs(gradient[active[i]] - alpha * signs[i]) <= SLACK * alpha
        # Atoms enter only from a point that is optimal for those already in.
        n_new = _violators(gradient, code, alpha, active[size:]) if rounds or not size else 0
        if rounds == max_iter or (settled and not n_new and (rounds or not size)):
            return
        for i in range(size, size + n_new):
            values[i], signs[i] = 0.0, np.sign(gradient[active[i]])
        size += n_new
        append(factor, gram, active, factored, size)
        for i in range(size):
            pull[i] = gradient[active[i]] - alpha * signs[i]
        size = factored = _descend(factor, active, values, signs, pull, half, step, size)


@kernel
def _violators(gradient: np.ndarray, code: np.ndarray, alpha: float, out: np.ndarray) -> int:
    """Put the idle atoms that most want to enter in `out`, worst first, and count them."""
    room = min(ENTERING, len(out))
    bar = alpha * (1 + SLACK) if room else np.inf
    count = 0
    for j in range(len(gradient)):
        if abs(gradient[j]) > bar and code[j] == 0:
            count = min(count + 1, room)
            place = count - 1
            while place and abs(gradient[out[place - 1]]) < abs(gradient[j]):
                out[place] = out[place - 1]
                place -= 1
            out[place] = j
            if count == room:
                bar = abs(gradient[out[room - 1]])
    return count


@kernel
def _descend(
    factor: np.ndarray,
    active: np.ndarray,
    values: np.ndarray,
    signs: np.ndarray,
    pull: np.ndarray,
    half: np.ndarray,
    step: np.ndarray,
    size: int,
) -> int:
    """Go to the minimum over the active atoms, dropping each that reaches zero on the way."""
    solved = 0
    while True:
        solve_lower(factor, pull, half, solved, size)
        solve_upper(factor, half, step, size)
        length, leaving = 1.0, -1
        for i in range(size):
            if step[i] * signs[i] < 0 and abs(values[i]) <= length * abs(step[i]):
                length, leaving = abs(values[i] / step[i]), i
        for i in range(size):
            values[i] += length * step[i]
            pull[i] *= 1 - length
            half[i] *= 1 - length
        if leaving < 0:
            return size
        delete(factor, leaving, size, half, step)  # Overwrites only what is now out of date.
        size -= 1
        for i in range(leaving, size):
            active[i], values[i] = active[i + 1], values[i + 1]
            signs[i], pull[i] = signs[i + 1], pull[i + 1]
        solved = leaving
