"""Why a face got its answer."""

import numpy as np

from fewface.faces.face import Face
from fewface.gallery.identifying import Identifying, answer
from fewface.gallery.people import stored_photo
from fewface.gallery.results import Evidence, Explanation
from fewface.gallery.snapshot import Snapshot
from fewface.images.decoding import Source
from fewface.matching.descriptors import Vectors, compare
from fewface.recognition.recogniser import Recogniser
from fewface.recognition.results import Match


class Explaining(Identifying):
    def explain(
        self,
        photo: Source | Face,
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
    ) -> list[Explanation]:
        """As `identify`, with the best two candidates' photos and the regions behind each."""
        _, looker = self._ready_to_answer(false_accept, cropped, min_face)
        seen, found = looker.one(photo), []
        with self._reading() as (stored, snapshot):
            matches = next(answer(snapshot, [seen], false_accept)).matches
            for match, descriptor in zip(matches, seen.descriptors, strict=True):
                columns = [
                    snapshot.known.identities.index(own.identity) for own in match.candidates[:2]
                ]
                photos = [
                    stored_photo(stored, _likest(snapshot, descriptor, own)) for own in columns
                ]
                found.append((match, descriptor, columns, photos))
        explanations = []
        for match, descriptor, columns, photos in found:
            maps = _regions(snapshot, looker.recogniser, match, descriptor, columns).clip(0)
            evidence = map(Evidence, match.candidates, photos, maps / (maps.max() or 1))
            explanations.append(Explanation(match, tuple(evidence)))
        return explanations


def _likest(snapshot: Snapshot, descriptor: np.ndarray, column: int) -> int:
    rows = np.flatnonzero(snapshot.matcher.owner == column)
    scores = compare(Vectors.of(descriptor[None]), Vectors.of(snapshot.matcher.descriptors[rows]))
    return snapshot.known.photos[rows[scores.argmax()]].id


def _regions(
    snapshot: Snapshot,
    recogniser: Recogniser,
    match: Match,
    descriptor: np.ndarray,
    columns: list[int],
) -> np.ndarray:
    """Of whatever gave the best score: the descriptors, or the gallery's other method."""
    by_descriptors = snapshot.matcher.scores(descriptor[None])[0, columns[0]]
    if snapshot.estimator and not np.isclose(by_descriptors, match.score):
        return np.array([snapshot.estimator.regions(match.face.crop, own) for own in columns])
    templates = snapshot.matcher.templates.values[columns]
    return np.array([recogniser.regions(match.face, descriptor, own) for own in templates])
