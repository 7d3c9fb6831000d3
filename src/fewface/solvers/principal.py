"""Principal components, on any array-API device."""

from typing import Any

import numpy as np

from fewface.runtime.devices import Array
from fewface.runtime.memory import require_memory
from fewface.solvers.products import gram_matrix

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
            energies, vectors = leading_eigenpairs(gram_matrix(centred), xp)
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
