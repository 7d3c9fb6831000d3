"""Scoring enrolled photos as if they were new."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, isqrt

import numpy as np

from fewface.gallery.matcher import BATCH, Matcher, Samples, Scores, batches
from fewface.methods.window_bench import groups
from fewface.progress import Track

PHOTO_FOLDS = 5
PERSON_FOLDS = 10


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


def held_out(
    matcher: Matcher,
    samples: Samples,
    keys: np.ndarray,
    folds: Iterable[np.ndarray],
    track: Track,
    description: str,
) -> Iterator[tuple[np.ndarray, Scores]]:
    """Batches of each fold's rows, and their scores against the rest: -inf for someone wholly out.

    A batch holds all of a person's rows in the fold.
    """
    held = {key: len(matcher.local.template(key)) for key in matcher.identities.tolist()}
    steps = [(fold, *step) for fold in folds for step in enumerate(whole_people(fold, keys))]
    for fold, place, rows in track(steps, description, len(steps)):
        if place == 0:
            rest = matcher.without([own[fold] for own in samples], keys[fold])
            taken = Counter(keys[fold].tolist())
            left = [count > taken[key] for key, count in held.items()]
        scores = np.full((len(samples), len(rows), len(held)), -np.inf)
        scores[..., left] = rest([own[rows] for own in samples])
        yield rows, list(scores)


def whole_people(rows: np.ndarray, keys: np.ndarray) -> Iterator[np.ndarray]:
    """`rows` in batches that part nobody's."""
    return (rows[np.concatenate(people)] for people in groups(rows_by_key(keys[rows]), BATCH))


def rows_by_key(keys: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def nearest_others(
    keys: np.ndarray, identities: np.ndarray, scored: Iterable[tuple[np.ndarray, np.ndarray]]
) -> dict[int, tuple[float, int]]:
    """For each person, the typical score and key of whom their photos pass for without them."""
    nearest: dict[int, tuple[float, int]] = {}
    for rows, scores in scored:
        for own in rows_by_key(keys[rows]):
            # The lower median: one mislabelled photo of two must not speak for the person.
            typical = np.sort(scores[own], axis=0)[(len(own) - 1) // 2]
            found = float(typical.max()), int(identities[typical.argmax()])
            key = int(keys[rows[own[0]]])
            nearest[key] = max(found, nearest.get(key, found))
    return nearest
