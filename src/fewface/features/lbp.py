"""Histograms of uniform local binary patterns (Ahonen et al. 2006)."""

from math import ceil, cos, floor, pi, sin

import numpy as np

from fewface.features.base import Describer, stretch
from fewface.features.geometry import Shape, as_images
from fewface.runtime.checks import require_count, require_positive

NEIGHBOURS = 8
# Interpolating between equal pixels must give a tie whatever the rounding.
TIE = 1e-7


def _bin_of_code() -> np.ndarray:
    codes = np.arange(2**NEIGHBOURS, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return np.where(uniform, uniform.cumsum() - 1, uniform.sum())


BIN_OF_CODE = _bin_of_code()
BINS = int(BIN_OF_CODE.max()) + 1


def pattern_codes(images: np.ndarray, radius: float) -> np.ndarray:
    """A byte a pixel: bit b is set where the neighbour at b·45° is no darker than the pixel."""
    _, height, width = images.shape
    margin = ceil(radius)
    padded = np.pad(images, ((0, 0), (margin, margin), (margin, margin)), mode="reflect")

    def nearest_pixels(offset: float) -> list[tuple[int, float]]:
        offset = round(offset, 12)
        below = floor(offset)
        shares = [(below, 1 - (offset - below)), (below + 1, offset - below)]
        return [(margin + pixel, share) for pixel, share in shares if share]

    codes = np.zeros(images.shape, dtype=np.uint8)
    centres = images - TIE
    for bit in range(NEIGHBOURS):
        angle = 2 * pi * bit / NEIGHBOURS
        neighbours = sum(
            down * across * padded[:, top : top + height, left : left + width]
            for top, down in nearest_pixels(radius * sin(angle))
            for left, across in nearest_pixels(radius * cos(angle))
        )
        codes |= (neighbours >= centres).view(np.uint8) << bit
    return codes


class LBP(Describer):
    """The square root of each pattern's share of each cell, (n_photos, rows * columns * 59).

    The 58 uniform patterns have a bin each and the rest share the last. The root makes the
    Euclidean distance, which every method uses, act like the customary chi-square.

    Parameters
    ----------
    image_shape : (height, width), or None for a square
    radius : float
        Of the circle of eight neighbours, in pixels.
    cells : int
        Cells each way.
    """

    def __init__(
        self, image_shape: Shape | None = None, *, radius: float = 2, cells: int = 7
    ) -> None:
        self.image_shape = image_shape
        self.radius = radius
        self.cells = cells

    def _describe(self, X: np.ndarray) -> np.ndarray:
        require_positive(radius=self.radius)
        require_count(cells=self.cells)
        images = as_images(stretch(X), self.image_shape)
        row, column = (np.arange(size) * self.cells // size for size in images.shape[1:])
        cell = (np.arange(len(X))[:, None, None] * self.cells + row[:, None]) * self.cells + column
        bins = cell * BINS + BIN_OF_CODE[pattern_codes(images, self.radius)]
        counts = np.bincount(bins.ravel(), minlength=len(X) * self.cells**2 * BINS)
        counts = counts.reshape(len(X), -1, BINS)
        return np.sqrt(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1))
