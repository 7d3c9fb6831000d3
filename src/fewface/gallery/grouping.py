"""Unknown faces that recur, gathered so that they can be named at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fewface.errors import TooLargeError
from fewface.features.weights import Weights
from fewface.gallery.calibration import Calibration
from fewface.gallery.holdout import held_out, nearest_others, person_folds, rows_by_key
from fewface.gallery.matcher import Matcher, Samples, as_samples, batches
from fewface.gallery.priors import prior_tail
from fewface.gallery.recognisers import EMBEDDING
from fewface.gallery.results import Identified, Sighting
from fewface.gallery.tables import face_digest
from fewface.images import embed_faces
from fewface.methods.registry import DEFAULT_METHOD
from fewface.progress import Track

MOST_FACES = 20_000
LINK_RATE = 0.01
ROUNDS = 4


@dataclass(frozen=True)
class Group:
    """Faces that seem to be one person's. `id` changes if the faces do."""

    id: str
    sightings: tuple[Sighting, ...]


def group_unknown(
    identified: Iterable[Identified], weights: Weights | None, device: str, track: Track
) -> list[Group]:
    """Enrol each face as a person of its own, then merge those who pass for one another."""
    sightings = _unknown_faces(identified)
    if len(sightings) < 2:
        return []
    faces = [sighting.face for sighting in sightings]
    samples = as_samples(faces, list(embed_faces(faces, weights)) if weights else [])
    matcher = Matcher.empty([DEFAULT_METHOD, EMBEDDING][: len(samples)], device)
    keys = np.arange(len(faces))
    for rows in batches(range(len(faces))):
        matcher.add([own[rows] for own in samples], keys[rows])
    files = np.array([sighting.file for sighting in sightings])
    for _ in range(ROUNDS):
        merged = keys.copy()
        for first, second in _links(matcher, samples, keys, track):
            ours, theirs = merged == merged[first], merged == merged[second]
            # Nobody appears twice in a photo.
            if not set(files[ours]) & set(files[theirs]):
                merged[ours | theirs] = min(merged[first], merged[second])
        moved = np.flatnonzero(merged != keys)
        if not len(moved):
            break
        for rows in batches(moved.tolist()):
            matcher.remove([own[rows] for own in samples], keys[rows])
            matcher.add([own[rows] for own in samples], merged[rows])
        keys = merged
    groups = [
        _group([sightings[row] for row in rows]) for rows in rows_by_key(keys) if len(rows) > 1
    ]
    return sorted(groups, key=lambda group: (-len(group.sightings), group.id))


def _unknown_faces(identified: Iterable[Identified]) -> list[Sighting]:
    """Each once, so that a copied file does not make a face recur."""
    found: dict[bytes, Sighting] = {}
    for photo in identified:
        for match in photo.matches:
            if match.name is None:
                found.setdefault(face_digest(match.face.jpeg), Sighting(photo.file, match.face))
        if len(found) > MOST_FACES:
            raise TooLargeError(
                f"More than {MOST_FACES:,} unknown faces: group a part of the photos at a time."
            )
    return [found[digest] for digest in sorted(found)]


def _links(
    matcher: Matcher, samples: Samples, keys: np.ndarray, track: Track
) -> Iterator[tuple[int, int]]:
    """Pairs of groups to merge, surest first. A group's key is one of its rows."""
    identities = matcher.identities
    # Held-out faces cannot set this threshold: many of them are not strangers to the rest.
    calibration = Calibration.from_scores(
        [np.empty((0, len(identities))) for _ in samples],
        [prior_tail(method, len(identities), len(keys)) for method in matcher.parts],
    )
    folds = person_folds(rows_by_key(keys))
    scored = held_out(matcher, samples, keys, track(folds, "Grouping", len(folds)))
    nearest = nearest_others(keys, identities, ((r, calibration.final(s)) for r, s in scored))
    for key, (score, other) in sorted(nearest.items(), key=lambda item: item[1], reverse=True):
        if score > calibration.tail.threshold(LINK_RATE):
            yield key, other


def _group(sightings: list[Sighting]) -> Group:
    digest = face_digest(b"".join(sighting.face.jpeg for sighting in sightings))
    return Group(digest.hex()[:6], tuple(sorted(sightings, key=lambda sighting: sighting.file)))
