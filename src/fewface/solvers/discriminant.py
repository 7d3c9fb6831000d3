"""Whitening, and the directions that tell classes apart. `owner` numbers each row's class."""

from typing import Any

import numpy as np

from fewface.runtime.devices import Array
from fewface.solvers.classes import class_means
from fewface.solvers.principal import NEGLIGIBLE, leading_eigenpairs
from fewface.solvers.products import gram_matrix


def within_scatter(rows: Array, owner: np.ndarray, xp: Any = np) -> Array:
    """The covariance of the rows about their own class's mean."""
    deviations = rows - xp.take(class_means(rows, owner, xp), xp.asarray(owner), axis=0)
    return deviations.T @ deviations / len(owner)


def whitener(covariance: np.ndarray, ridge: float) -> np.ndarray:
    """W with W'(covariance + ridge I)W = I, leaving out any direction where that sum is zero."""
    values, vectors = leading_eigenpairs(covariance + ridge * np.eye(len(covariance)))
    return vectors / np.sqrt(values)


def between_directions(centred: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the class means, those with most scatter first."""
    weighted = class_means(centred, owner) * np.sqrt(np.bincount(owner))[:, None]
    few_classes = len(weighted) <= weighted.shape[1]
    values, vectors = leading_eigenpairs(gram_matrix(weighted if few_classes else weighted.T))
    # Means that differ only by rounding, as a single class's does from zero, span nothing.
    real = values > NEGLIGIBLE * np.vdot(centred, centred)
    return (weighted.T @ vectors / np.sqrt(values) if few_classes else vectors) * real


def discriminants(coordinates: np.ndarray, owner: np.ndarray, ridge: float) -> np.ndarray:
    """Fisher's directions for `Principal.coordinates`, best first, with equal within-class spread.

    `ridge`, in units of the mean variance, is added to the within-class scatter.
    """
    whitening = whitener(within_scatter(coordinates, owner), ridge / coordinates.shape[1])
    return whitening @ between_directions(coordinates @ whitening, owner)
