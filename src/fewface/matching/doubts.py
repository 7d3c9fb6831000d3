"""What cross-validation finds wrong with a gallery's labels."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fewface.matching.descriptors import Vectors
from fewface.matching.matcher import Matcher
from fewface.matching.templates import Sums
from fewface.runtime.batching import rows_by_key, slices

# How many wrong merges, and wrong moves, a sound gallery may be offered by chance.
WRONG_MERGES, WRONG_MOVES = 0.03, 0.25
# Most of each one's photos must score this for the other, or one misfiled photo is the cause.
MUTUAL = 2.0
# A misfiled photo scores at least this much more for its true person than for its own.
LEAD = 2.0
# A photo is unlike its person if an impostor could score as well, and few other photos do as badly.
IMPOSTOR, OUTLYING = 2.3, 2.5
DEVIATIONS_PER_MAD = 1.4826
LEAST_DEVIATION = 1.2
PEOPLE_AT_ONCE = 256


class Trials(NamedTuple):
    """For each face, held out: its score for its person, and its best rival's score and column."""

    own: np.ndarray
    rival: np.ndarray
    rival_column: np.ndarray

    @classmethod
    def of(cls, scored: Iterable[tuple[np.ndarray, np.ndarray]], owner: np.ndarray) -> "Trials":
        parts = []
        for rows, scores in scored:
            places = np.arange(len(rows)), owner[rows]
            own, scores[places] = scores[places], -np.inf
            parts.append((own, scores.max(axis=1), scores.argmax(axis=1)))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def tested(self) -> "Trials":
        """Without people's only faces."""
        return Trials(*(part[np.isfinite(self.own)] for part in self))


def same_people(matcher: Matcher) -> Iterator[tuple[int, int]]:
    """Pairs of a later person and an earlier one who are too alike to be two."""
    people, templates, scale = len(matcher.counts), matcher.templates, matcher.correction.scale
    bar = matcher.fusion.pair_threshold(WRONG_MERGES / max(people * (people - 1) / 2, 100))
    faces = rows_by_key(matcher.owner)

    def typical(person: int, other: int) -> float:
        own, correction = matcher.descriptors[faces[person]], matcher.correction.take([other])
        scores = correction.scores(Vectors.of(own), templates.take([other]))[:, 0]
        return np.sort(scores)[(len(scores) - 1) // 2]

    for few in slices(people, PEOPLE_AT_ONCE):
        earlier = np.arange(few.stop)
        scores = matcher.correction.take(earlier).compare(
            templates.take(few), templates.take(slice(few.stop))
        )
        scores /= np.sqrt(scale[few, None] * scale[earlier])
        scores[earlier[few, None] <= earlier] = -np.inf
        for row in np.flatnonzero(scores.max(axis=1) > bar).tolist():
            later, other = few.start + row, int(scores[row].argmax())
            if min(typical(later, other), typical(other, later)) > MUTUAL:
                yield later, other


def misfiled(matcher: Matcher, trials: Trials, twins: set[frozenset[int]]) -> list[int]:
    """Faces that belong to their best rival, surest first."""
    comparisons = max(len(matcher.owner) * (len(matcher.counts) - 1), 100)
    bar = matcher.fusion.pair_threshold(WRONG_MOVES / comparisons)
    leads = trials.rival - np.where(np.isfinite(trials.own), trials.own, np.inf)
    doubted = np.flatnonzero((trials.rival > bar) & (leads > LEAD))
    found: list[int] = []
    moves: dict[tuple[int, int], list[int]] = {}
    for row in doubted[np.argsort(-leads[doubted])].tolist():
        pair = int(matcher.owner[row]), int(trials.rival_column[row])
        # A good photo seems to be someone else's if they hold a misfiled one of its person.
        mirrors = moves.get((pair[1], pair[0]))
        if frozenset(pair) not in twins and (not mirrors or _without(matcher, row, mirrors) > bar):
            found.append(row)
            moves.setdefault(pair, []).append(row)
    return found


def _without(matcher: Matcher, row: int, others: list[int]) -> float:
    """A face's score for the person of the `others`, were those taken from them."""
    person = [int(matcher.owner[others[0]])]
    taken = Sums.by_owner(matcher.descriptors[others], np.zeros(len(others), int))
    if len(others) == matcher.counts[person]:
        return -np.inf
    rest = matcher.sums.take(person).less(taken).templates(matcher.fusion.spread)
    face = Vectors.of(matcher.descriptors[[row]])
    return matcher.correction.take(person).scores(face, rest).item()


def outliers(matcher: Matcher, trials: Trials, excused: set[int]) -> list[int]:
    """The face, if any, that is least like the rest of its person's, unless they are `excused`."""
    own = trials.tested().own
    if not len(own):
        return []
    # A few photos do not show what is usual, so the tables' figure joins them.
    usual = np.median([*own, *[matcher.fusion.strength] * 4])
    deviation = max(DEVIATIONS_PER_MAD * np.median(np.abs(own - usual)), LEAST_DEVIATION)
    bar = min(IMPOSTOR, max(usual - OUTLYING * deviation, usual / 5))
    found = []
    for person, rows in rows_by_key(matcher.owner).items():
        if person not in excused and len(rows) > 1:
            # Of two, either may be the wrong one.
            rows = (
                rows[-1:]
                if len(rows) == 2
                else rows[np.argsort(trials.own[rows])][: (len(rows) - 1) // 2]
            )
            found += rows[trials.own[rows] < bar].tolist()
    return found
