"""The lasso, for many probes over one dictionary."""

import numpy as np
from numpy.typing import ArrayLike

from fewface.solvers.active_set import finish
from fewface.solvers.checks import as_matrix
from fewface.solvers.devices import namespace
from fewface.solvers.threads import in_threads


def lasso(
    atoms: ArrayLike,
    probes: ArrayLike,
    alpha: float,
    *,
    gram: np.ndarray | None = None,
    device: str = "cpu",
) -> np.ndarray:
    """Minimise 1/2 |x - c @ atoms|^2 + alpha |c|_1 for each row x of `probes`."""
    namespace(device)
    atoms = as_matrix(atoms, "atoms").astype(float)
    products = as_matrix(probes, "probes") @ atoms.T
    gram = atoms @ atoms.T if gram is None else gram
    codes, gradients = np.zeros_like(products), np.empty_like(products)
    rank = min(atoms.shape)
    in_threads(
        lambda r: finish(gram, products[r], float(alpha), codes[r], gradients[r], rank, 1000),
        len(codes),
    )
    return codes
