"""The lasso's exact stage: Newton steps on a set of atoms whose signs are held fixed."""

import numpy as np

from fewface.solvers.cholesky import append, delete, solve_lower, solve_upper
from fewface.solvers.kernels import kernel, subtract_rows

# A round admits this many atoms, and one more for every few that are already in.
ENTERING = 4
ACTIVE_PER_ENTERING = 7
# Of two atoms at a cosine above this, one would only drive the other out again.
TWINS = 0.99
# How far a gradient may be from its bound: a share of alpha, and its own rounding error.
SLACK = 1e-8
ROUNDING = 2 * np.finfo(float).eps


@kernel
def finish(
    gram: np.ndarray,
    lengths: np.ndarray,
    products: np.ndarray,
    alpha: float,
    codes: np.ndarray,
    gradients: np.ndarray,
    max_rank: int,
    max_iter: int,
) -> None:
    """Move each row of `codes` to its optimum, leaving products - codes @ gram in `gradients`.

    `lengths` are the atoms' own, and `products` is probes @ atoms.T.
    """
    capacity = min(len(gram), 2 * max_rank + ENTERING)
    # An odd number of cache lines a row spreads the rows over the cache's sets.
    factor = np.empty((capacity, (capacity // 8 + 1 | 1) * 8))
    active = np.empty(capacity, np.int64)
    values, signs, pull, half, step = np.empty((5, capacity))

    for probe in range(len(codes)):
        code, gradient = codes[probe], gradients[probe]
        size, factored = _start(code, active[:max_rank], values, signs), 0
        for rounds in range(max_iter + 1):
            for j in range(len(gram)):
                code[j], gradient[j] = 0.0, products[probe, j]
            subtract_rows(gradient, gram, active[:size], values, len(gram))
            noise = 0.0
            for i in range(size):
                code[active[i]] = values[i]
                noise += ROUNDING * abs(values[i]) * lengths[active[i]]
            # A starting guess is first made optimal on its own atoms; only then may others enter.
            n_new, settled = 0, factored == size
            if settled:
                room = min(size + ENTERING + size // ACTIVE_PER_ENTERING, capacity)
                n_new = _admit(gram, lengths, gradient, code, alpha, noise, active[size:room])
            for i in range(size, size + n_new):
                values[i], signs[i] = 0.0, np.sign(gradient[active[i]])
            size += n_new
            for i in range(size):
                pull[i] = gradient[active[i]] - alpha * signs[i]
                settled &= abs(pull[i]) <= SLACK * alpha + noise * lengths[active[i]]
            if settled or rounds == max_iter:
                break
            append(factor, gram, active, factored, size)
            size = factored = _descend(factor, active, values, signs, pull, half, step, size)


@kernel
def _start(code: np.ndarray, active: np.ndarray, values: np.ndarray, signs: np.ndarray) -> int:
    """List the atoms that `code` uses, as many as `active` holds, and count them."""
    used = np.flatnonzero(code)
    # Small coefficients are the likeliest to leave, and the last rows the cheapest to delete.
    order = np.argsort(-np.abs(code[used]))
    size = min(len(used), len(active))
    for i in range(size):
        j = used[order[i]]
        active[i], values[i], signs[i] = j, code[j], np.sign(code[j])
    return size


@kernel
def _admit(
    gram: np.ndarray,
    lengths: np.ndarray,
    gradient: np.ndarray,
    code: np.ndarray,
    alpha: float,
    noise: float,
    out: np.ndarray,
) -> int:
    """Put in `out` the idle atoms whose gradients most exceed `alpha`, and count them."""
    shortlist = np.empty(len(out) + ENTERING, np.int64)
    strengths = np.empty(len(shortlist))
    listed, bar = 0, alpha
    for j in range(len(gradient)):
        strength = abs(gradient[j])
        if strength > bar and not code[j] and strength - alpha > SLACK * alpha + noise * lengths[j]:
            listed = min(listed + 1, len(shortlist))
            place = listed - 1
            while place and strengths[place - 1] < strength:
                shortlist[place], strengths[place] = shortlist[place - 1], strengths[place - 1]
                place -= 1
            shortlist[place], strengths[place] = j, strength
            if listed == len(shortlist):
                bar = strengths[listed - 1]
    count = 0
    for j in shortlist[:listed]:
        welcome = count < len(out)
        for i in range(count):
            welcome &= abs(gram[out[i], j]) < TWINS * lengths[out[i]] * lengths[j]
        if welcome:
            out[count] = j
            count += 1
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
