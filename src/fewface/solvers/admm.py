"""The lasso's batched stage: ADMM as matrix products, written against the array API."""

from typing import Any

from fewface.solvers.devices import Array

RELAXATION = 1.9
RHO_PER_ALPHA = 60


def relative_gaps(
    xp: Any, codes: Array, products: Array, gradients: Array, energies: Array, alpha: float
) -> Array:
    """Each probe's duality gap over its objective; the dual point is the rescaled residual.

    `products` is probes @ atoms.T, `gradients` is products - codes @ gram, and `energies` holds
    the probes' squared lengths.
    """
    shrink = alpha / xp.maximum(xp.max(xp.abs(gradients), axis=1), alpha)
    penalty = alpha * xp.sum(xp.abs(codes), axis=1)
    aligned = xp.sum(codes * gradients, axis=1)
    misfit = xp.maximum(energies - xp.sum(codes * products, axis=1) - aligned, 0.0) / 2
    gaps = (1 - shrink) ** 2 * misfit + penalty - shrink * aligned
    return gaps / xp.where(energies > 0, misfit + penalty, 1.0)


class Splitting:
    """ADMM for one dictionary, in Douglas-Rachford form: one array of state, one product a step."""

    def __init__(self, xp: Any, gram: Array, alpha: float, rho: float, dtype: Any) -> None:
        self.xp = xp
        identity = xp.eye(gram.shape[0], dtype=dtype)
        inverse = xp.linalg.inv(xp.astype(gram, dtype) + rho * identity)
        self.inverse = RELAXATION * inverse
        self.reflection = rho * self.inverse - RELAXATION / 2 * identity
        self.bound = alpha / rho

    def drive(self, products: Array) -> Array:
        return self.xp.astype(products, self.inverse.dtype) @ self.inverse

    def advance(self, state: Array, drive: Array, n_steps: int) -> Array:
        for _ in range(n_steps):
            reflected = self.xp.minimum(self.xp.maximum(state, -self.bound), self.bound)
            reflected *= -2
            reflected += state
            state *= 1 - RELAXATION / 2
            state += drive
            state += reflected @ self.reflection
        return state

    def codes(self, state: Array) -> Array:
        return state - self.xp.minimum(self.xp.maximum(state, -self.bound), self.bound)
