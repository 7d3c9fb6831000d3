"""Stored faces as the pretrained network sees them."""

from collections.abc import Sequence

import numpy as np

from fewface.features.network import load_network
from fewface.features.weights import Weights
from fewface.images.face import PICTURE, Face


def embed_faces(faces: Sequence[Face], weights: Weights) -> np.ndarray:
    """dlib's embeddings, (n_faces, 128) of float32; compare them by Euclidean distance."""
    centre, width = PICTURE.pose
    return load_network(weights).embed((face.picture for face in faces), centre, abs(width))
