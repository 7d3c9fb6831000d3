"""Gabor wavelets as matrix products, on any array-API device.

An isotropic wavelet is a filter down the columns times one along the rows. Each is a small
matrix with the mirrored border folded in, and with only the rows that sampling keeps.
"""

from functools import lru_cache
from math import ceil, pi

import numpy as np

from fewface.runtime.devices import Array

# Liu and Wechsler's five scales, in pixels.
WAVELENGTHS = tuple(4 * 2 ** (scale / 2) for scale in range(5))
# Standard deviations past which the envelope is below float32's precision.
REACH = 6


def gabor_magnitudes(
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
    magnitudes, of shape (n, len(wavelengths), orientations, rows, columns)
    """
    real, imaginary = _parts(images, xp, sigma, wavelengths, orientations, step)
    real *= real
    imaginary *= imaginary
    real += imaginary
    shape = (orientations, len(wavelengths), -1, images.shape[0], real.shape[-1])
    return xp.permute_dims(xp.reshape(xp.sqrt(real), shape), (3, 1, 0, 2, 4))


def _parts(
    images: Array,
    xp: Array,
    sigma: float,
    wavelengths: tuple[float, ...],
    orientations: int,
    step: int,
) -> tuple[Array, Array]:
    """The real and the imaginary part, (orientations, scales, rows x n, columns)."""
    n, height, width = images.shape
    down, across = _bank(height, width, sigma, wavelengths, orientations, step, xp, images.dtype)
    side_by_side = xp.reshape(xp.permute_dims(images, (1, 0, 2)), (height, n * width))
    # Waves up to the vertical; those past it are mirror images, made of the same four products.
    turns, mirrored = orientations // 2 + 1, (orientations + 1) // 2
    filtered = xp.reshape(down @ side_by_side, (2 * turns - 1, len(wavelengths), -1, width))
    even, odd = filtered[:turns, ...], filtered[turns:, ...]
    cosines, sines = across[:, 0, ...], across[:, 1, ...]

    # A horizontal wave is a plain blur down the columns, which the DC term needs too.
    dc = even[0, ...] @ cosines[-1, ...] * float(np.exp(-(sigma**2) / 2))
    cos_cos = even @ cosines[:turns, ...]
    cos_cos -= dc
    sin_cos = odd @ cosines[1:turns, ...]
    cos_sin = even[:mirrored, ...] @ sines[:mirrored, ...]
    sin_sin = odd[: mirrored - 1, ...] @ sines[1:mirrored, ...]

    slanted = slice(1, mirrored)
    backwards = [cos_cos[slanted, ...], sin_cos[: mirrored - 1, ...]]
    real = xp.concat([cos_cos, xp.flip(backwards[0] + sin_sin, axis=0)])
    imaginary = xp.concat(
        [cos_sin[:1, ...], sin_cos, xp.flip(backwards[1] - cos_sin[slanted, ...], axis=0)]
    )
    real[slanted, ...] -= sin_sin
    imaginary[slanted, ...] += cos_sin[slanted, ...]
    return real, imaginary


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
    """The filters down the columns, stacked: every angle's cosine, then every sine that is not 0.

    And those across, by (angle, cosine or sine, scale), with a plain blur as the last angle.
    """
    angles = np.append(np.arange(orientations // 2 + 1) * pi / orientations, pi / 2)

    def matrices(size: int, shares: np.ndarray) -> np.ndarray:
        waves = np.stack([_axis_filters(size, sigma, one, shares, step) for one in wavelengths], 1)
        return np.stack([waves.real, waves.imag], axis=1)

    down, across = matrices(height, np.sin(angles)), matrices(width, np.cos(angles)).mT.copy()
    down = np.concatenate([down[:-1, 0], down[1:-1, 1]]).reshape(-1, height)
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
