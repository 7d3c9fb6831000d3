"""Unknown faces that recur, gathered so that they can be named at once."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fewface.errors import TooLargeError
from fewface.gallery.calibration import Calibration
from fewface.gallery.holdout import Holdout, nearest_others
from fewface.gallery.matcher import BATCH, Matcher, Samples, as_samples
from fewface.gallery.priors import Traits, prior_tail
from fewface.gallery.recognisers import EMBEDDING
from fewface.gallery.results import Identified, Sighting
from fewface.gallery.tables import face_digest
from fewface.images import embed_faces
from fewface.methods.registry import DEFAULT_METHOD
from fewface.models.weights import Weights
from fewface.progress import Track
from fewface.runtime.batching import batches, rows_by_key

MOST_FACES = 20_000
LINK_RATE = 0.001
ROUNDS = 3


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
    for rows in batches(range(len(faces)), BATCH):
        matcher.add([own[rows] for own in samples], keys[rows])
    crowd = _Crowd(matcher, samples, keys, np.array([seen.file for seen in sightings]), track)
    # Faces of one person share out a score, so that none need pass the threshold alone. Join
    # each to its nearest regardless, then keep those that pass for their group as a whole.
    crowd.merge(above=-np.inf)
    crowd.drop_misfits()
    for _ in range(ROUNDS):
        if not crowd.merge(above=crowd.threshold()):
            break
    keys = crowd.keys
    groups = [
        _group([sightings[row] for row in rows])
        for rows in list(rows_by_key(keys).values())
        if len(rows) > 1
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


@dataclass
class _Crowd:
    """Faces enrolled under the keys of their groups. A group's key is one of its rows."""

    matcher: Matcher
    samples: Samples
    keys: np.ndarray
    files: np.ndarray
    track: Track

    def _calibration(self) -> Calibration:
        # Held-out faces cannot set this threshold: many of them are not strangers to the rest.
        groups = len(self.matcher.identities)
        traits = Traits(groups, len(self.keys) / groups)
        priors = (prior_tail(method, traits) for method in self.matcher.parts)
        return Calibration(tuple(filter(None, priors)), strangers=0)

    def threshold(self) -> float:
        return self._calibration().tail.threshold(LINK_RATE)

    def _holdout(self) -> Holdout:
        return Holdout(self.matcher, self.samples, self.keys, self._calibration().final, self.track)

    def merge(self, above: float) -> bool:
        """Join each group to the one that it passes for, surest first. True if any were."""
        nearest = nearest_others(self._holdout(), "Grouping")
        keys = self.keys.copy()
        for key, (score, other) in sorted(nearest.items(), key=lambda item: item[1], reverse=True):
            ours, theirs = keys == keys[key], keys == keys[other]
            # Nobody appears twice in a photo.
            if score > above and not set(self.files[ours]) & set(self.files[theirs]):
                keys[ours | theirs] = min(keys[key], keys[other])
        return self._regroup(keys)

    def drop_misfits(self) -> None:
        """Set apart each face that the rest of its group would call unknown."""
        fits, threshold = np.zeros(len(self.keys), bool), self.threshold()
        for rows, scores in self._holdout().photos("Grouping"):
            columns = np.searchsorted(self.matcher.identities, self.keys[rows])
            fits[rows] = scores[np.arange(len(rows)), columns] > threshold
        keys = np.arange(len(fits))
        for rows in list(rows_by_key(self.keys).values()):
            keys[rows[fits[rows]]] = rows[fits[rows].argmax()]
        self._regroup(keys)

    def _regroup(self, keys: np.ndarray) -> bool:
        moved = np.flatnonzero(keys != self.keys).tolist()
        for rows in batches(moved, BATCH):
            samples = [own[rows] for own in self.samples]
            self.matcher.remove(samples, self.keys[rows])
            self.matcher.add(samples, keys[rows])
        self.keys = keys
        return bool(moved)


def _group(sightings: list[Sighting]) -> Group:
    digest = face_digest(b"".join(sighting.face.jpeg for sighting in sightings))
    return Group(digest.hex()[:6], tuple(sorted(sightings, key=lambda sighting: sighting.file)))
