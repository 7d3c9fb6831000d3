"""Principal components and discriminant directions: arrays in, arrays out."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fewface.solvers.devices import Array
from fewface.solvers.memory import require_memory

# Eigenvalues below this share of the largest are rounding, not data.
NEGLIGIBLE = 1e-10


def leading_eigenpairs(symmetric: Array, xp: Any = np) -> tuple[Array, Array]:
    """The eigenvalues that are not negligible, largest first, and their vectors as columns.

    A zero matrix gives the value 1 and a zero vector, so that callers need no special case.
    """
    values, vectors = xp.linalg.eigh(symmetric)
    if not values[-1] > 0:
        return xp.ones_like(values[:1]), xp.zeros_like(vectors[:, :1])
    first = values.shape[0] - int(xp.count_nonzero(values > NEGLIGIBLE * values[-1]))
    # Indexing copies, and BLAS cannot read a reversed view.
    order = xp.arange(values.shape[0] - 1, first - 1, -1)
    return xp.take(values, order), xp.take(vectors, order, axis=1)


def centre(X: Array, xp: Any = np) -> tuple[Array, float, Array]:
    """The mean row, the largest deviation from it, and the deviations over that, in float64."""
    centred = xp.astype(xp.asarray(X), xp.float64)
    # Measured from the first row, identical rows cancel exactly.
    origin = xp.asarray(centred[0, :], copy=True)
    centred -= origin
    shift = xp.mean(centred, axis=0)
    centred -= shift
    peak = max(float(xp.max(centred)), -float(xp.min(centred))) or 1.0
    centred /= peak
    return origin + shift, peak, centred


class Principal:
    """Every principal component of the rows of `X`, from the smaller of its two Gram matrices.

    Attributes
    ----------
    mean : array of shape (n_features,)
    coordinates : array of shape (n_rows, rank)
        Largest variance first, with a mean squared length of 1. Scaling, shifting or rotating
        `X` changes none of them, signs included.
    span, basis : arrays of shapes (n_features, k) and (k, rank)
        The factors of `axes`, whose product can cost more than all the rest.
    """

    def __init__(self, X: Array, xp: Any = np) -> None:
        n_rows, n_features = X.shape
        require_memory(
            8 * (3 * n_rows * n_features + 6 * min(X.shape) ** 2),
            f"PCA of {n_rows:,} photos of {n_features:,} values",
        )
        self.mean, peak, centred = centre(X, xp)
        if n_rows <= n_features:
            energies, vectors = leading_eigenpairs(centred @ centred.T, xp)
            self.span, basis = centred.T, vectors / xp.sqrt(energies)
            coordinates = vectors * xp.sqrt(energies)
        else:
            energies, self.span = leading_eigenpairs(centred.T @ centred, xp)
            basis = xp.eye(energies.shape[0], dtype=xp.float64)
            coordinates = centred @ self.span

        # A Fourier transform across the components sees their signs, so the data must fix them.
        weights = xp.sqrt(xp.arange(1, n_rows + 1, dtype=xp.float64))
        length = float(xp.sqrt(xp.sum(energies) / n_rows))
        factors = xp.copysign(xp.ones_like(energies), weights @ coordinates) / length
        self.coordinates = coordinates * factors
        self.basis = basis * (factors / peak)

    def axes(self, directions: Array | None = None) -> Array:
        """The matrix that takes ``X - mean`` to `coordinates`, or to their `directions`."""
        return self.span @ (self.basis if directions is None else self.basis @ directions)


def per_class(design: Callable[[Array], Array], rows: Array, owner: np.ndarray, xp: Any) -> Array:
    """A row a class, from `design` applied to (classes, photos, features) stacks of equal size.

    `owner` numbers each row's class from 0.
    """
    counts = np.bincount(owner)
    order, starts = np.argsort(owner, kind="stable"), counts.cumsum() - counts
    designed = []
    for size in np.unique(counts).tolist():
        photos = order[starts[counts == size, None] + np.arange(size)]
        stack = xp.take(rows, xp.asarray(photos.ravel()), axis=0)
        designed.append(design(xp.reshape(stack, (*photos.shape, -1))))
    places = np.argsort(np.argsort(counts, kind="stable"))
    return xp.take(xp.concat(designed), xp.asarray(places), axis=0)


def class_means(rows: Array, owner: np.ndarray, xp: Any = np) -> Array:
    """(n_classes, n_features)."""
    return per_class(lambda photos: xp.mean(photos, axis=1), rows, owner, xp)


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
    values, vectors = leading_eigenpairs(weighted @ weighted.T)
    # Means that differ only by rounding, as a single class's does from zero, span nothing.
    real = values > NEGLIGIBLE * np.vdot(centred, centred)
    return weighted.T @ vectors * (real / np.sqrt(values))


def discriminants(coordinates: np.ndarray, owner: np.ndarray, ridge: float) -> np.ndarray:
    """Fisher's directions for `Principal.coordinates`, best first, with equal within-class spread.

    `ridge`, in units of the mean variance, is added to the within-class scatter.
    """
    whitening = whitener(within_scatter(coordinates, owner), ridge / coordinates.shape[1])
    return whitening @ between_directions(coordinates @ whitening, owner)
