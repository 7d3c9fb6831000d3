"""Correlation filters as columns of a real matrix, on any array-API device.

An origin output is an inner product, which a Fourier transform preserves. So the transform is
needed only where frequencies are weighted, and every filter can be returned in the real domain.
"""

from collections.abc import Callable
from math import prod, sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fewface.errors import InputError
from fewface.runtime.checks import require_zero_to_one
from fewface.runtime.devices import Array
from fewface.solvers.classes import class_means, per_class
from fewface.solvers.inverses import triangular_whitener
from fewface.solvers.principal import NEGLIGIBLE, Principal

# Keeps the trade-off matrix invertible at ws = 1.
LEAST_NOISE_WEIGHT = 1e-6


def noise_weight(ws: float) -> float:
    """Yan et al.'s wn for their ws."""
    require_zero_to_one(ws=ws)
    return max(sqrt(1 - ws**2), LEAST_NOISE_WEIGHT)


def noise_power(spectrum: ArrayLike | None, length: int, xp: Any) -> Array:
    """Resample a spectrum, given from zero to the Nyquist frequency, for `rfft` of `length`."""
    power = np.asarray([1] if spectrum is None else spectrum, dtype=np.float64)
    if power.ndim != 1 or not power.size or not np.all((power > 0) & np.isfinite(power)):
        raise InputError("noise_spectrum must be a flat list of powers above 0.")
    power = np.interp(np.fft.rfftfreq(length), np.linspace(0, 0.5, len(power)), power)
    return xp.asarray(power / power.mean())


def tradeoff_power(signals: Array, ws: float, noise: Array | float, xp: Any) -> Array:
    """ws D + wn C at the frequencies of `rfftn`, the signals' mean power D scaled to average 1."""
    spectra = xp.fft.rfftn(signals, axes=tuple(range(1, signals.ndim)))
    energy = float(xp.sum(signals**2)) / signals.shape[0] or 1.0
    return ws * xp.mean(xp.abs(spectra) ** 2, axis=0) / energy + noise_weight(ws) * noise


def divide_spectra(rows: Array, divisor: Array, shape: tuple[int, ...], xp: Any) -> Array:
    """Divide each row's Fourier transform, taken with the row in `shape`, and transform back."""
    axes = tuple(range(1, len(shape) + 1))
    spectra = xp.fft.rfftn(xp.reshape(rows, (-1, *shape)), axes=axes) / divisor
    return xp.reshape(xp.fft.irfftn(spectra, s=shape, axes=axes), (-1, prod(shape)))


def against_spectrum(
    design: Callable[[Array], Array], rows: Array, power: Array, shape: tuple[int, ...], xp: Any
) -> Array:
    """Filters that pay for energy by the spectrum `power`, from a `design` for a white one."""
    amplitude = xp.sqrt(power)
    whitened = Principal(divide_spectra(rows, amplitude, shape, xp), xp)
    return divide_spectra(whitened.axes(design(whitened.coordinates)).T, amplitude, shape, xp).T


def constrained_filters(rows: Array, owner: np.ndarray, ridge: float, xp: Any) -> Array:
    """The shortest filters that answer 1 to their own class and 0 to the rest, given a `ridge`.

    The columns of `rows` must be orthogonal, as principal components are.
    """
    energies = xp.sum(rows**2, axis=0) + ridge * len(owner)
    return (per_class(lambda photos: xp.sum(photos, axis=1), rows, owner, xp) / energies).T


def origin_filters(
    rows: Array, owner: np.ndarray, ws: float, noise: float, xp: Any, *, constrained: bool = False
) -> Array:
    """UOOTF, or OEOTF if `constrained`, for white noise of variance `noise`.

    The columns of `rows` must be orthogonal. Each class's matrix ws R + wn C is then a diagonal
    less a term of the class's own rank, and Woodbury's identity inverts it at that small size.
    """
    energies = xp.sum(rows**2, axis=0)

    def design(photos: Array) -> Array:
        _, size, rank = photos.shape
        weight = ws / max(len(owner) - size, 1)
        gain = 1 / xp.sqrt(weight * energies + noise_weight(ws) * noise)
        scaled = photos * gain

        def solve(gram: Array, target: Array) -> Array:
            values, vectors = xp.linalg.eigh(gram)
            if constrained:
                # Duplicate photos repeat a constraint, which leaves a zero eigenvalue.
                values = xp.where(values > NEGLIGIBLE * xp.abs(values[:, -1:]), values, xp.inf)
            else:
                values = size * (1 - weight * values)
            return (target @ vectors / values[:, None, :]) @ vectors.mT

        ones = xp.ones_like(scaled[:, :, :1]).mT
        if size <= rank:
            filters = (solve(scaled @ scaled.mT, ones) @ scaled)[:, 0, :]
        else:
            filters = solve(scaled.mT @ scaled, ones @ scaled)[:, 0, :]
        if not constrained:
            filters = _equal_spread(filters, xp.mean(scaled, axis=1), xp)
        return filters * gain

    return per_class(design, rows, owner, xp).T


def kernel_origin_filters(
    gram: Array, owner: np.ndarray, ws: float, noise: float, xp: Any
) -> Array:
    """KUOOTF's weights on the kernel values, for white noise of variance `noise` in its space.

    With B the inverse of the shared matrix ws K / n_others + wn noise I, Woodbury's identity makes
    a class's weights B[:, own] B[own, own]⁻¹ 1, up to scale.
    """
    n_photos = len(owner)
    identity = xp.eye(n_photos, dtype=xp.float64)

    def design(own: Array) -> Array:
        n_classes, size, _ = own.shape
        shared = gram * (ws / max(n_photos - size, 1)) + identity * (noise_weight(ws) * noise)
        root = triangular_whitener(shared, xp)
        own_rows = xp.take(root, xp.reshape(own, (-1,)), axis=0)
        own_rows = xp.reshape(own_rows, (n_classes, size, n_photos))
        mixes = xp.linalg.solve(own_rows @ own_rows.mT, xp.ones(own.shape, dtype=xp.float64))
        return (mixes.mT @ own_rows)[:, 0, :] @ root.T / (size * noise)

    weights = per_class(design, xp.arange(n_photos)[:, None], owner, xp)
    return _equal_spread(weights, class_means(gram, owner, xp), xp).T


def _equal_spread(filters: Array, means: Array, xp: Any) -> Array:
    """Scale each row h = T⁻¹m to h'Th = 1.

    The criterion leaves the scale open. This one puts every person's output in units of the
    spread that other people and noise give it.
    """
    peaks = xp.vecdot(filters, means)[:, None]
    return filters / xp.sqrt(xp.where(peaks > NEGLIGIBLE, peaks, xp.inf))


def peak_normalised(outputs: Array, xp: Any) -> Array:
    """Divide each row by its largest output or, where that is not positive, its largest size."""
    peaks = xp.max(outputs, axis=1, keepdims=True)
    sizes = xp.max(xp.abs(outputs), axis=1, keepdims=True)
    return outputs / xp.where(peaks > NEGLIGIBLE * sizes, peaks, xp.where(sizes > 0, sizes, 1.0))
