"""The enrolled people at one revision, ready to score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fewface.collection.naming import Known
from fewface.errors import GalleryError
from fewface.faces.face import Face
from fewface.matching.matcher import Matcher
from fewface.methods.registry import DEFAULT_METHOD
from fewface.recognition.recogniser import descriptor_size, fusion_of
from fewface.runtime.threads import borrow_cores
from fewface.storage.people import PhotoRow
from fewface.storage.store import Transaction

if TYPE_CHECKING:
    from fewface.matching.estimators import EstimatorMatcher

# Other methods score people only against each other.
FEWEST_FOR_OTHER_METHODS = 5
# Beside pretrained weights, another method gets about a tenth of the false accepts.
METHOD_HANDICAP = 0.7


def method_in_use(method: str, people: int) -> str:
    return method if people >= FEWEST_FOR_OTHER_METHODS else DEFAULT_METHOD


@dataclass(frozen=True)
class Snapshot:
    """It never changes, so threads share it. `rows` are all photos, the strangers' too."""

    revision: str
    model: str
    method: str
    weights: str | None
    rows: Sequence[PhotoRow]
    known: Known
    estimator: "EstimatorMatcher | None"

    @classmethod
    def read(cls, stored: Transaction, last: "Snapshot | None", device: str) -> "Snapshot":
        """What the photos decide is taken from the `last` one, if they are the same."""
        get, rows, identities = (
            stored.settings.get,
            stored.photos.rows(),
            stored.people.identities(),
        )
        photos = [row for row in rows if row.person is not None]
        numbers, owner = np.unique(
            np.array([row.person for row in photos], int), return_inverse=True
        )
        model, method = get("model"), method_in_use(get("method"), len(numbers))
        known = Known(
            None,
            numbers,
            [identities[own] for own in numbers.tolist()],
            photos,
            get("false_accept"),
        )
        estimator = None
        if last and (last.rows, last.model, last.method) == (rows, model, method):
            known, estimator = replace(known, matcher=last.known.matcher), last.estimator
        elif photos:
            fusion, strangers = fusion_of(model), [row for row in rows if row.person is None]
            enrolled, others = (
                stored.pictures.descriptors([row.picture for row in own], descriptor_size(fusion))
                for own in (photos, strangers)
            )
            known = replace(known, matcher=(matcher := Matcher(fusion, enrolled, owner, others)))
            if method != DEFAULT_METHOD:
                from fewface.matching.estimators import EstimatorMatcher

                crops = np.array([stored_face(stored, row).crop for row in photos])
                estimator = EstimatorMatcher(method, device, crops, matcher)
        return cls(get("revision"), model, method, get("weights"), rows, known, estimator)

    @property
    def matcher(self) -> Matcher:
        if self.known.matcher is None:
            raise GalleryError("Nobody is enrolled in the gallery. Enrol someone first.")
        return self.known.matcher

    @cached_property
    def columns(self) -> dict[bytes, int]:
        """Of each enrolled face's person, by its digest."""
        digests = (photo.digest for photo in self.known.photos)
        return dict(zip(digests, self.matcher.owner.tolist(), strict=True))

    def scores(self, faces: Sequence[Face], descriptors: np.ndarray) -> np.ndarray:
        # BLAS's threads would spin on through the next photos. Another method needs them.
        with borrow_cores():
            scores = self.matcher.scores(descriptors)
        if self.estimator:
            return self.joined(
                scores, self.estimator.scores(np.array([face.crop for face in faces]))
            )
        return scores

    def joined(self, scores: np.ndarray, by_method: np.ndarray) -> np.ndarray:
        return np.maximum(scores, by_method - METHOD_HANDICAP) if self.weights else by_method

    def threshold(self, rate: float | None = None) -> float:
        return self.matcher.threshold(self.known.rate if rate is None else rate)


def stored_face(stored: Transaction, photo: PhotoRow) -> Face:
    if (jpeg := stored.pictures.jpeg(photo.picture)) is None:
        raise GalleryError(
            f"The gallery's photo number {photo.id} is damaged. Remove it, or restore the gallery "
            "from a copy.",
            "damaged-photo",
        )
    return Face(jpeg, stored.photos.source(photo.id)[1])
