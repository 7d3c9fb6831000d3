"""The steps of the `face_recognition` package, written on dlib, for timing and scoring beside."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from PIL import Image

from fewface.models.weights import ALIGNER, RESNET, Weights, import_dlib, load_weights

TOLERANCE = 0.6
"""The distance below which `face_recognition` calls two faces one person."""

HOG_WINDOW = 80
"""The smallest face that HOG looks for; each upsampling halves it."""


def packaged_weights() -> Weights:
    """The copy in `face-recognition-models`, whose import needs the retired pkg_resources."""
    package = distribution("face-recognition-models")
    return load_weights(str(package.locate_file("face_recognition_models/models")))


class FaceRecognition:
    """Load, find by HOG, align by five points, embed, take the nearest neighbour."""

    def __init__(self) -> None:
        folder = packaged_weights().folder
        self.dlib = import_dlib()
        self.detector = self.dlib.get_frontal_face_detector()
        self.aligner = self.dlib.shape_predictor(str(folder / ALIGNER))
        self.resnet = self.dlib.face_recognition_model_v1(str(folder / RESNET))

    def encode_photo(self, path: Path, upsample: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (left, top, width, height), (n_faces, 4), and embeddings, (n_faces, 128)."""
        photo = _load(path)
        found = self.detector(photo, upsample)
        boxes = [(box.left(), box.top(), box.width(), box.height()) for box in found]
        embeddings = [self._embed(photo, box) for box in found]
        return np.reshape(boxes, (-1, 4)), np.reshape(embeddings, (-1, 128))

    def encode_crop(self, path: Path) -> np.ndarray:
        """A ready crop's embedding, with the whole image given as the face's location."""
        photo = _load(path)
        return self._embed(photo, self.dlib.rectangle(0, 0, photo.shape[1], photo.shape[0]))

    def _embed(self, photo: np.ndarray, box: object) -> np.ndarray:
        return np.array(self.resnet.compute_face_descriptor(photo, self.aligner(photo, box), 1))


def nearest(enrolled: np.ndarray, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each probe embedding, the nearest enrolled row and its distance."""
    distances = np.reshape(
        [np.linalg.norm(enrolled - probe, axis=1) for probe in probes], (-1, len(enrolled))
    )
    return distances.argmin(axis=1), distances.min(axis=1)


def _load(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.array(image.convert("RGB"))
