"""Whitening, and the directions that tell classes apart. `owner` numbers each row's class."""

from typing import Any

import numpy as np

from fewface.solvers.classes import class_means
from fewface.solvers.devices import Array
from fewface.solvers.principal import NEGLIGIBLE, leading_eigenpairs
from fewface.solvers.products import gram_matrix

SMALL_BLOCK = 32


def within_scatter(rows: Array, owner: np.ndarray, xp: Any = np) -> Array:
    """The covariance of the rows about their own class's mean."""
    deviations = rows - xp.take(class_means(rows, owner, xp), xp.asarray(owner), axis=0)
    return deviations.T @ deviations / len(owner)


def whitener(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """W with W'(covariance + ridge I)W = I, leaving out any direction where that sum is zero."""
    values, vectors = leading_eigenpairs(covariance + ridge * np.eye(len(covariance)))
    return vectors / np.sqrt(values)


def triangular_whitener(scatter: Array, xp: Any) -> Array:
    """The upper triangular W with W' scatter W = I.

    The array API has no triangular solver; halving leaves nearly all the work to matrix products.
    """
    half = scatter.shape[0] // 2
    if half < SMALL_BLOCK:
        return xp.linalg.inv(xp.linalg.cholesky(scatter)).T
    first = triangular_whitener(scatter[:half, :half], xp)
    coupling = first.T @ scatter[:half, half:]
    second = triangular_whitener(scatter[half:, half:] - coupling.T @ coupling, xp)
    root = xp.zeros_like(scatter)
    root[:half, :half], root[half:, half:] = first, second
    root[:half, half:] = -(first @ coupling) @ second
    return root


def inverse_roots(matrices: np.ndarray, floor: float) -> np.ndarray:
    """M^(-1/2) of each symmetric M, whose eigenvalues only rounding can take below `floor`."""
    values, vectors = np.linalg.eigh(matrices)
    return vectors / np.sqrt(np.maximum(values, floor))[:, None] @ vectors.mT


def between_directions(centred: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the class means, those with most scatter first."""
    weighted = class_means(centred, owner) * np.sqrt(np.bincount(owner))[:, None]
    values, vectors = leading_eigenpairs(gram_matrix(weighted))
    # Means that differ only by rounding, as a single class's does from zero, span nothing.
    real = values > NEGLIGIBLE * np.vdot(centred, centred)
    return weighted.T @ vectors * (real / np.sqrt(values))


def discriminants(coordinates: np.ndarray, owner: np.ndarray, ridge: float) -> np.ndarray:
    """Fisher's directions for `Principal.coordinates`, best first, with equal within-class spread.

    `ridge`, in units of the mean variance, is added to the within-class scatter.
    """
    whitening = whitener(within_scatter(coordinates, owner), ridge / coordinates.shape[1])
    return whitening @ between_directions(coordinates @ whitening, owner)
