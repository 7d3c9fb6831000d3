"""How a gallery finds out where strangers score. docs/strangers.md describes the method."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, nan
from typing import NamedTuple, Self

import numpy as np

from fewface.gallery.fusion import FUSED_TAIL, fuse
from fewface.gallery.matcher import BATCH, Matcher, Samples, Scores
from fewface.gallery.priors import Traits, likeness_and_spread, looks, prior_tail, vagueness
from fewface.gallery.recognisers import EMBEDDING
from fewface.gallery.roster import Roster
from fewface.gallery.tables import Tables
from fewface.gallery.thresholds import Tail, estimate_tail
from fewface.methods.default.texture import describe
from fewface.methods.registry import DEFAULT_METHOD
from fewface.runtime.batching import batches
from fewface.runtime.threads import Item

FOLDS = 5
# These three bound the cost of a change, whatever the gallery's size.
MOST_HELD_OUT = 200
MOST_STRANGERS = 2000
MOST_FOR_LOOKS = 12
# Many photos of one person are not many strangers.
MOST_A_PERSON = 10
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
    counts = {own[0].person or 0: len(own) for own in people}
    strangers = sorted(roster.strangers, key=lambda entry: entry.digest)[:MOST_STRANGERS]
    return from_surveys(
        matcher,
        survey(matcher, counts, roster.samples(tables, for_looks(people))),
        (roster.samples(tables, batch) for batch in batches(strangers, BATCH)),
    )


def for_looks(people: Sequence[Sequence[Item]]) -> list[Item]:
    """A few of the photos, from as many people as can be."""
    each = max(MOST_FOR_LOOKS // len(people), 1)
    return [photo for own in people[:MOST_FOR_LOOKS] for photo in own[:each]]


def survey(matcher: Matcher, counts: Mapping[int, int], few: Samples) -> list[Survey]:
    """`counts` are everyone's numbers of photos, shuffled; `few` are the photos `for_looks`."""
    folds, people = _folds(counts), len(counts)
    photos = sum(counts.values()) / people
    seen = looks(few[0], _cells(matcher, list(counts), few[0]))
    surveys = []
    for (method, part), samples in zip(matcher.parts.items(), few, strict=True):
        best = [s.max(axis=1) for fold in folds for s in part.stranger_scores(fold, MOST_A_PERSON)]
        likeness, spread = likeness_and_spread(np.concatenate(best)) if best else (nan, nan)
        # Among few people, one with two names would make most of the spread.
        spread = spread if people >= FEWEST_FOR_SPREAD else nan
        vague = vagueness(samples) if method == EMBEDDING else nan
        surveys.append(Survey(Traits(people, photos, likeness, spread, *seen, vague), best))
    return surveys


def from_surveys(
    matcher: Matcher, surveys: Sequence[Survey], strangers: Iterable[Samples] = ()
) -> Calibration:
    given = [np.max(matcher.scores(samples), axis=2) for samples in strangers]
    tails = []
    for index, (method, (traits, held_out)) in enumerate(zip(matcher.parts, surveys, strict=True)):
        best = np.concatenate([[], *(batch[index] for batch in given)])
        tails.append(estimate_tail(held_out, best, prior_tail(method, traits), traits.people))
    tested = sum(map(len, surveys[0].best)) + sum(batch.shape[1] for batch in given)
    return Calibration(tuple(tails), tested)


def _cells(matcher: Matcher, keys: Sequence[int], crops: np.ndarray) -> np.ndarray:
    """The texture of a few photos. The default method holds it already, in order of enrolment."""
    if DEFAULT_METHOD not in matcher.parts:
        return describe(crops)
    people = [sorted(matcher.local.template(key), key=bytes) for key in keys[:MOST_FOR_LOOKS]]
    return np.array(for_looks(people))


def _folds(counts: Mapping[int, int]) -> list[Sequence[int]]:
    """Whole people, a small part of them in a fold, so that the rest is like the gallery."""
    if len(counts) < 2:
        return []
    photos = np.cumsum([min(count, MOST_A_PERSON) for count in counts.values()])
    chosen = list(counts)[: np.searchsorted(photos, MOST_HELD_OUT) + 1]
    return list(batches(chosen, ceil(len(counts) / FOLDS)))
