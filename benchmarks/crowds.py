"""Galleries and collections of any size, of made-up descriptors: for timing, never for accuracy."""

import numpy as np

from fewface import Gallery
from fewface.matching.descriptors import VALUE_STEPS, Vectors
from fewface.matching.fusion import Fusion
from fewface.names import Identity
from fewface.recognition import Recogniser
from fewface.runtime.batching import slices
from fewface.storage.collection import FaceRow, FileRow
from fewface.storage.store import Store

BOX = (0, 0, 100, 100)
FACES_A_FILE = 4


def descriptors(fusion: Fusion, people: np.ndarray, seed: int = 0) -> np.ndarray:
    """A face for each number. They score about as everyday photos do, of one person or of two."""
    shared, rng = fusion.strength / fusion.spread.sum(), np.random.default_rng(seed)
    size, parts = len(fusion.spread), []
    for few in slices(len(people), 4096):
        own = np.array([np.random.default_rng([one, 1]).normal(size=size) for one in people[few]])
        values = np.sqrt(shared) * own + np.sqrt(1 - shared) * rng.normal(size=own.shape)
        values *= np.sqrt(fusion.spread)
        norm = np.sqrt(values**2 @ fusion.spread)
        weight = np.full_like(norm, fusion.strength)
        parts.append(Vectors(values * VALUE_STEPS, 0 * norm, weight, norm).descriptors())
    return np.concatenate(parts)


def _fusion(gallery: Gallery) -> Fusion:
    gallery.create()
    return Recogniser(gallery.info().weights or False).fusion


def enrol_crowd(gallery: Gallery, people: int, photos: int) -> None:
    owner = np.arange(people).repeat(photos)
    rows = descriptors(_fusion(gallery), owner, seed=1)
    with Store(gallery.path).write() as stored:
        numbers = [stored.people.add(Identity(f"Person {one}", None, {})) for one in range(people)]
        for number, row in enumerate(rows):
            picture = stored.pictures.add(b"enrolled %d" % number, row)
            stored.photos.add(numbers[owner[number]], picture, BOX, "")


def remember_crowd(gallery: Gallery, people: np.ndarray) -> None:
    """As if scanned, a face for each number."""
    rows = descriptors(_fusion(gallery), people, seed=2)
    with Store(gallery.path).write() as stored:
        for few in slices(len(rows), FACES_A_FILE):
            path = f"/photos/{few.start}.jpg"
            file = stored.files.save(FileRow(0, path, "", "", b"", "", b"-", 1, 1, None, None))
            for number, row in enumerate(rows[few], few.start):
                picture = stored.pictures.add(b"scanned %d" % number, row)
                stored.faces.save(FaceRow(0, file, picture, BOX))
        stored.mark("collection")
