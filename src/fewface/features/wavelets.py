"""Gabor wavelets as matrix products, on any array-API device.

An isotropic wavelet is a filter down the columns times one along the rows. Each is a small
matrix with the mirrored border folded in, and with only the rows that sampling keeps.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil, pi

import numpy as np

from fewface.solvers.devices import Array

# Liu and Wechsler's five scales, in pixels.
WAVELENGTHS = tuple(4 * 2 ** (scale / 2) for scale in range(5))
# Standard deviations past which the envelope is below float32's precision.
REACH = 6


def gabor_responses(
    images: Array,
    xp: Array = np,
    *,
    sigma: float = 2 * pi,
    wavelengths: tuple[float, ...] = WAVELENGTHS,
    orientations: int = 8,
    step: int = 1,
) -> Array:
    """Convolve with k²/s² exp(-k²|z|²/2s²) (exp(i k·z) - exp(-s²/2)), mirroring the borders.

    Parameters
    ----------
    images : float array of shape (n, height, width), of the library `xp`
        Pass a few at a time on a CPU, so that the intermediates stay in its cache.
    sigma : float
        s above: the envelope's standard deviation, in radians of the wave.
    orientations : int
        Wave u points u·π/orientations from the x axis, turning towards the bottom.
    step : int
        Keeps the pixels ``[::step, ::step]``.

    Returns
    -------
    complex array of shape (n, len(wavelengths), orientations, rows, columns)
    """
    parts = _parts(images, xp, sigma, wavelengths, orientations, step)
    return _arrange({turn: real + 1j * imaginary for turn, real, imaginary in parts}, xp)


def gabor_magnitudes(
    images: Array,
    xp: Array = np,
    *,
    sigma: float = 2 * pi,
    wavelengths: tuple[float, ...] = WAVELENGTHS,
    orientations: int = 8,
    step: int = 1,
) -> Array:
    """The absolute values of `gabor_responses`, without forming a complex array."""
    magnitudes = {}
    for turn, real, imaginary in _parts(images, xp, sigma, wavelengths, orientations, step):
        real *= real
        imaginary *= imaginary
        real += imaginary
        magnitudes[turn] = xp.sqrt(real)
    return _arrange(magnitudes, xp)


def _arrange(by_turn: dict[int, Array], xp: Array) -> Array:
    planes = [xp.permute_dims(by_turn[turn], (2, 0, 1, 3)) for turn in sorted(by_turn)]
    return xp.stack(planes, axis=2)


def _parts(
    images: Array,
    xp: Array,
    sigma: float,
    wavelengths: tuple[float, ...],
    orientations: int,
    step: int,
) -> Iterator[tuple[int, Array, Array]]:
    """Yield each orientation's index, real part and imaginary part, (scales, rows, n, columns)."""
    n, height, width = images.shape
    down, across = _bank(height, width, sigma, wavelengths, orientations, step, xp, images.dtype)
    scales, rows, columns = len(wavelengths), down.shape[-2], across.shape[-1]
    side_by_side = xp.reshape(xp.permute_dims(images, (1, 0, 2)), (height, n * width))

    def filter_down(turn: int, phase: int) -> Array:
        matrix = xp.reshape(down[turn, phase, ...], (scales * rows, height))
        return xp.reshape(matrix @ side_by_side, (scales, rows * n, width))

    def filter_across(filtered: Array, turn: int, phase: int) -> Array:
        return xp.reshape(filtered @ across[turn, phase, ...], (scales, rows, n, columns))

    # A horizontal wave is a plain blur down the columns, which the DC term needs too.
    blurred = filter_down(0, 0)
    dc = filter_across(blurred, -1, 0) * float(np.exp(-(sigma**2) / 2))
    yield 0, filter_across(blurred, 0, 0) - dc, filter_across(blurred, 0, 1)

    for turn in range(1, orientations // 2 + 1):
        even, odd = filter_down(turn, 0), filter_down(turn, 1)
        cos_cos, sin_cos = filter_across(even, turn, 0), filter_across(odd, turn, 0)
        cos_cos -= dc
        if 2 * turn == orientations:
            yield turn, cos_cos, sin_cos
        else:
            # A wave and its mirror image are made of the same four products.
            cos_sin, sin_sin = filter_across(even, turn, 1), filter_across(odd, turn, 1)
            yield turn, cos_cos - sin_sin, sin_cos + cos_sin
            yield orientations - turn, cos_cos + sin_sin, sin_cos - cos_sin


@lru_cache(maxsize=8)
def _bank(
    height: int,
    width: int,
    sigma: float,
    wavelengths: tuple[float, ...],
    orientations: int,
    step: int,
    xp: Array,
    dtype: object,
) -> tuple[Array, Array]:
    """Matrices by (angle, cosine or sine, scale), down and across; the last angle is vertical."""
    angles = np.append(np.arange(orientations // 2 + 1) * pi / orientations, pi / 2)

    def matrices(size: int, shares: np.ndarray) -> np.ndarray:
        waves = np.stack([_axis_filters(size, sigma, one, shares, step) for one in wavelengths], 1)
        return np.stack([waves.real, waves.imag], axis=1)

    down, across = matrices(height, np.sin(angles)), matrices(width, np.cos(angles)).mT.copy()
    return xp.asarray(down, dtype=dtype), xp.asarray(across, dtype=dtype)


def _axis_filters(
    size: int, sigma: float, wavelength: float, shares: np.ndarray, step: int
) -> np.ndarray:
    """(len(shares), samples, size): a convolution for each share of the wave along this axis."""
    k = 2 * pi / wavelength
    spread = sigma / k
    offsets = np.arange(-ceil(REACH * spread), ceil(REACH * spread) + 1)
    taps = np.exp(-((offsets / spread) ** 2) / 2 + 1j * k * np.outer(shares, offsets)) / spread
    samples = np.arange(0, size, step)
    mirrored = np.pad(np.arange(size), offsets[-1], mode="reflect")
    sources = mirrored[samples[:, None] - offsets + offsets[-1]]
    filters = np.zeros((len(samples), size, len(shares)), dtype=complex)
    np.add.at(filters, (np.arange(len(samples))[:, None], sources), taps.T)
    return filters.transpose(2, 0, 1)
