"""Dictionary learning for many small sets of rows at once."""

import numpy as np

MAX_SWEEPS = 500
SETTLED = 1e-4


def learn_metafaces(X: np.ndarray, n_atoms: int, alpha: float) -> np.ndarray:
    """Minimise 1/2 |X - codes @ atoms|^2 + alpha |codes|_1 over atoms of length 1.

    `X` is (n_sets, n_rows, n_features) with rows of length 1 or 0; returns the atoms,
    (n_sets, n_atoms, n_features). The problem is not convex: this is a local minimum.
    """
    # The atoms lie in the span of the rows, so a few coordinates stand in for the features.
    basis, triangle = np.linalg.qr(X.mT)
    rows = triangle.mT
    atoms = _spread_rows(rows, n_atoms)
    codes, residual = np.zeros((*rows.shape[:2], n_atoms)), rows.copy()
    objective = np.full(len(X), np.inf)
    for _ in range(MAX_SWEEPS):
        for j in range(n_atoms):
            residual += codes[:, :, j, None] * atoms[:, None, j]
            fit = np.vecdot(residual, atoms[:, None, j])
            codes[:, :, j] = fit - fit.clip(-alpha, alpha)
            direction = np.vecdot(residual, codes[:, :, j, None], axis=1)
            length = np.linalg.norm(direction, axis=1, keepdims=True)
            np.divide(direction, length, out=atoms[:, j], where=length > 0)
            residual -= codes[:, :, j, None] * atoms[:, None, j]
        previous = objective
        objective = (residual**2).sum(axis=(1, 2)) / 2 + alpha * np.abs(codes).sum(axis=(1, 2))
        if (previous - objective <= SETTLED * objective).all():
            break
    return atoms @ basis.mT


def _spread_rows(rows: np.ndarray, count: int) -> np.ndarray:
    """Pick from each set, in turn, the row that those picked before it explain worst."""
    sets, rest = np.arange(len(rows)), rows.copy()
    picked = np.empty((len(rows), count, rows.shape[2]))
    for j in range(count):
        squares = np.vecdot(rest, rest)
        worst = squares.round(9).argmax(axis=1)  # Ties go by order, not by rounding error.
        picked[:, j] = rows[sets, worst]
        pivot = rest[sets, worst, None]
        rest -= rest @ pivot.mT * pivot / np.maximum(squares[sets, worst, None, None], 1e-18)
    return picked
