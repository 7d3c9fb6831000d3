"""Class-dependence feature analysis: a correlation filter a person, then nearest neighbour."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fewface.features.geometry import Shape, resolve_shape
from fewface.methods.filter_design import (
    against_spectrum,
    constrained_filters,
    divide_spectra,
    noise_power,
    origin_filters,
    peak_normalised,
    tradeoff_power,
)
from fewface.methods.projectors import LinearProjector, Projector
from fewface.runtime.checks import require_positive
from fewface.runtime.devices import Array
from fewface.runtime.memory import require_memory
from fewface.solvers.classes import class_means
from fewface.solvers.principal import centre


class FilterBank(Projector):
    """`transform` gives each trained person's origin output, over the largest of them."""

    def _finish(self, outputs: Array, xp: Any) -> Array:
        # A filter with nobody to tell its person from gives only rounding.
        return peak_normalised(outputs, xp) if outputs.shape[1] > 1 else xp.ones_like(outputs)


class UOOTF(FilterBank, LinearProjector):
    """Yan et al.'s unconstrained optimal origin trade-off filter.

    Each filter maximises its person's mean output against the other people's outputs and noise.

    Parameters
    ----------
    ws : float from 0 to 1
        The weight of the other people's outputs; that of the noise is sqrt(1 - ws²).
    noise : float
        The noise's variance in each direction, as a share of the photos' total variance.
    noise_spectrum : array-like, or None for white noise
        Relative power at evenly spaced frequencies, from zero to the Nyquist frequency.
    device : {"cpu", "cuda"}
    """

    _constrained: ClassVar[bool] = False

    def __init__(
        self,
        ws: float = 0.4,
        *,
        noise: float = 2e-4,
        noise_spectrum: ArrayLike | None = None,
        device: str = "cpu",
    ) -> None:
        self.ws = ws
        self.noise = noise
        self.noise_spectrum = noise_spectrum
        self.device = device

    def _directions(self, coordinates: Array, owner: np.ndarray, xp: Any) -> Array:
        require_positive(noise=self.noise)
        rank = coordinates.shape[1]
        design = partial(
            origin_filters,
            owner=owner,
            ws=self.ws,
            noise=self.noise,
            xp=xp,
            constrained=self._constrained,
        )
        if self.noise_spectrum is None:
            return design(coordinates)
        power = noise_power(self.noise_spectrum, rank, xp)
        return against_spectrum(design, coordinates, power, (rank,), xp)


class OEOTF(UOOTF):
    """Yan and Zhang's filter: `UOOTF`, with each of the person's own outputs fixed at 1."""

    _constrained = True


class UOTF(FilterBank, LinearProjector):
    """The unconstrained trade-off filter: the person's mean over the mean spectrum and noise.

    `ws`, `noise_spectrum` and `device` are as in `UOOTF`.
    """

    def __init__(
        self, ws: float = 0.3, *, noise_spectrum: ArrayLike | None = None, device: str = "cpu"
    ) -> None:
        self.ws = ws
        self.noise_spectrum = noise_spectrum
        self.device = device

    def _directions(self, coordinates: Array, owner: np.ndarray, xp: Any) -> Array:
        rank = coordinates.shape[1]
        power = tradeoff_power(coordinates, self.ws, noise_power(self.noise_spectrum, rank, xp), xp)
        return divide_spectra(class_means(coordinates, owner, xp), power, (rank,), xp).T


def _tradeoff_filters(
    rows: Array,
    owner: np.ndarray,
    ws: float,
    noise: Array | float,
    ridge: float,
    shape: tuple[int, ...],
    xp: Any,
) -> Array:
    require_positive(ridge=ridge)
    power = tradeoff_power(xp.reshape(rows, (-1, *shape)), ws, noise, xp)
    design = partial(constrained_filters, owner=owner, ridge=ridge, xp=xp)
    return against_spectrum(design, rows, power, shape, xp)


class OTF(FilterBank, LinearProjector):
    """The optimal trade-off filter: least correlation energy and noise, given fixed outputs.

    `ws`, `noise_spectrum` and `device` are as in `UOOTF`. Principal components are uncorrelated,
    which makes their mean spectrum flat: `ws` matters only beside a `noise_spectrum`.

    Parameters
    ----------
    ridge : float
        Softens the constraints, as a share of the photos' total variance.
    """

    def __init__(
        self,
        ws: float = 0.4,
        *,
        ridge: float = 4e-4,
        noise_spectrum: ArrayLike | None = None,
        device: str = "cpu",
    ) -> None:
        self.ws = ws
        self.ridge = ridge
        self.noise_spectrum = noise_spectrum
        self.device = device

    def _directions(self, coordinates: Array, owner: np.ndarray, xp: Any) -> Array:
        rank = coordinates.shape[1]
        noise = noise_power(self.noise_spectrum, rank, xp)
        return _tradeoff_filters(coordinates, owner, self.ws, noise, self.ridge, (rank,), xp)


class MACE(OTF):
    """The minimum average correlation energy filter: `OTF` at ws = 1."""

    ws = 1.0
    noise_spectrum = None

    def __init__(self, *, ridge: float = 4e-4, device: str = "cpu") -> None:
        self.ridge = ridge
        self.device = device


class MVSDF(OTF):
    """The minimum variance synthetic discriminant function: `OTF` at ws = 0."""

    ws = 0.0

    def __init__(
        self, *, ridge: float = 4e-4, noise_spectrum: ArrayLike | None = None, device: str = "cpu"
    ) -> None:
        self.ridge = ridge
        self.noise_spectrum = noise_spectrum
        self.device = device


class CFA2D(OTF):
    """Kumar, Savvides and Xie's analysis: `OTF` on the images' own 2-D spectra, with no PCA.

    `image_shape` is (height, width), or None for a square. A face's spectrum is so uneven that a
    larger `ws` leaves the filters little but fine detail.
    """

    def __init__(
        self,
        image_shape: Shape | None = None,
        *,
        ws: float = 0.003,
        ridge: float = 4e-4,
        device: str = "cpu",
    ) -> None:
        self.image_shape = image_shape
        self.ws = ws
        self.ridge = ridge
        self.device = device

    def _linear_map(self, X: np.ndarray, owner: np.ndarray, xp: Any) -> tuple[Array, Array, Array]:
        shape = resolve_shape(self.image_shape, X.shape[1])
        require_memory(48 * X.size, f"CFA2D on {len(X):,} photos")
        mean, peak, rows = centre(X, xp)
        filters = _tradeoff_filters(rows, owner, self.ws, 1.0, self.ridge, shape, xp)
        return mean, filters / peak, rows @ filters
