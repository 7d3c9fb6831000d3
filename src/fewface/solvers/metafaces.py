"""Dictionary learning for many small sets of rows at once."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

MAX_SWEEPS = 10_000
SETTLED = 1e-4


def learn_metafaces(X: np.ndarray, n_atoms: int, alpha: float) -> np.ndarray:
    """Minimise 1/2 |X - codes @ atoms|^2 + alpha |codes|_1 over atoms of length 1.

    `X` is (n_sets, n_rows, n_features) with rows of length 1 or 0; returns the atoms,
    (n_sets, n_atoms, n_features), with zero for any that no row uses. The problem is not convex:
    each set descends from its principal directions until a sweep gains under SETTLED of its
    objective. If one has not after MAX_SWEEPS, a ConvergenceWarning is raised.
    """
    # The atoms lie in the span of the rows, so a few coordinates stand in for the features.
    left, strengths, basis = np.linalg.svd(X, full_matrices=False)
    residual = left * strengths[:, None]
    atoms = np.tile(np.eye(n_atoms, len(basis[0])), (len(X), 1, 1))
    codes = np.zeros((*X.shape[:2], n_atoms))
    learnt, sets, objective = np.empty_like(atoms), np.arange(len(X)), np.full(len(X), np.inf)
    for _ in range(MAX_SWEEPS):
        previous, objective = objective, _sweep(residual, atoms, codes, alpha)
        learnt[sets] = atoms * codes.mT.any(axis=2, keepdims=True)
        moving = previous - objective > SETTLED * objective
        sets, objective, residual, atoms, codes = (
            each[moving] for each in (sets, objective, residual, atoms, codes)
        )
        if not sets.size:
            break
    else:
        warnings.warn(
            f"The metafaces of {len(sets)} of {len(X)} people had not settled after "
            f"{MAX_SWEEPS:,} sweeps.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return learnt @ basis


def _sweep(residual: np.ndarray, atoms: np.ndarray, codes: np.ndarray, alpha: float) -> np.ndarray:
    """Improve each atom and its codes in turn, in place, and return each set's objective."""
    for j in range(atoms.shape[1]):
        residual += codes[:, :, j, None] * atoms[:, None, j]
        fit = np.vecdot(residual, atoms[:, None, j])
        codes[:, :, j] = fit - fit.clip(-alpha, alpha)
        direction = np.vecdot(residual.mT, codes[:, None, :, j])
        length = np.linalg.norm(direction, axis=1, keepdims=True)
        np.divide(direction, length, out=atoms[:, j], where=length > 0)
        residual -= codes[:, :, j, None] * atoms[:, None, j]
    return (residual**2).sum(axis=(1, 2)) / 2 + alpha * np.abs(codes).sum(axis=(1, 2))
