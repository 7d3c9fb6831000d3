"""Regression whose loss is the nuclear norm of the error, seen as a matrix.

Matrices come flattened, a row each. Singular values come from the smaller Gram matrix.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from fewface.runtime.threads import in_threads
from fewface.solvers.ridge import ridge_filters

# ADMM is quickest when it shrinks by about a typical singular value of the error.
TYPICAL_ERROR = 1 / 16
TOLERANCE = 1e-3
MAX_ITER = 1000


def nuclear_norms(rows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    matrices, norms = _wide(rows, shape), np.empty(len(rows))

    def measure(some: slice) -> None:
        squares = np.linalg.eigvalsh(matrices[some] @ matrices[some].mT)
        norms[some] = np.sqrt(np.maximum(squares, 0)).sum(axis=1)

    in_threads(measure, len(rows))
    return norms


def nuclear_filters(atoms: np.ndarray, shape: tuple[int, int], alpha: float) -> np.ndarray:
    """The part of `nuclear_regression` that does not depend on the probes."""
    return ridge_filters(atoms, alpha * _threshold(shape))


def nuclear_regression(
    atoms: np.ndarray, filters: np.ndarray, probes: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """Minimise |mat(c @ atoms - x)|_* + alpha/2 |c|^2 by ADMM, for probes x of length 1."""
    codes = np.empty((len(probes), len(atoms)))
    live = np.arange(len(probes))
    error, dual = np.zeros_like(probes), np.zeros_like(probes)
    for _ in range(MAX_ITER):
        codes[live] = (probes + error - dual) @ filters.T
        misfit = codes[live] @ atoms - probes
        previous, error = error, _shrink(misfit + dual, shape)
        dual += misfit - error
        moving = np.linalg.norm(misfit - error, axis=1) + np.linalg.norm(error - previous, axis=1)
        live, probes, error, dual = (a[moving > TOLERANCE] for a in (live, probes, error, dual))
        if not len(live):
            return codes
    warnings.warn(
        f"Nuclear-norm regression did not converge for {len(live)} of {len(codes)} probes.",
        ConvergenceWarning,
        stacklevel=2,
    )
    return codes


def _threshold(shape: tuple[int, int]) -> float:
    return TYPICAL_ERROR / np.sqrt(min(shape))


def _wide(rows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    matrices = rows.reshape(-1, *shape)
    return matrices.mT if shape[0] > shape[1] else matrices


def _shrink(rows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Soft-threshold each matrix's singular values."""
    shrunk, by = np.empty(rows.shape), _threshold(shape)

    def shrink(some: slice) -> None:
        matrices = _wide(rows[some], shape)
        squares, vectors = np.linalg.eigh(matrices @ matrices.mT)
        kept = 1 - by / np.sqrt(np.maximum(squares, by**2))
        _wide(shrunk[some], shape)[:] = vectors * kept[:, None] @ (vectors.mT @ matrices)

    in_threads(shrink, len(rows))
    return shrunk
