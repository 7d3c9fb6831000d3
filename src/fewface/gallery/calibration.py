"""How a gallery finds out where strangers score. docs/strangers.md describes the method."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, nan
from typing import NamedTuple, Self

import numpy as np

from fewface.gallery.fusion import FUSED_TAIL, fuse
from fewface.gallery.matcher import Matcher, Samples, Scores, batches
from fewface.gallery.priors import Traits, likeness_and_spread, looks, prior_tail
from fewface.gallery.roster import Roster
from fewface.gallery.tables import Tables
from fewface.gallery.thresholds import Tail, estimate_tail, without_doubles

FOLDS = 5
# These two bound the cost of a change, whatever the gallery's size.
MOST_HELD_OUT = 200
MOST_STRANGERS = 2000
# Many photos of one person are not many strangers.
MOST_A_PERSON = 10
# With more people than this, their scores say all that the look of their photos would.
MOST_FOR_LOOKS = 4
FEWEST_FOR_SPREAD = 30


@dataclass(frozen=True)
class Calibration:
    """Strangers' tails in each recogniser, from `strangers` photos."""

    parts: tuple[Tail, ...]
    strangers: int

    @property
    def tail(self) -> Tail:
        """Of the final score."""
        return self.parts[0] if len(self.parts) == 1 else FUSED_TAIL

    def final(self, scores: Scores) -> np.ndarray:
        """The one score matrix that ranks people and meets the threshold."""
        return scores[0] if len(scores) == 1 else fuse(scores, self.parts)

    def as_arrays(self) -> dict[str, np.ndarray]:
        return {"tails": np.array(self.parts), "strangers": np.array(self.strangers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(tuple(Tail(*row) for row in arrays["tails"].tolist()), int(arrays["strangers"]))


class Survey(NamedTuple):
    """What one recogniser sees of a gallery; `best` holds each held-out person's best scores."""

    traits: Traits
    best: list[np.ndarray]


def calibrate(tables: Tables, roster: Roster, matcher: Matcher) -> Calibration:
    """Score held-out people and the user's strangers. Only the photos held decide the result."""
    people = roster.shuffled_people()
    few = people if len(people) <= MOST_FOR_LOOKS else []
    faces, _ = roster.faces(tables, [entry for own in few for entry in own[:MOST_A_PERSON]])
    counts = {own[0].person or 0: len(own) for own in people}
    strangers = sorted(roster.strangers, key=lambda entry: entry.digest)[:MOST_STRANGERS]
    return from_surveys(
        matcher,
        survey(matcher, counts, np.array([face.crop for face in faces])),
        (roster.samples(tables, batch) for batch in batches(strangers)),
    )


def survey(matcher: Matcher, counts: Mapping[int, int], crops: np.ndarray) -> list[Survey]:
    """`counts` are everyone's numbers of photos, shuffled; `crops` are needed if they are few."""
    folds, people = _folds(counts), len(counts)
    photos = sum(counts.values()) / people
    seen = looks(crops) if people <= MOST_FOR_LOOKS else ()
    surveys = []
    for part in matcher.parts.values():
        best = [s.max(axis=1) for fold in folds for s in part.stranger_scores(fold, MOST_A_PERSON)]
        likeness, spread = likeness_and_spread(np.concatenate(best)) if best else (nan, nan)
        # Among few people, one with two names would make most of the spread.
        spread = spread if people >= FEWEST_FOR_SPREAD else nan
        surveys.append(Survey(Traits(people, photos, likeness, spread, *seen), best))
    return surveys


def from_surveys(
    matcher: Matcher, surveys: Sequence[Survey], strangers: Iterable[Samples] = ()
) -> Calibration:
    given = [np.max(matcher.scores(samples), axis=2) for samples in strangers]
    tails = []
    for index, (method, (traits, held_out)) in enumerate(zip(matcher.parts, surveys, strict=True)):
        prior = prior_tail(method, traits)
        best = [*without_doubles(held_out, prior), *(batch[index] for batch in given)]
        tails.append(estimate_tail(np.concatenate([[], *best]), prior))
    tested = sum(map(len, surveys[0].best)) + sum(batch.shape[1] for batch in given)
    return Calibration(tuple(tails), tested)


def _folds(counts: Mapping[int, int]) -> list[Sequence[int]]:
    """Whole people, a small part of them in a fold, so that the rest is like the gallery."""
    if len(counts) < 2:
        return []
    photos = np.cumsum([min(count, MOST_A_PERSON) for count in counts.values()])
    chosen = list(counts)[: np.searchsorted(photos, MOST_HELD_OUT) + 1]
    return list(batches(chosen, ceil(len(counts) / FOLDS)))
