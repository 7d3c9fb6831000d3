"""Inverse square roots of symmetric matrices, one or a stack of them."""

import numpy as np

from fewface.runtime.devices import Array

SMALL_BLOCK = 12


def triangular_whitener(scatter: Array, xp: Array) -> Array:
    """The upper triangular W with W' scatter W = I, so that W W' is the inverse.

    The array API has no triangular solver; halving leaves nearly all the work to matrix products.
    """
    half = scatter.shape[-1] // 2
    if half < SMALL_BLOCK:
        return xp.linalg.inv(xp.linalg.cholesky(scatter)).mT
    first = triangular_whitener(scatter[..., :half, :half], xp)
    coupling = first.mT @ scatter[..., :half, half:]
    second = triangular_whitener(scatter[..., half:, half:] - coupling.mT @ coupling, xp)
    root = xp.zeros_like(scatter)
    root[..., :half, :half], root[..., half:, half:] = first, second
    root[..., :half, half:] = -(first @ coupling) @ second
    return root


def inverse_roots(matrices: np.ndarray, floor: float) -> np.ndarray:
    """M^(-1/2) of each symmetric M, whose eigenvalues only rounding can take below `floor`."""
    values, vectors = np.linalg.eigh(matrices)
    return vectors / np.sqrt(np.maximum(values, floor))[:, None] @ vectors.mT
