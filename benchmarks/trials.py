"""Scoring one drawn gallery, as `Gallery.identify` does and as the peer does."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.face_sets import PEER, WITH, Draw, FaceSet
from benchmarks.peers import nearest_scores
from fewface.matching.fusion import DEFAULT_RATE, Fusion
from fewface.matching.matcher import Matcher
from fewface.recognition.recogniser import fusion_of, model_id


class Trial(NamedTuple):
    """Known faces' scores, -inf unless they rank first; strangers' best; and the threshold."""

    own: np.ndarray
    strangers: np.ndarray
    threshold: float

    @property
    def named(self) -> float:
        return 100 * np.mean(self.own > self.threshold)

    @property
    def accepted(self) -> float:
        return 100 * np.mean(self.strangers > self.threshold)

    def missed(self, rate: float = DEFAULT_RATE) -> float:
        """At the threshold that lets in this rate, in hindsight."""
        return 100 * np.mean(self.own <= np.quantile(self.strangers, 1 - rate, method="higher"))

    @property
    def in_hindsight(self) -> float:
        return 100 - self.missed()


def fusion_for(system: str) -> Fusion:
    return fusion_of(model_id(system == WITH))


def matcher_for(system: str, enrolled: FaceSet) -> Matcher:
    owner = np.unique(enrolled.people, return_inverse=True)[1]
    return Matcher(fusion_for(system), enrolled.enrolled[system], owner)


def judged(drawn: Draw, scores: np.ndarray, threshold: float) -> Trial:
    """`scores` are of the known faces, then of the strangers."""
    count, names = len(drawn.known.people), np.unique(drawn.enrolled.people)
    is_first = names[scores[:count].argmax(axis=1)] == drawn.known.people
    best = scores.max(axis=1)
    return Trial(np.where(is_first, best[:count], -np.inf), best[count:], threshold)


def trial(system: str, drawn: Draw) -> Trial:
    """A face that is not found is missed. A stranger's is left out, since it flatters the rate."""
    strangers = drawn.strangers.probes[system]
    probes = np.concatenate([drawn.known.probes[system], strangers[strangers.any(axis=1)]])
    if system == PEER:
        order = np.argsort(drawn.enrolled.people, kind="stable")
        owner = np.unique(drawn.enrolled.people[order], return_inverse=True)[1]
        return judged(
            drawn, nearest_scores(probes, drawn.enrolled.enrolled[PEER][order], owner), np.nan
        )
    matcher = matcher_for(system, drawn.enrolled)
    return judged(drawn, matcher.scores(probes), matcher.threshold(DEFAULT_RATE))


def mean(trials: Iterable[Trial], measure: str) -> float:
    return float(np.mean([getattr(own, measure) for own in trials]))


def table(title: str, headings: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for number, cells in enumerate([headings, ["---"] * len(headings)]):
        print("| " + " | ".join(map(str, cells)) + " |", flush=bool(number))
    for cells in rows:
        shown = (f"{own:.1f}" if isinstance(own, float) else str(own) for own in cells)
        print("| " + " | ".join(shown) + " |", flush=True)
