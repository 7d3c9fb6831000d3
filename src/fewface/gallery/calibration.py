"""How a gallery finds out where strangers score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

from fewface.gallery.fusion import FUSED_PRIOR, fuse
from fewface.gallery.matcher import Matcher, Scores, batches
from fewface.gallery.priors import prior_tail
from fewface.gallery.roster import Roster
from fewface.gallery.tables import Entry, Tables
from fewface.gallery.thresholds import Tail, estimate_tail

FOLDS = 10
# These two bound the cost of a change, whatever the gallery's size.
MOST_HELD_OUT = 200
MOST_STRANGERS = 2000
# Many photos of one person are not many strangers.
MOST_A_PERSON = 10


@dataclass(frozen=True)
class Calibration:
    """Strangers' tails in each recogniser and in the final score, from `strangers` photos."""

    parts: tuple[Tail, ...]
    tail: Tail
    strangers: int

    @classmethod
    def from_scores(cls, scores: Scores, priors: Sequence[Tail | None]) -> Self:
        parts = tuple(
            estimate_tail(matrix.max(axis=1), prior)
            for matrix, prior in zip(scores, priors, strict=True)
        )
        if len(parts) == 1:
            return cls(parts, parts[0], len(scores[0]))
        best = fuse(scores, parts).max(axis=1)
        return cls(parts, estimate_tail(best, FUSED_PRIOR), len(best))

    def final(self, scores: Scores) -> np.ndarray:
        """The one score matrix that ranks people and meets the threshold."""
        return scores[0] if len(scores) == 1 else fuse(scores, self.parts)

    def as_arrays(self) -> dict[str, np.ndarray]:
        return {"tails": np.array([self.tail, *self.parts]), "strangers": np.array(self.strangers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        tail, *parts = (Tail(*row) for row in arrays["tails"].tolist())
        return cls(tuple(parts), tail, int(arrays["strangers"]))


def calibrate(tables: Tables, roster: Roster, matcher: Matcher) -> Calibration:
    """Score held-out people and the user's strangers. Only the photos held decide the result."""
    people = len(roster.by_person)
    found = [[np.empty((0, people)) for _ in matcher.parts]]
    for fold in _held_out_folds(roster):
        entries = [entry for own in fold for entry in own]
        counted = np.concatenate([np.arange(len(own)) < MOST_A_PERSON for own in fold])
        scores = matcher.held_out_scores(*roster.load(tables, entries))
        found.append([matrix[counted] for matrix in scores])
    strangers = sorted(roster.strangers, key=lambda entry: entry.digest)[:MOST_STRANGERS]
    for batch in batches(strangers):
        found.append(matcher.scores(roster.samples(tables, batch)))
    return Calibration.from_scores(
        [np.concatenate(matrices) for matrices in zip(*found, strict=True)],
        [prior_tail(method, people, len(roster.enrolled)) for method in matcher.parts],
    )


def _held_out_folds(roster: Roster) -> Iterator[Sequence[list[Entry]]]:
    """Whole people, a tenth of them at most in a fold, so that the rest is like the gallery."""
    people = roster.shuffled_people()
    if len(people) < 2:
        return
    photos_before = np.cumsum([0, *(min(len(own), MOST_A_PERSON) for own in people[:-1])])
    chosen = people[: max(int(np.searchsorted(photos_before, MOST_HELD_OUT)), FOLDS)]
    yield from batches(chosen, ceil(len(people) / FOLDS))
