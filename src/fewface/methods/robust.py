"""Classifiers whose loss tolerates occlusion."""

from collections.abc import Iterator
from math import isqrt

import numpy as np
from scipy.special import expit

from fewface.features.geometry import Shape, resolve_shape
from fewface.methods.representation import TINY, Penalty, Representation, residual_scores, spread
from fewface.runtime.checks import require_count, require_share
from fewface.solvers.classes import first_rows
from fewface.solvers.nuclear import nuclear_filters, nuclear_norms, nuclear_regression
from fewface.solvers.ridge import ridge_basis, ridge_filters, weighted_fit

STEEPNESS = 8
PIXEL_INLIERS = 0.8


class RRC(Representation):
    """Regularised robust coding (Yang et al. 2013), with the ridge penalty.

    Parameters
    ----------
    alpha : float, optional
        The ridge, for photos and probes of length 1. By default it follows the photos.
    inliers : float in (0, 1], optional
        The share of a probe's features that keep a weight of a half or more. By default 0.8, or
        the photos' spread if that is more: centred features' largest values are no occlusion, but
        what tells people apart. `inliers_` is the share in use.
    n_rounds : int
        How often the weights are estimated.
    """

    _penalty = Penalty(2e-4, share=0.03)

    def __init__(
        self, alpha: float | None = None, *, inliers: float | None = None, n_rounds: int = 3
    ) -> None:
        super().__init__(alpha)
        self.inliers = inliers
        self.n_rounds = n_rounds

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        self.inliers_ = max(PIXEL_INLIERS, spread(photos)) if self.inliers is None else self.inliers
        require_share(inliers=self.inliers_)
        require_count(n_rounds=self.n_rounds)
        self.atoms_ = photos
        self.filters_ = ridge_filters(photos, self.alpha_)
        self.basis_ = ridge_basis(photos, self.alpha_)

    def _weights(self, errors: np.ndarray) -> np.ndarray:
        squares = errors**2
        knee = np.quantile(squares, self.inliers_, axis=1, keepdims=True, method="lower")
        return expit(STEEPNESS * (1 - squares / np.maximum(knee, TINY)))

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        fit = self.atoms_.mean(axis=0)
        coordinates = np.zeros((len(probes), len(self.basis_)))
        for _ in range(self.n_rounds):
            weights = self._weights(probes - fit)
            coordinates = weighted_fit(self.basis_, probes, weights, coordinates)
            fit = coordinates @ self.basis_
        # The weighted code is the plain code of the probe with its outliers filled from the fit.
        codes = (fit + weights * (probes - fit)) @ self.filters_.T
        errors = (probes - part for part in _parts_of_fit(codes, self.atoms_, self.owner_))
        squares = np.column_stack([np.vecdot(error, weights * error) for error in errors])
        energies = np.maximum(np.vecdot(probes, weights * probes), TINY)
        return residual_scores(np.sqrt(squares / energies[:, None]), probes)


class NMR(Representation):
    """Nuclear-norm matrix regression (Yang et al. 2017): an occlusion is an error of low rank.

    Parameters
    ----------
    image_shape : (height, width), optional
        By default a square where the number of features is one. Other feature vectors count as
        an image of one row, whose nuclear norm is its length.
    alpha : float, optional
        The ridge, for photos and probes of length 1.
    """

    _penalty = Penalty(0.05)

    def __init__(self, image_shape: Shape | None = None, *, alpha: float | None = None) -> None:
        super().__init__(alpha)
        self.image_shape = image_shape

    def _shape(self) -> Shape:
        n_features = self.n_features_in_
        if self.image_shape is None and isqrt(n_features) ** 2 != n_features:
            return 1, n_features
        return resolve_shape(self.image_shape, n_features)

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        self.atoms_ = photos
        self.filters_ = nuclear_filters(photos, self._shape(), self.alpha_)

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        shape = self._shape()
        codes = nuclear_regression(self.atoms_, self.filters_, probes, shape)
        fit = codes @ self.atoms_
        parts = _parts_of_fit(codes, self.atoms_, self.owner_)
        norms = np.column_stack([nuclear_norms(fit - part, shape) for part in parts])
        whole = np.maximum(nuclear_norms(fit, shape), TINY)
        return residual_scores(norms / whole[:, None], fit)


def _parts_of_fit(codes: np.ndarray, atoms: np.ndarray, owner: np.ndarray) -> Iterator[np.ndarray]:
    """Each person's share of codes @ atoms, in turn."""
    for rows in np.split(np.arange(len(owner)), first_rows(owner)[1:]):
        yield codes[:, rows] @ atoms[rows]
