"""Robust PCA by the inexact augmented Lagrange multiplier method (Lin, Chen and Ma 2010)."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from fewface.errors import InputError
from fewface.runtime.checks import as_matrix, require_count, require_positive
from fewface.runtime.memory import require_memory
from fewface.runtime.threads import in_threads
from fewface.solvers.kernels import dots_4x2, four_rows, kernel, subtract_rows

FIRST_PENALTY = 1.25
PENALTY_GROWTH = 1.5
PENALTY_RANGE = 1e7


def robust_pca(
    X: ArrayLike,
    sparsity: float | None = None,
    *,
    groups: ArrayLike | None = None,
    tol: float = 1e-7,
    max_iter: int = 1000,
) -> tuple[np.ndarray, np.ndarray]:
    """Minimise |low_rank|_* + sparsity |sparse|_1 subject to X = low_rank + sparse.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
    sparsity : float, optional
        By default, one over the square root of the longer side of each matrix that is split.
    groups : array of shape (n_rows,), optional
        Rows with the same label form a matrix, and each matrix is split on its own.
    tol, max_iter
        A matrix stops once |X - low_rank - sparse| <= tol |X|. If `max_iter` rounds do not bring
        it there, a ConvergenceWarning is raised.

    Returns
    -------
    low_rank, sparse : ndarrays of the shape of `X`
    """
    X = as_matrix(X, "X")
    require_positive(tol=tol, sparsity=1 if sparsity is None else sparsity)
    require_count(max_iter=max_iter)
    labels = np.zeros(len(X)) if groups is None else np.asarray(groups)
    if labels.shape != (len(X),):
        raise InputError(f"groups has shape {labels.shape}, but X has {len(X)} rows.")
    order = np.argsort(labels, kind="stable")
    _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    require_memory(
        8 * (3 * len(X) + 7 * sizes.max()) * X.shape[1], f"Robust PCA of {len(X):,} rows"
    )

    X = np.require(X, float, ["C", "A", "W"])
    weights = np.maximum(sizes, X.shape[1]) ** -0.5
    if sparsity is not None:
        weights[:] = sparsity
    low_rank, sparse, errors = np.empty_like(X), np.empty_like(X), np.empty(len(starts))

    limits = float(tol), int(max_iter)

    def split(some: slice) -> None:
        errors[some] = _split_groups(
            X, order, starts[some], sizes[some], weights[some], low_rank, sparse, *limits
        )

    in_threads(split, len(starts))
    if not errors.max() <= tol:
        warnings.warn(
            f"Robust PCA stopped after max_iter={max_iter} rounds with a relative error of "
            f"{errors.max():.1e}, above tol={tol:g}.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return low_rank, sparse


@kernel
def _split_groups(
    X: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    low_rank: np.ndarray,
    sparse: np.ndarray,
    tol: float,
    max_iter: int,
) -> np.ndarray:
    errors = np.empty(len(starts))
    width = X.shape[1]
    for group, size in enumerate(sizes):
        rows = order[starts[group] : starts[group] + size]
        peak = 0.0
        for row in rows:
            for p in range(width):
                peak = max(peak, abs(X[row, p]))
        # The problem is the same transposed, so the Gram matrix can be the smaller one.
        tall = size > width
        shape = min(size, width), max(size, width)
        data, low, errant = np.empty(shape), np.zeros(shape), np.zeros(shape)
        errors[group] = 0
        if peak:
            for i, row in enumerate(rows):
                for p in range(width):
                    data[(p, i) if tall else (i, p)] = X[row, p] / peak
            errors[group] = _split(data, low, errant, weights[group], tol, max_iter)
        for i, row in enumerate(rows):
            for p in range(width):
                low_rank[row, p] = peak * low[(p, i) if tall else (i, p)]
                sparse[row, p] = peak * errant[(p, i) if tall else (i, p)]
    return errors


@kernel
def _split(
    X: np.ndarray,
    low_rank: np.ndarray,
    sparse: np.ndarray,
    sparsity: float,
    tol: float,
    max_iter: int,
) -> float:
    """Split a wide matrix whose largest entry is 1 into the zeroed `low_rank` and `sparse`."""
    height, width = X.shape
    rows = np.arange(height)
    squares = np.linalg.eigh(_gram(X))[0]
    top, length = np.sqrt(squares[-1]), np.sqrt(squares.sum())
    mu = FIRST_PENALTY / top
    mu_limit = PENALTY_RANGE * mu
    dual = X * (1 / (mu * max(top, 1 / sparsity)))  # The multiplier, over mu.
    target = np.empty_like(X)
    error = np.inf
    for _ in range(max_iter):
        bound = sparsity / mu
        for i in range(height):
            for p in range(width):
                rest = X[i, p] - low_rank[i, p] + dual[i, p]
                clipped = min(max(rest, -bound), bound)
                sparse[i, p] = rest - clipped
                low_rank[i, p] = target[i, p] = low_rank[i, p] + clipped
        removed = _removed_share(_gram(target), 1 / mu)
        next_mu = min(PENALTY_GROWTH * mu, mu_limit)
        misfit = 0.0
        for i in range(height):
            subtract_rows(low_rank[i], target, rows, removed[i], width)
            for p in range(width):
                updated = target[i, p] - low_rank[i, p]
                misfit += (updated - dual[i, p]) ** 2
                dual[i, p] = updated * (mu / next_mu)
        mu = next_mu
        error = np.sqrt(misfit) / length
        if error <= tol:
            break
    return error


@kernel
def _gram(matrix: np.ndarray) -> np.ndarray:
    height, width = matrix.shape
    gram = np.empty((height, height))
    for first in range(0, height, 4):
        rows = four_rows(first, height)
        for j in range(0, rows[3] + 1, 2):
            k = min(j + 1, height - 1)
            left, right = dots_4x2(matrix, rows, j, k, width)
            for place, i in enumerate(rows):
                gram[i, j] = gram[j, i] = left[place]
                gram[i, k] = gram[k, i] = right[place]
    return gram


@kernel
def _removed_share(gram: np.ndarray, threshold: float) -> np.ndarray:
    """The matrix R for which M - R @ M is M with its singular values soft-thresholded."""
    squares, vectors = np.linalg.eigh(gram)
    removed = np.zeros_like(gram)
    for k, square in enumerate(squares):
        share = threshold / np.sqrt(max(square, threshold**2))
        for i in range(len(gram)):
            for j in range(len(gram)):
                removed[i, j] += share * vectors[i, k] * vectors[j, k]
    return removed
