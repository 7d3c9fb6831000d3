"""An audit's doubts, in words and with their fixes."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fewface.errors import NotEnrolledError
from fewface.faces.face import Face
from fewface.gallery.results import Finding
from fewface.gallery.snapshot import Snapshot, stored_face
from fewface.images.pixels import likeness
from fewface.matching import doubts
from fewface.matching.descriptors import Vectors, compare
from fewface.matching.doubts import Trials
from fewface.progress import Track
from fewface.runtime.batching import batches, rows_by_key
from fewface.runtime.threads import side_by_side
from fewface.storage.store import Store

# Crops that correlate this well are one photo, saved twice. They are tried if one scores this
# share of what it scores against itself.
DUPLICATE_CORRELATION, DUPLICATE_SHARE = 0.985, 0.6
STRANGER_RATE = 0.003
PHOTOS_AT_ONCE = 256


class Findings:
    def __init__(self, snapshot: Snapshot, trials: Trials, store: Store, track: Track) -> None:
        self._snapshot, self._trials, self._store, self._track = snapshot, trials, store, track
        self._matcher, self._photos = snapshot.matcher, snapshot.known.photos
        self._people, self._rows = snapshot.known.identities, rows_by_key(snapshot.matcher.owner)

    def __iter__(self) -> Iterator[Finding]:
        matcher, trials = self._matcher, self._trials
        twins = list(doubts.same_people(matcher))
        misfiled = doubts.misfiled(matcher, trials, set(map(frozenset, twins)))
        for pair in twins:
            first, second = (self._people[own] for own in pair)
            photos = tuple(self._best_photo(own) for own in pair)
            message = f"{first.label} and {second.label} may be one person."
            yield Finding(
                "same-person", message, (first.reference, second.reference), photos, "merge"
            )
        for row in misfiled:
            photo, rival = self._photos[row].id, int(trials.rival_column[row])
            own, other = self._people[matcher.owner[row]], self._people[rival]
            message = f"Photo {photo} is enrolled as {own.label} but looks like {other.label}."
            photos = photo, self._best_photo(rival)
            yield Finding("mislabelled", message, (own.reference, other.reference), photos, "move")
        yield from map(
            self._outlier, doubts.outliers(matcher, trials, set(matcher.owner[misfiled].tolist()))
        )
        yield from self._enrolled_strangers()
        yield from self._duplicates()
        yield from self._poor()

    def _best_photo(self, person: int) -> int:
        rows = self._rows[person]
        return self._photos[rows[self._trials.own[rows].argmax()]].id

    def _outlier(self, row: int) -> Finding:
        rows, photo = self._rows[self._matcher.owner[row]], self._photos[row].id
        person, others = self._people[self._matcher.owner[row]], rows[rows != row]
        other = self._photos[others[self._trials.own[others].argmax()]].id
        message = (
            f"Photo {photo} of {person.label} is unlike their other photos."
            if len(others) > 1
            else f"Photos {photo} and {other} of {person.label} differ: one may be someone else."
        )
        return Finding("outlier", message, (person.reference,), (photo, other), "remove")

    def _enrolled_strangers(self) -> Iterator[Finding]:
        strangers = [row.id for row in self._snapshot.rows if row.person is None]
        for photo, scores in zip(
            strangers, self._matcher.scores(self._matcher.strangers), strict=True
        ):
            if scores.max() > self._matcher.threshold(STRANGER_RATE):
                person = self._people[scores.argmax()]
                message = f"Photo {photo} is among the strangers but looks like {person.label}."
                yield Finding("enrolled-stranger", message, (person.reference,), (photo,), "remove")

    def _duplicates(self) -> Iterator[Finding]:
        for person, rows in self._rows.items():
            # Bursts of one moment are usual among confirmed faces.
            rows = np.array([row for row in rows.tolist() if not self._photos[row].confirmed], int)
            faces = Vectors.of(self._matcher.descriptors[rows])
            scores = compare(faces, faces)
            alike = np.tril(scores, -1) > DUPLICATE_SHARE * scores.diagonal()
            for later in np.flatnonzero(alike.any(axis=1)):
                pair = [rows[later], rows[scores[later, :later].argmax()]]
                crops = [face.crop for face in self._faces(pair).values()]
                if len(crops) == 2 and likeness(*crops) > DUPLICATE_CORRELATION:
                    photos, own = tuple(self._photos[row].id for row in pair), self._people[person]
                    message = f"Photo {photos[0]} of {own.label} all but equals photo {photos[1]}."
                    yield Finding("duplicate", message, (own.reference,), photos, "remove")

    def _poor(self) -> Iterator[Finding]:
        """A confirmed face is as the event gave it, and weighs little if it is poor."""
        rows = [row for row, photo in enumerate(self._photos) if not photo.confirmed]
        steps = list(batches(rows, PHOTOS_AT_ONCE))
        for few in self._track(steps, "Checking photos", len(steps)):
            faces = self._faces(few)
            found = side_by_side(lambda face: face.quality.faults, list(faces.values()))
            for row, faults in zip(faces, found, strict=True):
                if faults:
                    photo, person = self._photos[row].id, self._matcher.owner[row]
                    message = (
                        f"Photo {photo} of {self._people[person].label} is {' and '.join(faults)}."
                    )
                    if self._matcher.counts[person] == 1:
                        message += " It is their only one: enrol a better one before removing it."
                    yield Finding(
                        "poor", message, (self._people[person].reference,), (photo,), "remove"
                    )

    def _faces(self, rows: list[int]) -> dict[int, Face]:
        """Less those that were removed meanwhile."""
        faces = {}
        with self._store.read() as stored:
            for row in rows:
                with suppress(NotEnrolledError):
                    faces[row] = stored_face(stored, stored.photos.row(self._photos[row].id))
        return faces
