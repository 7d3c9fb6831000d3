"""The default method's description of a crop: Gabor energy in three grids of cells.

It depends on the crop alone, so enrolling one person changes nobody else's.
"""

from functools import lru_cache
from math import pi
from typing import NamedTuple

import numpy as np

from fewface.features.wavelets import gabor_magnitudes
from fewface.solvers.devices import Array

WAVELENGTHS = tuple(3 * 2 ** (scale / 2) for scale in range(4))
ORIENTATIONS = 6
CHANNELS = len(WAVELENGTHS) * ORIENTATIONS
STEP = 2
# Long waves carry more energy and more of the lighting.
SCALE_GAINS = tuple((WAVELENGTHS[0] / wavelength) ** 0.4 for wavelength in WAVELENGTHS)
# These three keep noise from being magnified; each is a share of the crop's mean.
DARK = 0.03
FLAT_PIXEL = 0.1
FLAT_CELL = 0.2
POWER = 0.8
# A cell's length before rounding to bytes, which makes sums over crops exact.
UNIT = 255
TINY = 1e-12


class Grid(NamedTuple):
    """Cells `start` onwards, row by row, of the crop resized to `size`."""

    # Odd, so that every second pixel lies symmetrically about the middle.
    size: tuple[int, int]
    rows: int
    columns: int
    start: int


FINE = Grid((95, 79), 24, 20, 0)
COARSE = Grid((63, 47), 16, 12, 480)
BROAD = Grid((63, 47), 8, 6, 672)
CELLS = 720
# The channel that each becomes in a mirror.
MIRRORED = np.arange(CHANNELS).reshape(-1, ORIENTATIONS)[:, -np.arange(ORIENTATIONS)].ravel()


def describe(crops: Array, xp: Array = np) -> Array:
    """Grey crops, (n, height, width) of any size and range, as bytes (n, CELLS, CHANNELS)."""
    large = _resize(_from_zero_to_one(crops, xp), FINE.size, xp)
    fine, coarse = _energy(large, xp), _energy(_resize(large, COARSE.size, xp), xp)
    grids = [_cells(fine, FINE, xp), _cells(coarse, COARSE, xp), _cells(coarse, BROAD, xp)]
    return xp.astype(xp.round(xp.concat(grids, axis=1)), xp.uint8)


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


def _energy(images: Array, xp: Array) -> Array:
    """Gabor magnitudes of the logarithm, half evened out: (n, scale, orientation, row, column)."""
    # Resizing overshoots below zero beside edges.
    images = xp.abs(images)
    images = xp.log(images / (xp.mean(images, axis=(1, 2), keepdims=True) + TINY) + DARK)
    images -= xp.mean(images, axis=(1, 2), keepdims=True)
    energy = gabor_magnitudes(
        images, xp, sigma=pi, wavelengths=WAVELENGTHS, orientations=ORIENTATIONS, step=STEP
    )
    contrast = xp.mean(energy, axis=2, keepdims=True)
    contrast += FLAT_PIXEL * xp.mean(contrast, axis=(3, 4), keepdims=True) + TINY
    energy *= 1 / xp.sqrt(contrast)
    return energy


def _cells(energy: Array, grid: Grid, xp: Array) -> Array:
    n, *_, height, width = energy.shape
    down, across, gains = _pooling(height, width, grid, xp)
    narrowed = xp.reshape(energy, (-1, width)) @ across
    pooled = down @ xp.reshape(narrowed, (n * CHANNELS, height, grid.columns))
    cells = (xp.reshape(pooled, (n, CHANNELS, -1)) + TINY) ** POWER * gains
    lengths = xp.sqrt(xp.sum(cells * cells, axis=1, keepdims=True))
    # A blank crop has nothing but rounding in it, which must stay near zero.
    cells *= UNIT / (lengths + FLAT_CELL * xp.mean(lengths, axis=2, keepdims=True) + 1e-4)
    return cells.mT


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
def _pooling(height: int, width: int, grid: Grid, xp: Array) -> tuple[Array, Array, Array]:
    """Gaussian averages half a cell wide, down and across, and each channel's gain."""
    down, across = (
        # Cut off, or the far tails would be subnormal numbers, which are slow.
        _averaging(np.exp(-2 * t**2) * (t < 2), xp)
        for t in (_offsets(height, grid.rows), _offsets(width, grid.columns))
    )
    return (
        down,
        across.T,
        xp.asarray(np.repeat(SCALE_GAINS, ORIENTATIONS)[:, None], dtype=xp.float32),
    )
