"""The default method's description of a crop: Gabor energy in three grids of cells.

It depends on the crop alone, so enrolling one person changes nobody else's.
"""

from functools import lru_cache
from math import pi, prod
from typing import NamedTuple

import numpy as np

from fewface.features.wavelets import gabor_magnitudes
from fewface.runtime.devices import Array

# The crop is seen at two sizes. They are odd, so that every second pixel lies symmetrically.
LARGE = (95, 79)
SMALL = (63, 47)
STEP = 2
# In pixels of the large and of the small image.
SHORT_WAVES = (2.8, 3.8)
LONG_WAVES = tuple(3 * 2 ** (scale / 2) for scale in range(4))
ORIENTATIONS = 6
CHANNELS = len(LONG_WAVES) * ORIENTATIONS
# Long waves carry more energy and more of the lighting.
GAINS = np.repeat(2 ** (-0.4 * np.arange(len(LONG_WAVES))), ORIENTATIONS).astype(np.float32)
# These three keep noise from being magnified; each is a share of the crop's mean.
DARK = 0.03
FLAT_PIXEL = 0.1
FLAT_CELL = 0.35
# A cell's greatest length before rounding to bytes.
UNIT = 400
TINY = 1e-12


class Grid(NamedTuple):
    """The cells from `start` onwards, row by row."""

    rows: int
    columns: int
    start: int


FINE = Grid(24, 20, 0)
COARSE = Grid(16, 12, 480)
BROAD = Grid(8, 6, 672)
CELLS = 720
# The channel that each becomes in a mirror.
MIRRORED = np.arange(CHANNELS).reshape(-1, ORIENTATIONS)[:, -np.arange(ORIENTATIONS)].ravel()


def describe(crops: Array, xp: Array = np) -> Array:
    """Grey crops, (n, height, width) of any size and range, as bytes (n, CELLS, CHANNELS)."""
    large = _resize(_from_zero_to_one(crops, xp), LARGE, xp)
    short = _energy(large, SHORT_WAVES, xp)
    long = _energy(_resize(large, SMALL, xp), LONG_WAVES, xp)
    middling = long[:, : CHANNELS - short.shape[1], ...]
    fine = xp.concat([_pooled(short, FINE, xp), _pooled(middling, FINE, xp)], axis=1)
    grids = fine, _pooled(long, COARSE, xp), _pooled(long, BROAD, xp)
    cells = xp.concat([_normalised(grid, xp) for grid in grids], axis=2)
    return xp.astype(xp.round(xp.minimum(cells, 255.0)), xp.uint8).mT


def _from_zero_to_one(crops: Array, xp: Array) -> Array:
    # Doubles may lie beyond float32's range until they are scaled.
    crops = xp.astype(crops, xp.float32 if crops.dtype == xp.uint8 else xp.float64)
    crops -= xp.min(crops, axis=(1, 2), keepdims=True)
    brightest = xp.max(crops, axis=(1, 2), keepdims=True)
    crops /= xp.where(brightest > 0, brightest, xp.ones_like(brightest))
    return xp.astype(crops, xp.float32, copy=False)


def _resize(images: Array, size: tuple[int, int], xp: Array) -> Array:
    down, across = (_bicubic(*pair, xp) for pair in zip(images.shape[1:], size, strict=True))
    return down @ images @ across.T


def _energy(images: Array, wavelengths: tuple[float, ...], xp: Array) -> Array:
    """Gabor magnitudes of the logarithm, half evened out: (n, channel, row, column)."""
    # Resizing overshoots below zero beside edges.
    images = xp.abs(images)
    images = xp.log(images * (1 / (_mean(images, 2, xp) + TINY)) + DARK)
    images -= _mean(images, 2, xp)
    energy = gabor_magnitudes(
        images, xp, sigma=pi, wavelengths=wavelengths, orientations=ORIENTATIONS, step=STEP
    )
    # The orientations come first in memory, and every step is quicker in that order.
    energy = xp.permute_dims(energy, (2, 1, 3, 0, 4))
    contrast = xp.sum(energy, axis=0)
    share = FLAT_PIXEL / (contrast.shape[1] * contrast.shape[3])
    contrast += share * xp.sum(contrast, axis=(1, 3), keepdims=True) + TINY
    energy *= xp.sqrt(ORIENTATIONS / contrast)
    energy = xp.permute_dims(energy, (3, 1, 0, 2, 4))
    return xp.reshape(energy, (images.shape[0], -1, *energy.shape[3:]))


def _mean(values: Array, n_axes: int, xp: Array) -> Array:
    """Over the last axes. On one crop, NumPy's `mean` spends longer in Python than in adding."""
    total = xp.sum(values, axis=tuple(range(-n_axes, 0)), keepdims=True)
    return total / prod(values.shape[-n_axes:])


def _pooled(energy: Array, grid: Grid, xp: Array) -> Array:
    """(n, channel, cell)"""
    n, _, height, width = energy.shape
    narrowed = xp.reshape(energy, (-1, width)) @ _gaussian(width, grid.columns, xp).T
    pooled = _gaussian(height, grid.rows, xp) @ xp.reshape(narrowed, (-1, height, grid.columns))
    return xp.reshape(pooled, (n, -1, grid.rows * grid.columns))


def _normalised(pooled: Array, xp: Array) -> Array:
    """Square roots, each cell's at nearly the same length."""
    pooled *= xp.asarray(GAINS[:, None])
    lengths = xp.sqrt(xp.sum(pooled, axis=1, keepdims=True))
    # A blank crop has nothing but rounding in it, which must stay near zero.
    lengths += FLAT_CELL * _mean(lengths, 1, xp) + 1e-3
    return xp.sqrt(pooled) * (UNIT / lengths)


def _offsets(n_in: int, n_out: int) -> np.ndarray:
    """From each output sample to each input sample, in samples of whichever is coarser."""
    centres = (np.arange(n_out) + 0.5) * n_in / n_out - 0.5
    return np.abs(np.arange(n_in) - centres[:, None]) / max(n_in / n_out, 1)


def _averaging(weights: np.ndarray, xp: Array) -> Array:
    return xp.asarray(weights / weights.sum(axis=1, keepdims=True), dtype=xp.float32)


@lru_cache(maxsize=32)
def _bicubic(n_in: int, n_out: int, xp: Array) -> Array:
    t = _offsets(n_in, n_out)
    near, far = (1.5 * t - 2.5) * t**2 + 1, -0.5 * (t - 1) * (t - 2) ** 2
    return _averaging(np.select([t < 1, t < 2], [near, far]), xp)


@lru_cache
def _gaussian(n_in: int, n_out: int, xp: Array) -> Array:
    """Averages whose standard deviation is half a cell."""
    t = _offsets(n_in, n_out)
    # Cut off, or the far tails would be subnormal numbers, which are slow.
    return _averaging(np.exp(-2 * t**2) * (t < 2), xp)
