"""Gabor magnitudes, as in Liu and Wechsler (2002)."""

from math import pi

import numpy as np

from fewface.errors import InputError
from fewface.features.base import Describer, stretch
from fewface.features.geometry import Shape, as_images
from fewface.features.wavelets import WAVELENGTHS, gabor_magnitudes
from fewface.runtime.checks import require_count, require_positive
from fewface.runtime.devices import namespace, to_numpy

PIXELS_PER_GPU_BATCH = 2**23
# On images that span 0 to 1, keeps the root and the standardising from magnifying rounding.
FAINT = 1e-6


class Gabor(Describer):
    """Sampled magnitudes of a bank of wavelets, each wavelet's at mean 0 and variance 1.

    The output is (n_photos, scales * orientations * rows * columns), in that order.

    Parameters
    ----------
    image_shape : (height, width), or None for a square
    step : int
        Keeps every `step`-th pixel each way.
    sigma : float
        The envelope's standard deviation, in radians of the wave.
    power : float
        The magnitudes are raised to it. ``sigma=2 * pi, power=1`` gives Liu and Wechsler's own
        features; the defaults do better with few photos.
    wavelengths : sequence of float
        In pixels, one a scale.
    orientations : int
    device : {"cpu", "cuda"}
    """

    def __init__(
        self,
        image_shape: Shape | None = None,
        *,
        step: int = 4,
        sigma: float = 1.5 * pi,
        power: float = 0.5,
        wavelengths: tuple[float, ...] = WAVELENGTHS,
        orientations: int = 8,
        device: str = "cpu",
    ) -> None:
        self.image_shape = image_shape
        self.step = step
        self.sigma = sigma
        self.power = power
        self.wavelengths = wavelengths
        self.orientations = orientations
        self.device = device

    def _batch_pixels(self) -> int:
        return super()._batch_pixels() if self.device == "cpu" else PIXELS_PER_GPU_BATCH

    def _describe(self, X: np.ndarray) -> np.ndarray:
        require_count(step=self.step, orientations=self.orientations)
        require_positive(sigma=self.sigma, power=self.power)
        if min(self.wavelengths, default=0) < 2:
            raise InputError(f"wavelengths must be 2 pixels or more, not {self.wavelengths!r}.")
        xp = namespace(self.device)
        magnitudes = gabor_magnitudes(
            xp.asarray(as_images(stretch(X), self.image_shape), dtype=xp.float32),
            xp,
            sigma=self.sigma,
            wavelengths=tuple(self.wavelengths),
            orientations=self.orientations,
            step=self.step,
        )
        maps = xp.reshape(magnitudes, (len(X), len(self.wavelengths) * self.orientations, -1))
        maps += FAINT
        maps **= self.power
        maps -= xp.mean(maps, axis=-1, keepdims=True)
        maps /= xp.sqrt(xp.vecdot(maps, maps) / maps.shape[-1])[..., None] + FAINT
        return to_numpy(maps)
