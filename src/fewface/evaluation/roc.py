"""Every measure of verification, from one score a pair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.metrics import roc_curve

from fewface.errors import InputError
from fewface.evaluation.metrics import threshold_at


@dataclass(frozen=True, eq=False)
class PairScores:
    """A pair is accepted if its score is above the threshold.

    Attributes
    ----------
    scores, same, folds : ndarray of shape (n_pairs,)
    """

    scores: np.ndarray
    same: np.ndarray
    folds: np.ndarray

    def __post_init__(self) -> None:
        if self.scores.shape != self.same.shape or not np.isfinite(self.scores).all():
            raise InputError(f"Expected a finite score for each of {len(self.same):,} pairs.")

    @cached_property
    def accepted(self) -> np.ndarray:
        """Each pair's verdict, at the threshold that is most accurate on the other folds."""
        accepted = np.empty(len(self.same), dtype=bool)
        for own in self._folds():
            accepted[own] = self.scores[own] > best_threshold(self.scores[~own], self.same[~own])
        return accepted

    @property
    def accuracies(self) -> np.ndarray:
        """One a fold."""
        return np.array([np.mean(self.accepted[own] == self.same[own]) for own in self._folds()])

    @cached_property
    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """The false-accept and true-accept rates at the curve's corners, over all pairs."""
        return roc_curve(self.same, self.scores)[:2]

    @property
    def auc(self) -> float:
        return float(np.trapezoid(*self.roc[::-1]))

    @property
    def equal_error_rate(self) -> float:
        false_accepts, true_accepts = self.roc
        return float(np.interp(1, false_accepts + true_accepts, false_accepts))

    def true_accept_rate(self, false_accept: float) -> float | None:
        """At the lowest threshold within `false_accept`; None if too few pairs differ to tell."""
        impostors = self.scores[~self.same]
        if round(false_accept * len(impostors), 6) < 1:
            return None
        return float(np.mean(self.scores[self.same] > threshold_at(impostors, false_accept)))

    def _folds(self) -> list[np.ndarray]:
        return [self.folds == fold for fold in np.unique(self.folds)]


def best_threshold(scores: np.ndarray, same: np.ndarray) -> float:
    """Midway between two scores, where most pairs are right; of several such, the middle one."""
    levels, level = np.unique(scores, return_inverse=True)
    gained = np.cumsum([0, *np.bincount(level, np.where(same, -1, 1))])
    best = np.flatnonzero(gained == gained.max())
    cuts = np.concatenate([[-np.inf], (levels[:-1] + levels[1:]) / 2, [np.inf]])
    return float(cuts[best[len(best) // 2]])
