"""What the methods that rebuild a probe from enrolled photos share."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.utils import Tags

from fewface.methods.base import Identifier
from fewface.runtime.checks import require_positive
from fewface.runtime.memory import require_memory
from fewface.solvers.classes import first_rows, rows_by_size

TINY = 1e-12
WORKING_COPIES = 6


class Penalty(NamedTuple):
    """A method's default `alpha`: `least`, which suits pixels, or up to `share` of the `spread`.

    Centred photos, and photos as many as their features, are linearly dependent or nearly so, and
    under a small penalty they rebuild a probe from huge coefficients that cancel. So the share is
    phased in as either the spread or the photos a feature go from a half to 1.
    """

    least: float
    share: float = 0.0

    def for_photos(self, photos: np.ndarray) -> float:
        variance = spread(photos)
        dependence = max(variance, len(photos) / photos.shape[1])
        return max(self.least, self.share * variance * min(2 * dependence - 1, 1))


class Representation(Identifier):
    """Sees photos and probes at unit length, and photos in the order of their owners.

    `alpha_` is the penalty in use: `alpha`, or if that is None the method's `Penalty`.
    """

    _penalty: ClassVar[Penalty]

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    @abstractmethod
    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None: ...

    @abstractmethod
    def _compare(self, probes: np.ndarray) -> np.ndarray:
        """Scores, (n_probes, n_identities); higher is more alike."""

    def _fit(self, X: np.ndarray, owner: np.ndarray) -> None:
        # Working copies of the photos, and of each person's own Gram matrix.
        n_values = WORKING_COPIES * (X.size + int(np.sum(np.bincount(owner) ** 2)))
        require_memory(8 * n_values, f"{type(self).__name__} on {len(X):,} photos")
        order = np.argsort(owner, kind="stable")
        self.owner_ = owner[order]
        photos = unit_rows(X[order])
        self.alpha_ = self._penalty.for_photos(photos) if self.alpha is None else self.alpha
        require_positive(alpha=self.alpha_)
        self._learn(photos, self.owner_)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._compare(unit_rows(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's bar is set on points in a plane, which any two photos rebuild exactly.
        tags.classifier_tags.poor_score = True
        return tags


def unit_rows(X: np.ndarray) -> np.ndarray:
    """A float64 copy with rows of length 1, whatever their scale; a zero row stays zero."""
    rows = X.astype(np.float64, order="C")
    peaks = np.maximum(rows.max(axis=-1, keepdims=True), -rows.min(axis=-1, keepdims=True))
    rows /= np.where(peaks > 0, peaks, 1)
    rows /= np.sqrt(np.maximum(np.vecdot(rows, rows), 1))[..., None]
    return rows


def spread(photos: np.ndarray) -> float:
    """The variance of rows of length 1 about their mean: about 0.1 for pixels, 1 once centred."""
    return min(float(photos.var(axis=0).sum()), 1.0)


def sum_by_person(values: np.ndarray, owner: np.ndarray, axis: int = 1) -> np.ndarray:
    """Add up each person's entries along `axis`; `owner` ascends and misses nobody."""
    return np.add.reduceat(values, first_rows(owner), axis=axis)


def class_residuals(
    targets: np.ndarray, codes: np.ndarray, atoms: np.ndarray, owner: np.ndarray
) -> np.ndarray:
    """|target - each person's share of codes @ atoms|, (n_probes, n_identities)."""
    terms = -2 * targets @ atoms.T
    for rows in rows_by_size(owner):
        own = atoms[rows]
        terms[:, rows] += (codes[:, rows].swapaxes(0, 1) @ (own @ own.mT)).swapaxes(0, 1)
    squares = np.vecdot(targets, targets)[:, None] + sum_by_person(codes * terms, owner)
    return np.sqrt(np.maximum(squares, 0))


def residual_scores(residuals: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """Negate residuals. A black probe leaves none, yet matches nobody: it counts as unexplained."""
    return np.where(probes.any(axis=1, keepdims=True), -residuals, -1.0)
