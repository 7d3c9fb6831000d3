"""The lasso's exact stage: Newton steps on a set of atoms whose signs are held fixed."""

import numpy as np

from fewface.solvers.cholesky import append, delete, solve_lower, solve_upper, with_room
from fewface.solvers.kernels import kernel, subtract_rows

# A round admits this many atoms, and as many again for each so many that are already in.
ENTERING = 4
ACTIVE_PER_ENTERING = 28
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
    n_atoms = len(gram)
    factor, active = np.empty((0, 0)), np.empty(n_atoms, np.int64)
    # Allocated one by one: Numba would not know that the rows of one block are contiguous.
    values, signs = np.empty(n_atoms), np.empty(n_atoms)
    pull, half, step = np.empty(n_atoms), np.empty(n_atoms), np.empty(n_atoms)

    for probe in range(len(codes)):
        code, gradient = codes[probe], gradients[probe]
        size, factored = _start(code, active[:max_rank], values, signs), 0
        for rounds in range(max_iter + 1):
            code[:] = 0
            for j in range(n_atoms):
                gradient[j] = products[probe, j]
            subtract_rows(gradient, gram, active[:size], values, n_atoms)
            noise = 0.0
            for i in range(size):
                code[active[i]] = values[i]
                noise += ROUNDING * abs(values[i]) * lengths[active[i]]
            settled = True
            for i in range(size):
                pull[i] = gradient[active[i]] - alpha * signs[i]
                settled &= abs(pull[i]) <= SLACK * alpha + noise * lengths[active[i]]
            # A starting guess is first made optimal on its own atoms; only then may others enter.
            old = size
            if settled or rounds:
                room = size + ENTERING * (1 + round(size / ACTIVE_PER_ENTERING))
                size += _admit(gram, lengths, gradient, code, alpha, noise, active[size:room])
            if (settled and size == old) or rounds == max_iter:
                break
            for i in range(old, size):
                values[i], signs[i] = 0.0, np.sign(gradient[active[i]])
                pull[i] = gradient[active[i]] - alpha * signs[i]
            factor = with_room(factor, factored, size)
            append(factor, gram, active, factored, size)
            solve_lower(factor, pull, half, old if settled else 0, size)
            size = factored = _descend(factor, active, values, signs, half, step, size)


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
    least = alpha * (1 + SLACK)
    listed, bar = 0, least
    for j in range(len(gradient)):
        strength = abs(gradient[j])
        if strength <= bar or code[j] or strength <= least + noise * lengths[j]:
            continue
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
    half: np.ndarray,
    step: np.ndarray,
    size: int,
) -> int:
    """Go to the minimum over the active atoms, dropping each that reaches zero on the way.

    `half` is the Newton step after the first of its two triangular solves.
    """
    while True:
        solve_upper(factor, half, step, size)
        length, leaving = 1.0, -1
        for i in range(size):
            if step[i] * signs[i] < 0 and abs(values[i]) <= length * abs(step[i]):
                length, leaving = abs(values[i] / step[i]), i
        for i in range(size):
            values[i] += length * step[i]
            half[i] *= 1 - length
        if leaving < 0:
            return size
        # Several atoms that have only just entered may be turned back at once.
        for gone in range(size - 1, -1, -1):
            if gone == leaving or (not values[gone] and step[gone] * signs[gone] < 0):
                delete(factor, gone, size, half)
                size -= 1
                for i in range(gone, size):
                    active[i], values[i], signs[i] = active[i + 1], values[i + 1], signs[i + 1]
