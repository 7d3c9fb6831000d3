"""Ridge coding: minimise |x - c @ atoms|^2 + alpha |c|^2."""

import numpy as np

from fewface.solvers.inverses import triangular_whitener
from fewface.solvers.products import gram_matrix

# For probes of length 1.
TOLERANCE = 1e-3


def _whitener(rows: np.ndarray, alpha: float) -> np.ndarray:
    # Not SciPy's solvers: their BLAS has threads of its own, which would spin against NumPy's.
    gram = gram_matrix(rows)
    gram[np.diag_indices_from(gram)] += alpha
    return triangular_whitener(gram, np)


def ridge_filters(atoms: np.ndarray, alpha: float) -> np.ndarray:
    """Filters, in the shape of `atoms`, that give the codes as probes @ filters.T."""
    if len(atoms) > atoms.shape[1]:
        return ridge_filters(atoms.T, alpha).T
    root = _whitener(atoms, alpha)
    return root @ (root.T @ atoms)


def ridge_basis(atoms: np.ndarray, alpha: float) -> np.ndarray:
    """Rows, at most n_features of them, that give the fit as probes @ basis.T @ basis."""
    if len(atoms) > atoms.shape[1]:
        atoms = np.asarray(np.linalg.qr(atoms, mode="r"))
    return _whitener(atoms, alpha).T @ atoms


def weighted_fit(
    basis: np.ndarray, probes: np.ndarray, weights: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Ridge fits with a weight in [0, 1] on each squared error, as coordinates on `basis`.

    On a `ridge_basis` the unweighted system is the identity, so conjugate gradients need few
    steps, each two matrix products for all the probes, and no probe needs its own factorisation.
    """
    doubt = 1 - weights
    coordinates = start.copy()
    residual = (weights * probes + doubt * (start @ basis)) @ basis.T - start
    direction, size = residual.copy(), np.vecdot(residual, residual)
    for _ in range(len(basis)):
        live = np.flatnonzero(size > TOLERANCE**2)
        if not len(live):
            break
        along = direction[live]
        image = along - (doubt[live] * (along @ basis)) @ basis.T
        length = (size[live] / np.vecdot(along, image))[:, None]
        coordinates[live] += length * along
        residual[live] -= length * image
        new_size = np.vecdot(residual[live], residual[live])
        direction[live] = residual[live] + (new_size / size[live])[:, None] * along
        size[live] = new_size
    return coordinates
