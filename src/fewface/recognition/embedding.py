"""Faces as vectors, for a search index or a model of one's own."""

from dataclasses import dataclass, field

import numpy as np

from fewface.errors import PhotoError
from fewface.faces.batch import FaceBatch
from fewface.faces.face import Face
from fewface.images.decoding import open_photo
from fewface.models.weights import Choice
from fewface.recognition.photos import Looker, in_batches
from fewface.recognition.recogniser import DESCRIPTOR_VERSION, Recogniser
from fewface.recognition.sources import Labelled, Photos, label_all
from fewface.runtime.batching import batches
from fewface.runtime.threads import side_by_side

FACES_AT_ONCE = 8


@dataclass(frozen=True)
class Embeddings:
    """A row a face, in order of photo and then left to right.

    `vectors` have unit length; compare them by their product, and only under one `model`.
    `skipped` says why a photo has no row.
    """

    model: str
    vectors: np.ndarray = field(repr=False)
    files: tuple[str, ...]
    faces: tuple[Face, ...]
    skipped: dict[str, str]


def embed(
    photos: Photos, *, weights: Choice = None, cropped: bool = False, min_face: int | None = None
) -> Embeddings:
    """Embed every face of some photos, folders or `Face`s: by SFace, if there are weights."""
    looker = Looker(Recogniser(weights), cropped, min_face)
    name, embedder = list(looker.recogniser.models.embedders.items())[-1]
    skipped = {}

    def find(photo: Labelled) -> list[tuple[str, Face]]:
        try:
            faces = (
                [photo.source]
                if isinstance(photo.source, Face)
                else looker.find(open_photo(photo.source))
            )
        except PhotoError as error:
            skipped[photo.file] = str(error)
            return []
        if not faces:
            skipped[photo.file] = "No face was found."
        return [(photo.file, face) for face in faces]

    found = [one for batch in in_batches(find, label_all(photos)) for own in batch for one in own]
    faces = tuple(face for _, face in found)
    rows = side_by_side(
        lambda few: embedder.embed(FaceBatch(few), False), list(batches(faces, FACES_AT_ONCE))
    )
    vectors = np.concatenate([np.empty((0, embedder.size), np.float32), *rows])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    model = f"{name}:v{DESCRIPTOR_VERSION}"
    return Embeddings(model, vectors, tuple(file for file, _ in found), faces, skipped)
