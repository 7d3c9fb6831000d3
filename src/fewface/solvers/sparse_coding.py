"""The lasso, for many probes over one dictionary."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from fewface.errors import InputError
from fewface.runtime.batching import slices
from fewface.runtime.checks import as_matrix, require_count, require_positive
from fewface.runtime.devices import namespace, to_numpy
from fewface.runtime.memory import require_memory
from fewface.runtime.threads import in_threads
from fewface.solvers.active_set import finish
from fewface.solvers.admm import TOLERANCE, Admm, relative_gaps
from fewface.solvers.products import gram_matrix, inner_products

# The most values in one working array.
HOST_BATCH = 2**22
DEVICE_BATCH = 2**25
# A few probes show how dense the codes are. Dense codes repay a start from ADMM, provided that
# there are enough probes to share the cost of setting it up.
PILOT = 16
DENSE_SHARE = 0.25
ATOMS_PER_PROBE = 6
WARM_STEPS = 25


def lasso(
    atoms: ArrayLike,
    probes: ArrayLike,
    alpha: float,
    *,
    gram: np.ndarray | None = None,
    max_iter: int = 1000,
    device: str = "cpu",
) -> np.ndarray:
    """Minimise 1/2 |x - c @ atoms|^2 + alpha |c|_1 for each row x of `probes`.

    Every answer is checked: a duality gap above 1e-6 of the objective raises a
    ConvergenceWarning. Beyond the result, memory grows with the square of the number of atoms,
    and not with the number of probes.

    Parameters
    ----------
    atoms : array of shape (n_atoms, n_features)
        They may be repeated, dependent or zero.
    probes : array of shape (n_probes, n_features)
    alpha : float
    gram : ndarray of shape (n_atoms, n_atoms), optional
        atoms @ atoms.T in float64, for a caller who keeps it between calls.
    max_iter : int
        The most rounds of the exact stage for one probe.
    device : {"cpu", "cuda"}
        A GPU runs ADMM to the same gap; probes that it leaves short are finished on the CPU.

    Returns
    -------
    ndarray of shape (n_probes, n_atoms)
    """
    atoms, probes = as_matrix(atoms, "atoms"), as_matrix(probes, "probes")
    require_positive(alpha=alpha)
    require_count(max_iter=max_iter)
    xp = namespace(device)
    n_atoms, n_features = atoms.shape
    if probes.shape[1] != n_features:
        raise InputError(f"probes have {probes.shape[1]} features, but atoms have {n_features}.")
    if gram is not None and gram.shape != (n_atoms, n_atoms):
        raise InputError(f"gram has shape {gram.shape}, but there are {n_atoms} atoms.")
    require_memory(
        8 * n_atoms * (len(probes) + (n_atoms if gram is None else 0)),
        f"The lasso of {len(probes):,} probes over {n_atoms:,} atoms",
    )

    problem = _Problem(atoms, float(alpha), gram, int(max_iter))
    codes, gaps = np.zeros((len(probes), n_atoms)), np.empty(len(probes))
    if device == "cpu":
        problem.solve_on_host(probes, codes, gaps)
    else:
        problem.solve_on_device(xp, probes, codes, gaps)
    if not gaps.max() <= TOLERANCE:
        warnings.warn(
            f"The lasso did not converge for {np.sum(~(gaps <= TOLERANCE))} of {len(gaps)} probes: "
            f"the worst relative duality gap is {gaps.max():.1e}. Raise alpha or max_iter.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return codes


class _Problem:
    """One dictionary and penalty. Its solvers fill in `codes` and `gaps`."""

    def __init__(
        self, atoms: np.ndarray, alpha: float, gram: np.ndarray | None, max_iter: int
    ) -> None:
        self.atoms, self.alpha, self.max_iter = np.asarray(atoms, float, "C"), alpha, max_iter
        if gram is not None:
            self.gram = np.require(gram, float, ["C", "A"])

    @cached_property
    def gram(self) -> np.ndarray:
        return gram_matrix(self.atoms)

    def solve_on_host(self, probes: np.ndarray, codes: np.ndarray, gaps: np.ndarray) -> None:
        many = len(probes) > PILOT + len(self.atoms) / ATOMS_PER_PROBE
        admm = None
        for rows in self._batches(len(probes), HOST_BATCH):
            batch, code, gap = np.asarray(probes[rows], float), codes[rows], gaps[rows]
            products = inner_products(batch, self.atoms)
            done = PILOT if many and not rows.start else 0
            if done:
                gap[:done] = self._finish(batch[:done], products[:done], code[:done])
                if np.mean(code[:done] != 0) > DENSE_SHARE:
                    admm = Admm(np, self.atoms, batch, self.alpha, np.float32)
            gap[done:] = self._finish(batch[done:], products[done:], code[done:], admm)

    def solve_on_device(
        self, xp: Any, probes: np.ndarray, codes: np.ndarray, gaps: np.ndarray
    ) -> None:
        admm = None
        for rows in self._batches(len(probes), DEVICE_BATCH):
            batch = xp.astype(xp.asarray(probes[rows]), xp.float64, copy=False)
            admm = admm or Admm(xp, xp.asarray(self.atoms), batch, self.alpha, xp.float64)
            codes[rows], gaps[rows] = map(to_numpy, admm.solve(batch))
            short = rows.start + np.flatnonzero(~(gaps[rows] <= TOLERANCE))
            if len(short):
                left, started = np.asarray(probes[short], float), codes[short]
                gaps[short] = self._finish(left, inner_products(left, self.atoms), started)
                codes[short] = started

    def _batches(self, n_probes: int, n_values: int) -> list[slice]:
        return slices(n_probes, max(n_values // max(self.atoms.shape), 1))

    def _finish(
        self, probes: np.ndarray, products: np.ndarray, codes: np.ndarray, admm: Admm | None = None
    ) -> np.ndarray:
        """Move `codes`, or else `admm`'s guess, to the optimum, and return their gaps."""
        gram, alpha, max_rank = self.gram.view(), self.alpha, min(self.atoms.shape)
        gram.flags.writeable = False  # As a stored one is, so that Numba compiles only once.
        lengths, gaps = np.sqrt(gram.diagonal()), np.empty(len(probes))

        def solve(rows: slice) -> None:
            code, product = codes[rows], products[rows]
            if admm:
                code[:] = admm.guess(probes[rows], WARM_STEPS)
            gradient = np.empty_like(code)
            finish(gram, lengths, product, alpha, code, gradient, max_rank, self.max_iter)
            energies = np.vecdot(probes[rows], probes[rows])
            gaps[rows] = relative_gaps(np, code, product, gradient, energies, alpha)

        in_threads(solve, len(probes))
        return gaps
