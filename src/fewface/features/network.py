"""dlib's pretrained aligner and embedding. Imports no scikit-learn, and dlib only when used."""

import threading
from collections.abc import Iterable
from functools import cache

import numpy as np

from fewface.features.weights import ALIGNER, RESNET, Weights, import_dlib

EMBEDDING_SIZE = 128


class Network:
    def __init__(self, weights: Weights) -> None:
        self._dlib = import_dlib()
        self._aligner = self._dlib.shape_predictor(str(weights.folder / ALIGNER))
        self._resnet = self._dlib.face_recognition_model_v1(str(weights.folder / RESNET))
        self._lock = threading.Lock()

    def embed(self, pictures: Iterable[np.ndarray], centre: complex, width: float) -> np.ndarray:
        """Embed 8-bit RGB pictures that each show a face of about `width` near `centre`."""
        corners = centre - width * (0.54 + 0.5j), centre + width * (0.54 + 0.58j)
        box = self._dlib.rectangle(*(round(v) for c in corners for v in (c.real, c.imag)))
        with self._lock:
            rows = [
                self._resnet.compute_face_descriptor(picture, self._aligner(picture, box))
                for picture in pictures
            ]
        return np.array(rows, dtype=np.float32).reshape(-1, EMBEDDING_SIZE)


@cache
def load_network(weights: Weights) -> Network:
    return Network(weights)
