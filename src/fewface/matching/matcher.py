"""Scores and thresholds for a set of enrolled people."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fewface.matching.cohort import Cohort
from fewface.matching.descriptors import VALUE_STEPS, Vectors
from fewface.matching.fusion import Fusion
from fewface.matching.templates import Sums, templates_by_owner
from fewface.runtime.batching import batches

# A probe's mean score against other people is taken from each of its scores, as if so many more
# people had scored 0. Scores are clipped for that, so that true matches do not count.
CENTRING_PEOPLE, CENTRING_LIMITS = 10, (-2, 2.5)
SCORES_AT_ONCE = 2**21


class Matcher:
    """It never changes, so threads may share it. Only the faces held decide its answers.

    Parameters
    ----------
    descriptors : ndarray of shape (n_faces, size)
    owner : ndarray of shape (n_faces,)
        Numbers each face's person from 0, and misses none: the columns of every score matrix.
    strangers : ndarray of shape (n_strangers, size), optional
    """

    def __init__(
        self,
        fusion: Fusion,
        descriptors: np.ndarray,
        owner: np.ndarray,
        strangers: np.ndarray | None = None,
    ) -> None:
        self.fusion, self.descriptors, self.owner = fusion, descriptors, owner
        self.counts = np.bincount(owner)
        self.templates = templates_by_owner(descriptors, owner, fusion.spread)
        self.strangers = descriptors[:0] if strangers is None else strangers
        self.correction = Cohort(descriptors, owner, self.strangers).correction(
            self.templates, _centre
        )

    @cached_property
    def sums(self) -> Sums:
        """As large as the templates, and needed only to hold faces out."""
        return Sums.by_owner(self.descriptors, self.owner)

    def scores(self, probes: np.ndarray) -> np.ndarray:
        """(n_probes, n_people); for an impostor, about 0 give or take 1."""
        scores = np.empty((len(probes), len(self.counts)), np.float32)
        for rows in self._batches(np.arange(len(probes))):
            scores[rows] = self._finished(self._compare(Vectors.of(probes[rows])))
        return scores

    def threshold(self, rate: float) -> float:
        return self.fusion.threshold(rate, len(self.counts))

    def held_out(self, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Enrolled faces, a batch at a time, and their scores had each not been enrolled.

        A person's only face scores -inf for them.
        """
        for few in self._batches(rows):
            faces, own = Vectors.of(self.descriptors[few]), self.owner[few]
            rest = self.sums.take(own).less(Sums.each(faces)).templates(self.fusion.spread)
            scores, places = self._compare(faces), (np.arange(len(few)), own)
            gains = self.correction.take(own).gains(faces.bias, rest.bias.clip(0))
            alone = self.counts[own] == 1
            scores[places] = np.vecdot(faces.values, rest.values) * gains * ~alone / VALUE_STEPS**2
            scores = self._finished(scores)
            scores[alone, own[alone]] = -np.inf
            yield few, scores

    def _batches(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        return batches(rows, min(max(SCORES_AT_ONCE // len(self.counts), 1), 2048))

    def _compare(self, probes: Vectors) -> np.ndarray:
        return self.correction.compare(probes, self.templates)

    def _finished(self, scores: np.ndarray) -> np.ndarray:
        _centre(scores)
        scores /= self.correction.scale
        return scores


def _centre(scores: np.ndarray) -> None:
    others = scores.clip(*CENTRING_LIMITS)
    others -= others.sum(axis=1, keepdims=True)
    others /= scores.shape[1] - 1 + CENTRING_PEOPLE
    scores += others
