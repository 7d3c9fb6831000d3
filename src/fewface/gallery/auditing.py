"""How well a gallery works, and what in it looks wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fewface.gallery.calibration import MOST_A_PERSON, MOST_HELD_OUT
from fewface.gallery.holdout import Holdout, nearest_others
from fewface.gallery.live import Live, View
from fewface.gallery.matcher import BATCH, Samples, as_samples, correlations
from fewface.gallery.results import Audit, Finding, Tradeoff
from fewface.gallery.tables import Entry
from fewface.gallery.thresholds import is_measured
from fewface.progress import Track, silent
from fewface.runtime.batching import batches, rows_by_key

# Crops that correlate this well are one photo, saved twice.
DUPLICATE_CORRELATION = 0.985
# A likeness is doubtful this many robust deviations above that of most pairs of people.
OUTLYING = 4.0
DEVIATIONS_PER_MAD = 1.4826


class Trial(NamedTuple):
    """A photo held out from its person: its own score, and its best rival's score and column."""

    row: int
    own: float
    rival: float
    rival_column: int


@dataclass(frozen=True)
class _Loaded:
    """Enrolled photos in memory, so that scoring them keeps no writer waiting."""

    view: View
    entries: list[Entry]
    samples: Samples
    keys: np.ndarray

    def name(self, key: int) -> str:
        return self.view.names[int(np.searchsorted(self.view.fit.matcher.identities, key))]

    def holdout(self, track: Track) -> Holdout:
        matcher, final = self.view.fit.matcher, self.view.calibration.final
        return Holdout(matcher, self.samples, self.keys, final, track)

    def trials(self, track: Track = silent) -> list[Trial]:
        trials = []
        for rows, scores in self.holdout(track).photos("Checking photos"):
            columns = np.searchsorted(self.view.fit.matcher.identities, self.keys[rows])
            for row, column, own in zip(rows.tolist(), columns, scores, strict=True):
                score, own[column] = float(own[column]), -np.inf
                trials.append(Trial(row, score, float(own.max()), int(own.argmax())))
        return trials


def tradeoff(view: View, rate: float | None, trials: Sequence[Trial] = ()) -> Tradeoff:
    rate = view.false_accept if rate is None else rate
    threshold, strangers = view.threshold(rate), view.calibration.strangers
    result = Tradeoff(rate, threshold, is_measured(rate, strangers), strangers)
    if not trials:
        return result
    missed = sum(trial.own <= max(threshold, trial.rival) for trial in trials) / len(trials)
    return replace(result, missed=missed, people_tested=len(trials))


def tradeoffs(live: Live, rates: Sequence[float]) -> list[Tradeoff]:
    with live.reading() as (tables, view):
        roster = view.fit.roster
        entries: list[Entry] = []
        for own in roster.shuffled_people():
            if len(own) > 1 and len(entries) < MOST_HELD_OUT:
                entries += own[:MOST_A_PERSON]
        loaded = _Loaded(view, entries, *roster.load(tables, entries)) if entries else None
    trials = loaded.trials() if loaded else []
    return [tradeoff(view, rate, trials) for rate in rates]


def audit(live: Live, track: Track) -> Audit:
    with live.reading(track) as (tables, view):
        roster = view.fit.roster
        entries = [entry for own in roster.shuffled_people() for entry in own]
        faces, embeddings = roster.faces(tables, entries)
        strangers = [
            (batch, roster.samples(tables, batch)) for batch in batches(roster.strangers, BATCH)
        ]
    keys = np.array([entry.person for entry in entries])
    loaded = _Loaded(view, entries, as_samples(faces, embeddings), keys)
    trials = loaded.trials(track)
    nearest = nearest_others(loaded.holdout(track), "Comparing people")
    bar = _doubtful_score(view, [score for score, _ in nearest.values()], trials)
    twins = list(_same_people(loaded, nearest, bar))
    findings = (
        *twins,
        *_mislabelled(loaded, trials, bar, {frozenset(twin.names) for twin in twins}),
        *_enrolled_strangers(view, strangers, bar),
        *_duplicates(loaded),
        *_poor(loaded, [face.quality.faults for face in faces]),
    )
    accuracy = None
    if trials and len(view.names) > 1:
        accuracy = sum(trial.own > trial.rival for trial in trials) / len(trials)
    return Audit(findings, accuracy, tradeoff(view, None, trials))


def _doubtful_score(view: View, likenesses: list[float], trials: list[Trial]) -> float:
    """A score that different people seldom reach.

    The faults that are being sought raise the threshold itself, so medians cap it.
    """
    if len(likenesses) < 5:
        return view.threshold(0.01)
    middle = np.median(likenesses)
    spread = DEVIATIONS_PER_MAD * np.median(np.abs(np.array(likenesses) - middle))
    genuine = np.quantile([trial.own for trial in trials], 0.25) if trials else -np.inf
    return float(min(view.threshold(0.001), max(middle + OUTLYING * spread, genuine)))


def _same_people(
    loaded: _Loaded, nearest: dict[int, tuple[float, int]], bar: float
) -> Iterator[Finding]:
    people = loaded.view.fit.roster.by_person
    for key, (score, other) in sorted(nearest.items()):
        back_score, back = nearest[other]
        if key > other and back == key and min(score, back_score) > bar:
            names = loaded.name(key), loaded.name(other)
            message = f"{names[0]} and {names[1]} may be one person."
            photos = people[key][0].id, people[other][0].id
            yield Finding("same-person", message, names, photos, "merge")


def _mislabelled(
    loaded: _Loaded, trials: list[Trial], bar: float, twins: set[frozenset[str]]
) -> Iterator[Finding]:
    view = loaded.view
    for trial in trials:
        photo = loaded.entries[trial.row].id
        names = loaded.name(loaded.keys[trial.row]), view.names[trial.rival_column]
        if trial.rival > bar > trial.own and frozenset(names) not in twins:
            rival = int(view.fit.matcher.identities[trial.rival_column])
            message = f"Photo {photo} is enrolled as {names[0]} but looks like {names[1]}."
            photos = photo, view.fit.roster.by_person[rival][0].id
            yield Finding("mislabelled", message, names, photos, "move")


def _enrolled_strangers(
    view: View, strangers: list[tuple[list[Entry], Samples]], bar: float
) -> Iterator[Finding]:
    for entries, samples in strangers:
        for entry, scores in zip(entries, view.scores(samples), strict=True):
            if scores.max() > bar:
                name = view.names[scores.argmax()]
                message = f"Photo {entry.id} is among the strangers but looks like {name}."
                yield Finding("enrolled-stranger", message, (name,), (entry.id,), "remove")


def _duplicates(loaded: _Loaded) -> Iterator[Finding]:
    for own in list(rows_by_key(loaded.keys).values()):
        rows = sorted(own, key=lambda row: loaded.entries[row].id)
        likeness = correlations(loaded.samples[0][rows], loaded.samples[0][rows])
        name = loaded.name(loaded.keys[rows[0]])
        for later in range(1, len(rows)):
            if likeness[later, :later].max() > DUPLICATE_CORRELATION:
                earlier = likeness[later, :later].argmax()
                photos = loaded.entries[rows[later]].id, loaded.entries[rows[earlier]].id
                message = f"Photo {photos[0]} of {name} is all but the same as photo {photos[1]}."
                yield Finding("duplicate", message, (name,), photos, "remove")


def _poor(loaded: _Loaded, faults: list[list[str]]) -> Iterator[Finding]:
    for entry, key, found in sorted(zip(loaded.entries, loaded.keys, faults, strict=True)):
        if found:
            name = loaded.name(key)
            message = f"Photo {entry.id} of {name} is {' and '.join(found)}."
            if len(loaded.view.fit.roster.by_person[key]) == 1:
                message += " It is their only one: enrol a better one before removing it."
            yield Finding("poor", message, (name,), (entry.id,), "remove")
