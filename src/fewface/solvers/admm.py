"""The lasso's batched stage: ADMM as matrix products, written once against the array API."""

from typing import Any

from fewface.runtime.devices import Array

TOLERANCE = 1e-6
RELAXATION = 1.9
# ADMM's penalty, for atoms and probes of length 1, and the least that float32 can work with.
RHO_PER_ALPHA = 20
LEAST_RHO = 1e-4
STEPS_PER_CHECK = 50
# Nearly parallel atoms can hold a probe back for thousands of steps. Past these bounds it is
# cheaper to hand what is left to the exact stage.
MAX_CHECKS = 8
STRAGGLERS = 0.01


def relative_gaps(
    xp: Any, codes: Array, products: Array, gradients: Array, energies: Array, alpha: float
) -> Array:
    """Each probe's duality gap over its objective; the dual point is the rescaled residual.

    `products` is probes @ atoms.T, `gradients` is residuals @ atoms.T, and `energies` holds the
    probes' squared lengths.
    """
    shrink = alpha / xp.maximum(xp.max(xp.abs(gradients), axis=1), alpha)
    penalty = alpha * xp.sum(xp.abs(codes), axis=1)
    aligned = xp.sum(codes * gradients, axis=1)
    misfit = xp.maximum(energies - xp.sum(codes * products, axis=1) - aligned, 0.0) / 2
    gaps = (1 - shrink) ** 2 * misfit + penalty - shrink * aligned
    return gaps / xp.where(energies > 0, misfit + penalty, 1.0)


class Admm:
    """ADMM for one dictionary, in Douglas-Rachford form: the state is code plus scaled dual.

    It is tuned for probes like `sample`, and steps in `dtype`.
    """

    def __init__(self, xp: Any, atoms: Array, sample: Array, alpha: float, dtype: Any) -> None:
        self.xp, self.atoms, self.alpha, self.dtype = xp, atoms, alpha, dtype
        atom_length, probe_length = (_typical_length(xp, rows) for rows in (atoms, sample))
        unit_alpha = alpha / atom_length / probe_length
        rho = max(RHO_PER_ALPHA * unit_alpha, LEAST_RHO)
        self.bound = unit_alpha / rho
        self.probe_length, self.code_scale = probe_length, probe_length / atom_length

        unit = atoms / atom_length
        n_atoms, n_features = atoms.shape
        ridge = rho * xp.eye(min(n_atoms, n_features), dtype=atoms.dtype)
        if n_atoms <= n_features:
            filters = RELAXATION * xp.linalg.solve(unit @ unit.T + ridge, unit).T
        else:
            filters = RELAXATION * xp.linalg.solve(unit.T @ unit + ridge, unit.T)
        self.filters = xp.astype(filters, dtype)
        # Two thin products cost less than one square product once the atoms are many.
        factors = [unit, filters] if n_atoms > 2 * n_features else [unit @ filters]
        self.factors = [xp.astype(factor, dtype) for factor in factors]

    def guess(self, probes: Array, n_steps: int) -> Array:
        """Rough codes, whose support is nearly right."""
        drive = self._drive(probes)
        return self._codes(self._advance(self.xp.zeros_like(drive), drive, n_steps))

    def solve(self, probes: Array) -> tuple[Array, Array]:
        """Codes and their relative gaps. The host waits for the device only at each check."""
        xp = self.xp
        drive = self._drive(probes)
        rows = xp.arange(probes.shape[0])
        live = [rows, xp.zeros_like(drive), drive, probes @ self.atoms.T, xp.sum(probes**2, axis=1)]
        done = []
        for checks_left in reversed(range(MAX_CHECKS)):
            rows, state, drive, products, energies = live
            codes = self._codes(self._advance(state, drive, STEPS_PER_CHECK))
            gradients = products - (codes @ self.atoms) @ self.atoms.T
            gaps = relative_gaps(xp, codes, products, gradients, energies, self.alpha)
            (going,) = xp.nonzero(~(gaps <= TOLERANCE))
            if not checks_left or going.shape[0] <= STRAGGLERS * probes.shape[0]:
                done.append([rows, codes, gaps])
                break
            (there,) = xp.nonzero(gaps <= TOLERANCE)
            done.append([xp.take(array, there, axis=0) for array in (rows, codes, gaps)])
            live = [xp.take(array, going, axis=0) for array in live]
        rows, codes, gaps = (xp.concat(arrays) for arrays in zip(*done, strict=True))
        order = xp.argsort(rows)
        return xp.take(codes, order, axis=0), xp.take(gaps, order)

    def _drive(self, probes: Array) -> Array:
        return self.xp.astype(probes / self.probe_length, self.dtype) @ self.filters

    def _dual(self, state: Array) -> Array:
        return self.xp.minimum(self.xp.maximum(state, -self.bound), self.bound)

    def _codes(self, state: Array) -> Array:
        return self.xp.astype(state - self._dual(state), self.xp.float64) * self.code_scale

    def _advance(self, state: Array, drive: Array, n_steps: int) -> Array:
        """Update `state` in place."""
        for _ in range(n_steps):
            dual = self._dual(state)
            fitted = state - 2 * dual
            for factor in self.factors:
                fitted = fitted @ factor
            state += drive - fitted - RELAXATION * dual
        return state


def _typical_length(xp: Any, rows: Array) -> float:
    return float(xp.mean(xp.sqrt(xp.sum(rows**2, axis=1)))) or 1.0
