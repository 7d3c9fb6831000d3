"""Every measure of identification, from one probes x identities score matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from fewface.errors import InputError

STRANGER = 0


@dataclass(frozen=True, eq=False)
class Matches:
    """What the measures need of a score matrix, in a few numbers a probe.

    Attributes
    ----------
    rank : ndarray of shape (n_probes,)
        Place of the probe's own person, from 1; ties and NaN count against the probe.
        0 marks a stranger.
    top_score : ndarray of shape (n_probes,)
    rival : ndarray of shape (n_probes,)
        The best-scoring person other than the probe's own, where there is one.
    """

    rank: np.ndarray
    top_score: np.ndarray
    rival: np.ndarray

    @classmethod
    def from_scores(cls, scores: ArrayLike, identities: ArrayLike, names: ArrayLike) -> "Matches":
        """Judge `scores`, whose columns are `identities`, for probes that truly are `names`."""
        scores, identities = np.asarray(scores, dtype=float), np.asarray(identities)
        # Numbered first: comparing every name with every other would cost more than scoring.
        numbers = np.unique(np.concatenate([identities, names]), return_inverse=True)[1]
        own = numbers[len(identities) :, None] == numbers[: len(identities)]
        if scores.shape != own.shape:
            raise InputError(
                f"Expected a score for each probe and person, {own.shape}; found {scores.shape}."
            )
        scores = np.where(np.isnan(scores), -np.inf, scores)
        own_score = np.where(own, scores, -np.inf).max(axis=1, keepdims=True)
        rank = np.where(own.any(axis=1), (scores >= own_score).sum(axis=1), STRANGER)
        rival = np.where(own, -np.inf, np.nan_to_num(scores)).argmax(axis=1)
        return cls(rank, scores.max(axis=1), identities[rival])

    @classmethod
    def join(cls, parts: Sequence["Matches"]) -> "Matches":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def accuracy(self) -> float:
        """Rank-1: the share of enrolled people's probes whose own person scores highest."""
        return float(self.cmc(1)[0])

    @property
    def n_strangers(self) -> int:
        return int((self.rank == STRANGER).sum())

    def cmc(self, max_rank: int) -> np.ndarray:
        """The share of enrolled people's probes at each rank from 1 to `max_rank`, or better."""
        ranks = self._enrolled_ranks()
        return np.bincount(ranks, minlength=max_rank + 1)[1 : max_rank + 1].cumsum() / len(ranks)

    def miss_rate(self, false_accept: float) -> float:
        """The share of enrolled people's probes not named rightly (FNIR).

        The threshold is the lowest that accepts at most `false_accept` of the strangers (FPIR).
        """
        found = (self.rank == 1) & self.accepted(false_accept)
        return float(1 - found.sum() / len(self._enrolled_ranks()))

    def accepted(self, false_accept: float) -> np.ndarray:
        """Which probes are given a name, right or wrong, at the threshold of `miss_rate`."""
        if not self.n_strangers or not 0 <= false_accept <= 1:
            raise InputError("A miss rate needs strangers' probes and a rate from 0 to 1.")
        return self.top_score > threshold_at(self.top_score[self.rank == STRANGER], false_accept)

    def _enrolled_ranks(self) -> np.ndarray:
        if self.n_strangers == len(self.rank):
            raise InputError("No probe shows an enrolled person.")
        return self.rank[self.rank != STRANGER]


def threshold_at(impostors: np.ndarray, false_accept: float) -> float:
    """The lowest threshold that at most `false_accept` of the impostors' scores are above."""
    # Rounded first: 0.29 * 100 falls just short of 29.
    allowed = int(round(false_accept * len(impostors), 6))
    return float(np.sort(impostors)[-1 - allowed]) if allowed < len(impostors) else -np.inf
