"""Classifiers that code a probe over everyone's photos by ridge regression."""

import numpy as np

from fewface.methods.representation import (
    TINY,
    Penalty,
    Representation,
    class_residuals,
    residual_scores,
    sum_by_person,
)
from fewface.runtime.checks import require_positive
from fewface.solvers.classes import rows_by_size
from fewface.solvers.inverses import inverse_roots
from fewface.solvers.ridge import ridge_filters


class CRC(Representation):
    """Collaborative representation (Zhang et al. 2011).

    A person's score is the length of their part of the code, over the residual that it leaves.
    `alpha` is the ridge, for photos and probes of length 1. By default it follows the photos.
    """

    _penalty = Penalty(1e-3, share=0.2)

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        self.atoms_ = photos
        self.filters_ = ridge_filters(photos, self.alpha_)

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        codes = probes @ self.filters_.T
        residuals = class_residuals(probes, codes, self.atoms_, self.owner_)
        return np.sqrt(sum_by_person(codes**2, self.owner_)) / np.maximum(residuals, TINY)


class ProCRC(Representation):
    """Probabilistic collaborative representation (Cai et al. 2016).

    The person wins whose part of the fit is nearest the whole fit.

    Parameters
    ----------
    alpha : float, optional
        The ridge, for photos and probes of length 1.
    gamma : float
        The penalty on the mean, over people, of that squared distance.
    """

    _penalty = Penalty(1e-3)

    def __init__(self, alpha: float | None = None, *, gamma: float = 0.1) -> None:
        super().__init__(alpha)
        self.gamma = gamma

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        require_positive(gamma=self.gamma)
        n_people = len(self.classes_)
        weight = self.gamma / n_people if n_people > 1 else 0.0
        shared = 1 + weight * (n_people - 2)
        # The system is shared * Gram + one block a person. Whitened by the blocks, it is a plain
        # ridge, whose cost is linear in the photos once they outnumber the features.
        whitened, roots = np.empty_like(photos), []
        for rows in rows_by_size(owner):
            own = photos[rows]
            blocks = weight * own @ own.mT + self.alpha_ * np.eye(rows.shape[1])
            roots.append(inverse_roots(blocks, self.alpha_))
            whitened[rows] = roots[-1] @ own
        self.atoms_ = photos
        self.filters_ = ridge_filters(whitened, 1 / shared) / shared
        for rows, root in zip(rows_by_size(owner), roots, strict=True):
            self.filters_[rows] = root @ self.filters_[rows]

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        codes = probes @ self.filters_.T
        residuals = class_residuals(codes @ self.atoms_, codes, self.atoms_, self.owner_)
        return residual_scores(residuals, probes)
