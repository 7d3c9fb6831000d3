"""dlib's pretrained detector, aligner and embedding. Imports no scikit-learn.

Pictures are 8-bit RGB. Points are complex, x + iy.
"""

import threading
from functools import cache, cached_property
from typing import Any

import numpy as np

from fewface.models.weights import ALIGNER, RESNET, Weights, import_dlib

EMBEDDING_SIZE = 128
CHIP_SIDE = 150
DETECTOR_WINDOW = 80
"""Pixels across the smallest face that the detector finds."""


class Network:
    """Safe to share between threads, which take turns."""

    def __init__(self, weights: Weights) -> None:
        self._dlib = import_dlib()
        self._aligner = self._dlib.shape_predictor(str(weights.folder / ALIGNER))
        self._resnet = self._dlib.face_recognition_model_v1(str(weights.folder / RESNET))
        self._lock = threading.Lock()

    @cached_property
    def _detector(self) -> Any:
        return self._dlib.get_frontal_face_detector()

    def detect(self, picture: np.ndarray) -> list[np.ndarray]:
        """The eye corners and nose of each face."""
        with self._lock:
            boxes = self._detector(picture)
        return [_points(self._aligner(picture, box)) for box in boxes]

    def chip(self, picture: np.ndarray, centre: complex, side: float) -> np.ndarray:
        """Align the face that roughly fills the square of `side` about `centre`."""
        picture = np.ascontiguousarray(picture)
        for _ in range(2):
            corners = (centre + reach * side * (1 + 1j) for reach in (-0.5, 0.5))
            box = self._dlib.rectangle(*(round(v) for c in corners for v in (c.real, c.imag)))
            shape = self._aligner(picture, box)
            # Where the detector, whose boxes the aligner learnt from, would have put the box.
            points = _points(shape)
            side = (side + 1.85 * abs(points[0] - points[2])) / 2
            centre = points.mean() + 0.09j * side
        return self._dlib.get_face_chip(picture, shape, CHIP_SIDE)

    def embed(self, *chips: np.ndarray) -> np.ndarray:
        """The mean embedding of aligned views of one face; two are steadier than one."""
        with self._lock:
            rows = self._resnet.compute_face_descriptor([chip.copy() for chip in chips])
        return np.array(rows, dtype=np.float32).mean(axis=0)


def _points(shape: Any) -> np.ndarray:
    return np.array([complex(part.x, part.y) for part in shape.parts()])


@cache
def load_network(weights: Weights) -> Network:
    return Network(weights)
