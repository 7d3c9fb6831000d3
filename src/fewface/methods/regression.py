"""Classifiers that measure how far a probe is from the span of some photos.

A squared distance here is min |probe - c @ photos|^2 + alpha |c|^2. As `alpha` shrinks it becomes
the plain distance to the span, yet it still ranks people where the span is the whole space.
"""

import numpy as np

from fewface.methods.representation import (
    TINY,
    Penalty,
    Representation,
    residual_scores,
    sum_by_person,
)
from fewface.solvers.classes import rows_by_size
from fewface.solvers.inverses import inverse_roots
from fewface.solvers.ridge import ridge_basis, ridge_filters


class SpanClassifier(Representation):
    """`alpha` is the ridge in each distance, for photos and probes of length 1."""

    def _own_bases(self, photos: np.ndarray) -> np.ndarray:
        """Rows on which a probe's energy is what its owner's photos explain."""
        bases = np.empty_like(photos)
        for rows in rows_by_size(self.owner_):
            own = photos[rows]
            gram = own @ own.mT + self.alpha_ * np.eye(rows.shape[1])
            bases[rows] = inverse_roots(gram, self.alpha_) @ own
        return bases

    def _unique_bases(self, photos: np.ndarray) -> np.ndarray:
        """Rows on which a probe's energy is what only its owner's photos explain.

        With H = (photos @ photos.T + alpha I)^-1, leaving out person l raises the squared
        distance by c_l @ inv(H_ll) @ c_l, so one factorisation serves everyone.
        """
        bases = ridge_filters(photos, self.alpha_)
        for rows in rows_by_size(self.owner_):
            blocks = (np.eye(rows.shape[1]) - bases[rows] @ photos[rows].mT) / self.alpha_
            bases[rows] = inverse_roots(blocks, 1 / (len(photos) + self.alpha_)) @ bases[rows]
        return bases

    def _energies(self, probes: np.ndarray, bases: np.ndarray) -> np.ndarray:
        return sum_by_person((probes @ bases.T) ** 2, self.owner_)


class LRC(SpanClassifier):
    """Linear regression classification (Naseem et al. 2010): the nearest person's span wins.

    Nearest feature subspace (NFS; Chien and Wu 2002) is the same rule.
    """

    _penalty = Penalty(1e-4)

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        self.own_bases_ = self._own_bases(photos)

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        squares = 1 - self._energies(probes, self.own_bases_)
        return residual_scores(np.sqrt(np.maximum(squares, 0)), probes)


class RLRC1(SpanClassifier):
    """Mi et al. 2012: the person wins without whom the probe is farthest from the rest's span.

    The score leaves out the part of that distance that nobody's photos explain. People rank the
    same, and a stranger does not score high merely for being far from everyone.
    """

    _penalty = Penalty(1e-4, share=0.2)

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        self.unique_bases_ = self._unique_bases(photos)

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        return np.sqrt(self._energies(probes, self.unique_bases_))


class RLRC2(SpanClassifier):
    """Mi et al. 2012: distance to everyone else's span, over distance to the person's own."""

    _penalty = Penalty(1e-4, share=0.003)

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        self.own_bases_ = self._own_bases(photos)
        self.unique_bases_ = self._unique_bases(photos)
        self.basis_ = ridge_basis(photos, self.alpha_)

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        energy = np.vecdot(probes, probes)[:, None]
        explained = ((probes @ self.basis_.T) ** 2).sum(axis=1, keepdims=True)
        to_others = energy - explained + self._energies(probes, self.unique_bases_)
        to_own = energy - self._energies(probes, self.own_bases_)
        return np.sqrt(np.maximum(to_others, 0) / np.maximum(to_own, TINY))
