"""Stored faces as the pretrained network sees them."""

from collections.abc import Sequence

import numpy as np

from fewface.faces.face import PICTURE, Face
from fewface.faces.pose import cut
from fewface.models.network import CHIP_SIDE, EMBEDDING_SIZE, Network, load_network
from fewface.models.weights import Weights

CHIP = PICTURE._replace(width=CHIP_SIDE, height=CHIP_SIDE)
# dlib's box round a face, in face widths.
BOX_SIDE = 1.08


def embed_faces(faces: Sequence[Face], weights: Weights) -> np.ndarray:
    """dlib's embeddings, (n_faces, 128) of float32; compare them by Euclidean distance."""
    network = load_network(weights)
    rows = [_embed(network, face.picture) for face in faces]
    return np.array(rows, dtype=np.float32).reshape(-1, EMBEDDING_SIZE)


def _embed(network: Network, picture: np.ndarray) -> np.ndarray:
    # One view by each aligner, one of them mirrored, so that their errors differ.
    pose = PICTURE.pose
    mirror = network.chip(picture[:, ::-1], pose.centre, BOX_SIDE * pose.width)
    return network.embed(cut(picture, pose, CHIP), mirror)
