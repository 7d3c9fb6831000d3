"""Dictionary learning for many small sets of rows at once."""

import numpy as np

# A budget that most galleries use up: atoms that descend further identify no better.
MAX_SWEEPS = 500
SETTLED = 1e-4


def learn_metafaces(X: np.ndarray, n_atoms: int, alpha: float) -> np.ndarray:
    """Minimise 1/2 |X - codes @ atoms|^2 + alpha |codes|_1 over atoms of length 1.

    `X` is (n_sets, n_rows, n_features) with rows of length 1 or 0; returns the atoms,
    (n_sets, n_atoms, n_features), with zero for any that no row uses. The problem is not convex:
    this descends from the principal directions, an atom at a time, until the objective settles
    or MAX_SWEEPS have passed, so the result need not be a minimum.
    """
    # The atoms lie in the span of the rows, so a few coordinates stand in for the features.
    left, strengths, basis = np.linalg.svd(X, full_matrices=False)
    rows = left * strengths[:, None]
    atoms = np.tile(np.eye(n_atoms, rows.shape[2]), (len(X), 1, 1))
    codes, residual = np.zeros((*rows.shape[:2], n_atoms)), rows.copy()
    objective = np.full(len(X), np.inf)
    for _ in range(MAX_SWEEPS):
        for j in range(n_atoms):
            residual += codes[:, :, j, None] * atoms[:, None, j]
            fit = np.vecdot(residual, atoms[:, None, j])
            codes[:, :, j] = fit - fit.clip(-alpha, alpha)
            direction = np.vecdot(residual.mT, codes[:, None, :, j])
            length = np.linalg.norm(direction, axis=1, keepdims=True)
            np.divide(direction, length, out=atoms[:, j], where=length > 0)
            residual -= codes[:, :, j, None] * atoms[:, None, j]
        previous = objective
        objective = (residual**2).sum(axis=(1, 2)) / 2 + alpha * np.abs(codes).sum(axis=(1, 2))
        if (previous - objective <= SETTLED * objective).all():
            break
    return atoms @ basis * codes.mT.any(axis=2, keepdims=True)
