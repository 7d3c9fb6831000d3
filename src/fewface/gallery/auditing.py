"""How well a gallery works, and what in it looks wrong."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sqrt
from typing import Any, cast

import numpy as np

from fewface.errors import InputError, NotEnrolledError
from fewface.gallery.findings import Findings
from fewface.gallery.people import People, identity_of
from fewface.gallery.results import Audit, Finding, Tradeoff
from fewface.gallery.snapshot import Snapshot
from fewface.matching.cohort import shuffled
from fewface.matching.doubts import Trials
from fewface.matching.fusion import check_rate
from fewface.progress import Track, silent
from fewface.storage.store import Transaction

RATES = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
MOST_FOR_TRADEOFFS = 1000
FIXES = {"same-person": "merge", "mislabelled": "move"} | dict.fromkeys(
    ("outlier", "duplicate", "poor", "enrolled-stranger"), "remove"
)
KEY = re.compile(r"([a-z-]+)((?::\d{1,18}){1,2})")
STALE = "The gallery has changed since this was found. Audit it again."


class Auditing(People):
    def threshold(self, false_accept: float | None = None) -> Tradeoff:
        """The threshold for a rate, and the evidence behind it; `tradeoffs` adds its cost."""
        check_rate(false_accept)
        return next(_tradeoffs(self._snapshot(), [false_accept], None))

    def tradeoffs(self, rates: Sequence[float] | None = None) -> list[Tradeoff]:
        """What each false-accept rate costs in people missed: the usual ones and the gallery's."""
        snapshot = self._snapshot()
        rates = sorted({*RATES, snapshot.known.rate}, reverse=True) if rates is None else rates
        for rate in rates:
            check_rate(rate)
        matcher = snapshot.matcher
        rows = shuffled(matcher.descriptors)
        rows = rows[matcher.counts[matcher.owner[rows]] > 1][:MOST_FOR_TRADEOFFS]
        return list(
            _tradeoffs(snapshot, rates, _as_answered(snapshot, rows) if len(rows) else None)
        )

    def audit(self, *, track: Track = silent) -> Audit:
        """Find doubtful photos and people, and estimate this gallery's accuracy."""
        snapshot = self._snapshot(track)
        matcher, rows = snapshot.matcher, np.arange(len(snapshot.known.photos))
        trials = Trials.of(matcher.held_out(rows), matcher.owner)
        findings = list(Findings(snapshot, trials, self._store, track))
        with self._store.read() as stored:
            dismissed = {_subject(stored, *own) for own in stored.photos.dismissals()}
            findings = [
                own for own in findings if _subject(stored, *_dismissal(own)) not in dismissed
            ]
        tested = (_as_answered(snapshot, rows) if snapshot.estimator else trials).tested()
        accuracy = (
            float(np.mean(tested.own > tested.rival))
            if len(tested.own) and len(matcher.counts) > 1
            else None
        )
        return Audit(tuple(findings), accuracy, next(_tradeoffs(snapshot, [None], tested)))

    def finding(self, key: str) -> Finding:
        """The finding that had this `key`, with its people as they are called now."""
        if not (parts := KEY.fullmatch(key)) or parts[1] not in FIXES:
            raise InputError(f"{key!r} is not the key of a finding.")
        kind, photos = cast(Any, parts[1]), tuple(map(int, parts[2].split(":")[1:]))
        with self._store.read() as stored:
            names = _names(stored, photos)
        if names is None or (FIXES[kind] != "remove" and len(names) != 2):
            raise NotEnrolledError(STALE, "stale")
        return Finding(kind, "", names, photos, cast(Any, FIXES[kind]))

    def fix(self, finding: Finding) -> None:
        """Make the change that a finding proposes, unless the gallery has moved on since."""
        with self._store.read() as stored:
            _check_current(stored, finding)
        if finding.fix == "merge":
            self.rename(*finding.names, merge=True)
        elif finding.fix == "move":
            self.move_photo(finding.photo_ids[0], finding.names[-1])
        else:
            self.remove_photo(finding.photo_ids[0])

    def dismiss(self, finding: Finding) -> None:
        """Say that a finding is wrong, so that no later audit reports it."""
        with self._store.write() as stored:
            _check_current(stored, finding)
            stored.photos.dismiss(*_dismissal(finding))


def _as_answered(snapshot: Snapshot, rows: np.ndarray) -> Trials:
    scored = snapshot.matcher.held_out(rows)
    if snapshot.estimator:
        by_method = snapshot.estimator.held_out()
        scored = ((few, snapshot.joined(scores, by_method[few])) for few, scores in scored)
    return Trials.of(scored, snapshot.matcher.owner)


def _tradeoffs(
    snapshot: Snapshot, rates: Sequence[float | None], trials: Trials | None
) -> Iterator[Tradeoff]:
    matcher = snapshot.matcher
    strangers = matcher.scores(matcher.strangers).max(axis=1)
    for given in rates:
        rate = snapshot.known.rate if given is None else given
        threshold, expected = snapshot.threshold(rate), rate * len(strangers)
        held = np.sum(strangers > threshold) <= expected + 2 * sqrt(expected)
        result = Tradeoff(
            rate, threshold, bool(expected >= 1 and held and not snapshot.estimator), len(strangers)
        )
        if trials and len(trials.own):
            missed = np.mean(trials.own <= np.maximum(threshold, trials.rival))
            result = replace(result, missed=float(missed), people_tested=len(trials.own))
        yield result


def _dismissal(finding: Finding) -> tuple[str, int, int]:
    return finding.kind, finding.photo_ids[0], finding.photo_ids[-1]


def _subject(stored: Transaction, kind: str, photo: int, other: int) -> tuple[object, ...]:
    """What a finding is about, whichever of a person's photos stand for them in it."""
    try:
        people = [stored.photos.row(own).person for own in (photo, other)]
    except NotEnrolledError:
        return ()
    if kind == "same-person":
        return kind, frozenset(people)
    # A photo that the user vouches for is neither misfiled nor an outlier.
    return ("belongs" if kind in ("mislabelled", "outlier") else kind), photo, people[0]


def _names(stored: Transaction, photos: Sequence[int]) -> tuple[str, ...] | None:
    """Of the photos' people; None if one is gone."""
    try:
        owners = [stored.photos.row(photo).person for photo in photos]
    except NotEnrolledError:
        return None
    return tuple(identity_of(stored, own).reference for own in dict.fromkeys(owners) if own)


def _check_current(stored: Transaction, finding: Finding) -> None:
    """Its photos must still be those of the people whom it names."""
    if not finding.photo_ids or (finding.fix != "remove" and len(finding.names) != 2):
        raise InputError("Give a finding as the audit gave it, with all its names and photos.")
    expected = () if finding.kind == "enrolled-stranger" else tuple(finding.names)
    if _names(stored, finding.photo_ids) != expected:
        raise NotEnrolledError(STALE, "stale")
