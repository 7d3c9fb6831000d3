"""Scoring enrolled photos as if they were new."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, isqrt

import numpy as np

from fewface.gallery.matcher import BATCH, Matcher, Samples, Scores
from fewface.methods.registry import DEFAULT_METHOD
from fewface.progress import Track, silent
from fewface.runtime.batching import batches, groups, rows_by_key

PHOTO_FOLDS = 5
PERSON_FOLDS = 10
# Among more people than this, one person's presence moves the others' scores by under a tenth.
MOST_FOR_REFITTING = 500

# Rows, and their final scores against everyone.
Scored = Iterator[tuple[np.ndarray, np.ndarray]]


def photo_folds(people: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Split people's rows so that no fold takes all of anyone's. Lone photos are left out."""
    folds = (
        [row for rows in people if len(rows) > 1 for row in rows[fold::PHOTO_FOLDS]]
        for fold in range(PHOTO_FOLDS)
    )
    return [np.array(fold) for fold in folds if fold]


def person_folds(people: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Split whole people twice over, so that any two are apart in at least one of the splits."""
    count = len(people)
    if count < 2:
        return []
    size = min(ceil(count / PERSON_FOLDS), isqrt(count))
    folds = list(batches(people, size))
    if size > 1:
        folds += [people[start :: len(folds)] for start in range(len(folds))]
    return [np.concatenate(fold) for fold in folds]


@dataclass(frozen=True)
class Holdout:
    """Enrolled photos, scored a batch at a time. A batch parts nobody's rows."""

    matcher: Matcher
    samples: Samples
    keys: np.ndarray
    final: Callable[[Scores], np.ndarray]
    track: Track = silent

    def photos(self, description: str) -> Scored:
        """Each photo against a gallery without it. Lone photos are left out."""
        return self._by_fold(photo_folds(list(rows_by_key(self.keys).values())), description)

    def people(self, description: str) -> Scored:
        """Each person's photos against other people; their own column is -inf."""
        identities = self.matcher.identities
        if len(identities) <= MOST_FOR_REFITTING or DEFAULT_METHOD not in self.matcher.parts:
            yield from self._by_fold(
                person_folds(list(rows_by_key(self.keys).values())), description
            )
            return
        steps = list(self._batches(np.arange(len(self.keys))))
        for rows in self.track(steps, description, len(steps)):
            scores = self.final(self.matcher.scores(self._take(rows)))
            scores[self.keys[rows, None] == identities] = -np.inf
            yield rows, scores

    def _by_fold(self, folds: Iterable[np.ndarray], description: str) -> Scored:
        matcher = self.matcher
        held = {key: len(matcher.local.template(key)) for key in matcher.identities.tolist()}
        steps = [(fold, *step) for fold in folds for step in enumerate(self._batches(fold))]
        for fold, place, rows in self.track(steps, description, len(steps)):
            if place == 0:
                rest = matcher.without(self._take(fold), self.keys[fold])
                taken = Counter(self.keys[fold].tolist())
                left = [count > taken[key] for key, count in held.items()]
            scores = np.full((len(rows), len(held)), -np.inf)
            scores[:, left] = self.final(rest(self._take(rows)))
            yield rows, scores

    def _take(self, rows: np.ndarray) -> Samples:
        return [own[rows] for own in self.samples]

    def _batches(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        return (
            rows[np.concatenate(own)]
            for own in groups(list(rows_by_key(self.keys[rows]).values()), BATCH)
        )


def nearest_others(holdout: Holdout, description: str) -> dict[int, tuple[float, int]]:
    """For each person, the typical score and key of whom their photos pass for without them."""
    nearest: dict[int, tuple[float, int]] = {}
    keys, identities = holdout.keys, holdout.matcher.identities
    for rows, scores in holdout.people(description):
        for own in list(rows_by_key(keys[rows]).values()):
            # The lower median: one mislabelled photo of two must not speak for the person.
            typical = np.sort(scores[own], axis=0)[(len(own) - 1) // 2]
            found = float(typical.max()), int(identities[typical.argmax()])
            key = int(keys[rows[own[0]]])
            nearest[key] = max(found, nearest.get(key, found))
    return nearest
