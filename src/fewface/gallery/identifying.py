"""Saying who is in a photo or a video. Nothing is remembered of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from fewface.errors import GalleryError
from fewface.faces.face import Face
from fewface.gallery.base import GalleryBase
from fewface.gallery.snapshot import Snapshot
from fewface.images.decoding import Source
from fewface.matching.fusion import check_rate
from fewface.progress import Track, silent
from fewface.recognition.photos import Looker, Seen
from fewface.recognition.results import CANDIDATES, Candidate, Identified, Match
from fewface.recognition.sources import Photos, label_all
from fewface.recognition.verification import Verification, sole_face
from fewface.storage.pictures import digest_of


class Identifying(GalleryBase):
    def faces(
        self, photo: Source, *, cropped: bool = False, min_face: int | None = None
    ) -> list[Face]:
        """A photo's faces, left to right, as `enrol` and `identify` find them."""
        return list(Looker(self._recogniser(), cropped, min_face).one(photo).faces)

    def identify(
        self,
        photo: Source | Face,
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
    ) -> list[Match]:
        """Name each face of a photo, left to right, or each track of a video.

        `false_accept` is the share of strangers to let in; by default, the gallery's own.
        Raises PhotoError if there is no face.
        """
        snapshot, looker = self._ready_to_answer(false_accept, cropped, min_face)
        return list(next(answer(snapshot, [looker.one(photo)], false_accept)).matches)

    def identify_all(
        self,
        photos: Photos,
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
        scheduler: str | None = None,
        track: Track = silent,
    ) -> Iterator[Identified]:
        """Identify files and folders as a stream, on every core or on a Dask `scheduler`."""
        snapshot, looker = self._ready_to_answer(false_accept, cropped, min_face, track)
        labelled = label_all(photos)
        seen = looker.many(labelled, scheduler)
        results = (result for batch in seen for result in answer(snapshot, batch, false_accept))
        return iter(track(results, "Identifying", len(labelled)))

    def verify(
        self,
        name: str,
        photo: Source | Face,
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
        face: int | None = None,
    ) -> Verification:
        """Whether a photo is of one enrolled person. `face` picks one of several, from the left."""
        check_rate(false_accept)
        found, descriptor = sole_face(
            Looker(self._recogniser(), cropped, min_face, to_keep=True), photo, face
        )
        with self._reading() as (stored, snapshot):
            column = np.searchsorted(snapshot.known.numbers, stored.people.number(name))
        score = float(snapshot.matcher.scores(descriptor[None])[0, column])
        threshold = snapshot.matcher.fusion.threshold(false_accept or snapshot.known.rate, 1)
        return Verification.of(score, threshold, found)

    def _ready_to_answer(
        self, rate: float | None, cropped: bool, min_face: int | None, track: Track = silent
    ) -> tuple[Snapshot, Looker]:
        check_rate(rate)
        snapshot = self._snapshot(track)
        if snapshot.known.matcher is None:
            raise GalleryError(f"Nobody is enrolled in {self.path}. Enrol someone first.")
        return snapshot, Looker(self._recorded(snapshot.weights), cropped, min_face)


def answer(snapshot: Snapshot, seen: Sequence[Seen], rate: float | None) -> Iterator[Identified]:
    faces, threshold = [face for one in seen for face in one.faces], snapshot.threshold(rate)
    descriptors = np.array([row for one in seen for row in one.descriptors])
    rows = iter(snapshot.scores(faces, descriptors) if faces else ())
    for one in seen:
        matches = _matches(snapshot, one, [next(rows) for _ in one.faces], threshold)
        yield Identified(one.file, matches, one.error, one.cause, one.warning)


def _matches(
    snapshot: Snapshot, seen: Seen, scores: Sequence[np.ndarray], threshold: float
) -> tuple[Match, ...]:
    """Of two faces in view at once that claim a name, the weaker is unknown."""
    owners = [snapshot.columns.get(digest_of(face.jpeg)) for face in seen.faces]
    matches: dict[int, Match] = {}
    named: dict[int, list[int]] = {}
    for index in sorted(
        range(len(scores)), key=lambda index: (owners[index] is None, -scores[index].max())
    ):
        face, span, row, owner = seen.faces[index], seen.spans[index], scores[index], owners[index]
        ranked = _best(row)
        if owner is not None:
            ranked = [owner, *(column for column in ranked if column != owner)][:CANDIDATES]
        candidates = tuple(
            Candidate.of(snapshot.known.identities[column], row[column]) for column in ranked
        )
        best, rivals = candidates[0], (seen.spans[other] for other in named.get(ranked[0], ()))
        is_taken = any(not (span and other) or span.meets(other) for other in rivals)
        is_named = (owner is not None or best.score > threshold) and not is_taken
        if is_named:
            named.setdefault(ranked[0], []).append(index)
        matches[index] = Match(
            *(face.box, best.name if is_named else None, best.score, threshold, candidates, face),
            *((best.person_id, best.metadata) if is_named else (None, {})),
            owner is not None,
            None if is_named else face.quality.grave_fault,
            *(span[:3] if span else ()),
        )
    return tuple(matches[index] for index in range(len(scores)))


def _best(scores: np.ndarray) -> list[int]:
    few = np.sort(np.argpartition(-scores, min(CANDIDATES, len(scores)) - 1)[:CANDIDATES])
    return few[np.argsort(-scores[few], kind="stable")].tolist()
