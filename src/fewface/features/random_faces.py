"""Random faces (Wright et al. 2009)."""

from functools import lru_cache

import numpy as np

from fewface.features.base import Describer
from fewface.runtime.checks import require_count, require_seed

PIXELS_PER_PRODUCT = 2**22


class RandomFaces(Describer):
    """Projections on fixed Gaussian directions of unit length, which `seed` alone decides."""

    def __init__(self, n_components: int = 540, *, seed: int = 0) -> None:
        self.n_components = n_components
        self.seed = seed

    def _batch_pixels(self) -> int:
        return PIXELS_PER_PRODUCT

    def _describe(self, X: np.ndarray) -> np.ndarray:
        require_count(n_components=self.n_components)
        # Unseeded, photos and probes could be projected on different directions.
        require_seed(seed=self.seed)
        return X @ _directions(self.n_components, X.shape[1], self.seed).T


@lru_cache(maxsize=1)
def _directions(n_components: int, n_pixels: int, seed: int) -> np.ndarray:
    directions = np.random.default_rng(seed).standard_normal((n_components, n_pixels))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)
