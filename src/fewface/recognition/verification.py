"""Are these two the same person?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fewface.errors import InputError, PhotoError
from fewface.faces.face import Face
from fewface.images.decoding import Source
from fewface.matching.fusion import DEFAULT_RATE, check_rate
from fewface.models.weights import Choice
from fewface.recognition.photos import Looker
from fewface.recognition.recogniser import Recogniser
from fewface.recognition.sources import label
from fewface.runtime.threads import side_by_side


@dataclass(frozen=True)
class Verification:
    """The score is not a probability. `fault` is set if a face was too poor for a firm no."""

    same: bool
    score: float
    threshold: float
    fault: str | None = None

    def __bool__(self) -> bool:
        return self.same

    @classmethod
    def of(cls, score: float, threshold: float, *faces: Face) -> "Verification":
        faults = (face.quality.grave_fault for face in faces if score <= threshold)
        return cls(score > threshold, score, threshold, next(filter(None, faults), None))


def verify(
    a: Source | Face,
    b: Source | Face,
    *,
    weights: Choice = None,
    false_accept: float | None = None,
    cropped: bool = False,
    min_face: int | None = None,
    faces: tuple[int | None, int | None] = (None, None),
) -> Verification:
    """Compare the faces of two photos.

    Parameters
    ----------
    weights : path or bool, optional
        A folder of pretrained weights, or False for none. By default, any that are installed.
    false_accept : float, optional
        The share of pairs of different people that may be called the same: by default, 1%.
    faces : pair of int or None
        Which face of each photo is meant, counting from 1 at the left.

    Raises
    ------
    PhotoError
        If a photo shows no face, or several and none was picked.
    """
    check_rate(false_accept)
    if not isinstance(faces, Sequence) or len(faces) != 2:
        raise InputError("Give a face's number, or None, for each photo: (2, None).")
    recogniser = Recogniser(weights)
    looker = Looker(recogniser, cropped, min_face, to_keep=True)
    given = [(a, faces[0], "The first photo"), (b, faces[1], "The second photo")]
    found, descriptors = zip(*side_by_side(lambda one: sole_face(looker, *one), given), strict=True)
    score = recogniser.pair_scores(descriptors[0][None], descriptors[1][None]).item()
    return Verification.of(
        score, recogniser.fusion.threshold(false_accept or DEFAULT_RATE, 1), *found
    )


def sole_face(
    looker: Looker, photo: Source | Face, number: int | None, title: str = "The photo"
) -> tuple[Face, np.ndarray]:
    """A photo's only face, or the one with this `number`, and its descriptor."""
    seen = looker(label(photo, title)).required()
    count = len(seen.faces)
    if number is None and count > 1:
        raise PhotoError(f"{seen.file} shows {count} faces: say which is meant.", "several-faces")
    if not 1 <= (number := number if number is not None else 1) <= count:
        raise PhotoError(f"{seen.file} has no face {number}: it shows {count}.")
    return seen.faces[number - 1], seen.descriptors[number - 1]
