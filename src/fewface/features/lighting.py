"""Pixels, as they are or with the lighting evened out."""

import numpy as np
from scipy.ndimage import gaussian_filter

from fewface.features.base import Describer, stretch
from fewface.features.geometry import Shape, as_images

LEVELS = 256


class Pixels(Describer):
    """The grey values themselves."""

    def _describe(self, X: np.ndarray) -> np.ndarray:
        return X


class Equalise(Describer):
    """Histogram equalisation: a pixel becomes 255 times the share that are no brighter.

    The 256 bins span each photo's own range, so 8-bit levels never share one.
    """

    def _describe(self, X: np.ndarray) -> np.ndarray:
        # 8-bit levels can fall on a bin's very edge; the nudge keeps rounding from deciding.
        bins = (stretch(X) * (LEVELS - 1) + 0.501).astype(np.intp)
        bins += LEVELS * np.arange(len(X))[:, None]
        counts = np.bincount(bins.ravel(), minlength=LEVELS * len(X)).reshape(len(X), LEVELS)
        return np.take(counts.cumsum(axis=1) * ((LEVELS - 1) / X.shape[1]), bins)


class TanTriggs(Describer):
    """Gamma, a difference of Gaussians and robust contrast scaling (Tan and Triggs 2010).

    The output has the input's shape and lies between -10 and 10.
    """

    GAMMA = 0.2
    INNER_BLUR = 1.0
    OUTER_BLUR = 2.0
    EXPONENT = 0.1
    LIMIT = 10.0

    def __init__(self, image_shape: Shape | None = None) -> None:
        self.image_shape = image_shape

    def _describe(self, X: np.ndarray) -> np.ndarray:
        light = X.astype(np.float64)
        light -= np.minimum(light.min(axis=1, keepdims=True), 0)
        images = as_images(stretch(light**self.GAMMA), self.image_shape)
        inner, outer = (
            gaussian_filter(images, blur, axes=(1, 2), mode="mirror")
            for blur in (self.INNER_BLUR, self.OUTER_BLUR)
        )
        detail = (inner - outer).reshape(X.shape)
        # A tenth power would lift the rounding in flat areas to the size of real detail.
        detail[np.abs(detail) < 1e-12] = 0
        for ceiling in (np.inf, self.LIMIT):
            powers = np.minimum(np.abs(detail), ceiling) ** self.EXPONENT
            contrast = powers.mean(axis=1, keepdims=True) ** (1 / self.EXPONENT)
            detail /= np.where(contrast > 0, contrast, 1)
        return self.LIMIT * np.tanh(detail / self.LIMIT)
