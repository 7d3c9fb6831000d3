"""Methods that work in the feature space of a kernel."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fewface.methods.correlation import FilterBank
from fewface.methods.filter_design import (
    divide_spectra,
    kernel_origin_filters,
    noise_power,
    tradeoff_power,
)
from fewface.methods.neighbours import unit_rows
from fewface.methods.projectors import Projector
from fewface.runtime.checks import require_choice, require_count, require_positive
from fewface.runtime.devices import Array, to_numpy
from fewface.runtime.memory import require_memory
from fewface.solvers.discriminant import between_directions, within_scatter
from fewface.solvers.inverses import triangular_whitener
from fewface.solvers.principal import NEGLIGIBLE, Principal, leading_eigenpairs
from fewface.solvers.products import gram_matrix

KERNELS = ("rbf", "polynomial")
# Few photos give a singular within-person scatter, so whitening adds these shares of the total
# scatter and of its mean variance.
TOTAL_SHARE = 0.05
FLOOR_SHARE = 0.04


def within_whitener(coordinates: Array, owner: np.ndarray, xp: Any) -> Array:
    """The matrix that shrinks the directions in which a person's own photos differ."""
    rank = coordinates.shape[1]
    diagonal = TOTAL_SHARE * xp.mean(coordinates**2, axis=0) + FLOOR_SHARE / rank
    scatter = within_scatter(coordinates, owner, xp)
    scatter += xp.eye(rank, dtype=xp.float64) * diagonal
    return triangular_whitener(scatter, xp)


class KernelProjector(Projector):
    """A method supplies `_weights` on the kernel's values against the training photos.

    The kernel compares principal components at unit length.
    """

    kernel: str
    delta: float
    degree: int
    whiten: bool

    @abstractmethod
    def _weights(self, gram: Array, spread: float, owner: np.ndarray, xp: Any) -> Array:
        """(n_photos, n_outputs); `spread` is the total variance in the kernel's feature space."""

    def _prefilter(self, photos: Array, xp: Any) -> Array | None:
        """The power spectrum to divide out before the kernel, if any."""
        return None

    def _learn(self, X: np.ndarray, owner: np.ndarray, xp: Any) -> Array:
        require_choice(KERNELS, kernel=self.kernel)
        require_positive(delta=self.delta)
        require_count(degree=self.degree)
        require_memory(96 * len(X) ** 2 + 8 * X.size, f"{type(self).__name__} on {len(X):,} photos")

        principal = Principal(X, xp)
        photos, basis = principal.coordinates, principal.basis
        if self.whiten:
            whitening = within_whitener(photos, owner, xp)
            photos, basis = photos @ whitening, basis @ whitening
        if (power := self._prefilter(photos, xp)) is not None:
            photos, basis = (
                divide_spectra(rows, xp.sqrt(power), photos.shape[1:], xp)
                for rows in (photos, basis)
            )
        references = unit_rows(photos, xp)
        gram = self._kernel(references, references, xp)
        spread = float(xp.linalg.trace(gram) / len(X) - xp.mean(gram))
        weights = self._weights(gram, spread if spread > NEGLIGIBLE else 1.0, owner, xp)
        self.mean_, self.span_, self.basis_, self.references_, self.weights_ = map(
            to_numpy, (principal.mean, principal.span, basis, references, weights)
        )
        return self._finish(gram @ weights, xp)

    def _kernel(self, rows: Array, references: Array, xp: Any) -> Array:
        cosines = gram_matrix(rows) if rows is references else rows @ references.T
        if self.kernel == "polynomial":
            return ((cosines + 1) / 2) ** self.degree
        cosines -= 1
        cosines *= 2 / self.delta**2
        return xp.exp(cosines)

    def _embed(self, X: np.ndarray, xp: Any) -> Array:
        span, basis, references, weights = map(
            xp.asarray, (self.span_, self.basis_, self.references_, self.weights_)
        )
        rows = unit_rows(self._centred(X, xp) @ span @ basis, xp)
        return self._finish(self._kernel(rows, references, xp) @ weights, xp)


class KUOOTF(FilterBank, KernelProjector):
    """Yan et al.'s kernel `UOOTF`, with noise that is white in the kernel's feature space.

    Parameters
    ----------
    ws, device
        As in `UOOTF`.
    kernel : {"rbf", "polynomial"}
        exp(-|a - b|² / delta²) or (a·b + 1)^degree, on vectors of unit length.
    whiten : bool
        First shrinks the directions in which a person's own photos differ. Without it, as in the
        paper, the kernel's distances measure little but the lighting.
    noise : float
        The noise's variance in each direction, as a share of the total in the feature space.
    noise_spectrum : array-like, or None for white noise
        As in `UOOTF`; it is divided out before the kernel.
    """

    def __init__(
        self,
        ws: float = 0.4,
        *,
        kernel: str = "rbf",
        delta: float = 3.0,
        degree: int = 2,
        whiten: bool = True,
        noise: float = 5e-3,
        noise_spectrum: ArrayLike | None = None,
        device: str = "cpu",
    ) -> None:
        self.ws = ws
        self.kernel = kernel
        self.delta = delta
        self.degree = degree
        self.whiten = whiten
        self.noise = noise
        self.noise_spectrum = noise_spectrum
        self.device = device

    def _prefilter(self, photos: Array, xp: Any) -> Array | None:
        if self.noise_spectrum is None:
            return None
        return noise_power(self.noise_spectrum, photos.shape[1], xp)

    def _weights(self, gram: Array, spread: float, owner: np.ndarray, xp: Any) -> Array:
        require_positive(noise=self.noise)
        return kernel_origin_filters(gram, owner, self.ws, self.noise * spread, xp)


class KOTF(FilterBank, KernelProjector):
    """Xie, Savvides and Kumar's kernel `OTF`; the parameters are those of `OTF` and `KUOOTF`."""

    def __init__(
        self,
        ws: float = 0.4,
        *,
        kernel: str = "rbf",
        delta: float = 4.0,
        degree: int = 2,
        whiten: bool = True,
        ridge: float = 1e-2,
        noise_spectrum: ArrayLike | None = None,
        device: str = "cpu",
    ) -> None:
        self.ws = ws
        self.kernel = kernel
        self.delta = delta
        self.degree = degree
        self.whiten = whiten
        self.ridge = ridge
        self.noise_spectrum = noise_spectrum
        self.device = device

    def _prefilter(self, photos: Array, xp: Any) -> Array:
        noise = noise_power(self.noise_spectrum, photos.shape[1], xp)
        return tradeoff_power(photos, self.ws, noise, xp)

    def _weights(self, gram: Array, spread: float, owner: np.ndarray, xp: Any) -> Array:
        require_positive(ridge=self.ridge)
        softened = gram + xp.eye(len(owner), dtype=xp.float64) * (self.ridge * spread * len(owner))
        targets = owner[:, None] == np.arange(len(self.classes_))
        return xp.linalg.solve(softened, xp.asarray(targets * 1.0))


def regularised_spectrum(values: np.ndarray, rank: int) -> np.ndarray:
    """Jiang's model: keep the reliable head of a falling spectrum and continue it as A/(k + B).

    Only the first `rank` of `values` are above zero; the others all get the model's next value.
    """
    if rank == 0:
        return np.ones_like(values)
    measured = values[:rank]
    reliable = np.count_nonzero(measured >= 2 * np.median(measured) - measured[-1]) or 1
    # A/(k + B) through the first and the last reliable value has a reciprocal that is linear in k.
    slope = (1 / values[reliable - 1] - 1 / values[0]) / max(reliable - 1, 1)
    position = np.arange(len(values))
    model = 1 / (1 / values[0] + slope * np.minimum(position, rank))
    return np.where(position < reliable, values, model)


class ERKDA(KernelProjector):
    """Zafeiriou et al.'s kernel discriminant analysis with a regularised within-class spectrum.

    `n_components` keeps the best directions, or with None all, at most the people less one.
    The other parameters are those of `KUOOTF`.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: str = "rbf",
        delta: float = 3.0,
        degree: int = 2,
        whiten: bool = True,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.delta = delta
        self.degree = degree
        self.whiten = whiten

    def _weights(self, gram: Array, spread: float, owner: np.ndarray, xp: Any) -> Array:
        if self.n_components is not None:
            require_count(n_components=self.n_components)
        energies, basis = leading_eigenpairs(gram)
        features = basis * np.sqrt(energies)
        values, vectors = np.linalg.eigh(within_scatter(features, owner))
        rank = int(np.count_nonzero(values > NEGLIGIBLE * max(spread, values[-1])))
        whitening = vectors[:, ::-1] / np.sqrt(regularised_spectrum(values[::-1], rank))
        middle = features.mean(axis=0)
        between = between_directions((features - middle) @ whitening, owner)
        directions = whitening @ between[:, : self.n_components]
        self.offset_ = middle @ directions
        return (basis / np.sqrt(energies)) @ directions

    def _finish(self, outputs: Array, xp: Any) -> Array:
        return outputs - self.offset_
