"""Regression whose loss is the nuclear norm of the error, seen as a matrix."""

import numpy as np

from fewface.solvers.ridge import ridge_filters

PENALTY = 30.0
TOLERANCE = 1e-3
MAX_ITER = 500


def _wide(matrices: np.ndarray) -> np.ndarray:
    return matrices.mT if matrices.shape[1] > matrices.shape[2] else matrices


def nuclear_norms(rows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    matrices = _wide(rows.reshape(-1, *shape))
    return np.sqrt(np.maximum(np.linalg.eigvalsh(matrices @ matrices.mT), 0)).sum(axis=1)


def shrink_singular_values(rows: np.ndarray, shape: tuple[int, int], by: float) -> np.ndarray:
    shrunk = np.empty_like(rows)
    matrices = _wide(rows.reshape(-1, *shape))
    squares, vectors = np.linalg.eigh(matrices @ matrices.mT)
    kept = 1 - by / np.sqrt(np.maximum(squares, by**2))
    _wide(shrunk.reshape(-1, *shape))[:] = vectors * kept[:, None] @ (vectors.mT @ matrices)
    return shrunk


def nuclear_regression(
    atoms: np.ndarray, probes: np.ndarray, shape: tuple[int, int], alpha: float
) -> np.ndarray:
    """Minimise |mat(c @ atoms - x)|_* + alpha/2 |c|^2 by ADMM, for probes x of length 1."""
    filters = ridge_filters(atoms, alpha / PENALTY)
    codes = np.empty((len(probes), len(atoms)))
    live = np.arange(len(probes))
    error, dual = np.zeros_like(probes), np.zeros_like(probes)
    for _ in range(MAX_ITER):
        codes[live] = (probes + error - dual) @ filters.T
        misfit = codes[live] @ atoms - probes
        previous, error = error, shrink_singular_values(misfit + dual, shape, 1 / PENALTY)
        dual += misfit - error
        moving = np.linalg.norm(misfit - error, axis=1) + np.linalg.norm(error - previous, axis=1)
        live, probes, error, dual = (a[moving > TOLERANCE] for a in (live, probes, error, dual))
        if not len(live):
            break
    return codes
