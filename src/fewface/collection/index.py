"""A collection's faces in memory."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fewface.matching.clustering import cluster
from fewface.matching.fusion import Fusion
from fewface.matching.learning import Learner
from fewface.recognition.recogniser import descriptor_size, fusion_of
from fewface.runtime.batching import rows_by_key
from fewface.runtime.memory import require_memory
from fewface.storage.collection import FaceRow, FileRow
from fewface.storage.store import Store, Transaction

BYTES_A_FACE = 5000


class Index:
    """A face's place in `faces` is its row in every array.

    Faces and files that were only looked at, and are not remembered, have negative numbers.
    """

    def __init__(
        self,
        fusion: Fusion,
        files: Sequence[FileRow],
        faces: Sequence[FaceRow],
        descriptors: np.ndarray,
    ) -> None:
        self.fusion, self.faces, self.descriptors = fusion, faces, descriptors
        self.files = {file.id: file for file in files}
        numbers = [
            (face.id, face.file, face.picture or 0, face.cluster or face.id) for face in faces
        ]
        self.ids, self.file_ids, self.pictures, self.clusters = (
            np.array(numbers, int).reshape(-1, 4).T.copy()
        )
        self.learner = Learner(fusion, descriptors)

    @classmethod
    def read(cls, stored: Transaction, fusion: Fusion) -> "Index":
        count = stored.faces.count()
        require_memory(BYTES_A_FACE * count, f"A collection of {count:,} faces")
        faces = stored.faces.all()
        pictures = [face.picture or 0 for face in faces]
        return cls(
            fusion,
            stored.files.all(),
            faces,
            stored.pictures.descriptors(pictures, descriptor_size(fusion)),
        )

    @cached_property
    def order(self) -> np.ndarray:
        """The rows in order of file, then of time, then from left to right."""
        places = {file: place for place, file in enumerate(self.files)}
        keys = [(face.box[0], face.start or 0, places[face.file]) for face in self.faces]
        return np.lexsort(np.array(keys).reshape(-1, 3).T)

    @cached_property
    def _by_file(self) -> dict[int, np.ndarray]:
        return {
            file: self.order[own] for file, own in rows_by_key(self.file_ids[self.order]).items()
        }

    def rows_of(self, file: int) -> np.ndarray:
        return self._by_file.get(file, self.ids[:0])


def grouped(fusion: Fusion, faces: Sequence[FaceRow], descriptors: np.ndarray) -> np.ndarray:
    """Each face's cluster. A new one is numbered after a face in it, and keeps that number."""
    labels = np.array([face.cluster or face.id for face in faces])
    # One person has many tracks in a video.
    photos = np.array([2 * face.file if face.time is None else 2 * face.id + 1 for face in faces])
    return cluster(
        fusion, descriptors, photos, labels, np.array([not face.cluster for face in faces])
    )


def group_new_faces(store: Store) -> None:
    """Sort in the faces that have no cluster yet. Writers need not wait for it."""
    with store.read() as stored:
        if not stored.faces.any_ungrouped():
            return
        faces, fusion = stored.faces.all(), fusion_of(stored.settings.get("model"))
        pictures = [face.picture or 0 for face in faces]
        descriptors = stored.pictures.descriptors(pictures, descriptor_size(fusion))
    pairs = zip(grouped(fusion, faces, descriptors).tolist(), faces, strict=True)
    with store.write(derived=True) as stored:
        stored.faces.set_clusters((label, own.id) for label, own in pairs if label != own.cluster)
        stored.mark("collection")
