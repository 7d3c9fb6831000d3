"""The pretrained embedding as one more feature."""

from os import PathLike

import cv2
import numpy as np

from fewface.features.base import Describer, stretch
from fewface.features.geometry import Shape, as_images
from fewface.models.network import CHIP_SIDE, Network, load_network
from fewface.models.weights import load_weights

# The side of the box round a face, over the mean side of a usual crop.
FACE_SHARE = 0.95


class Embedding(Describer):
    """dlib's ResNet embedding of a grey crop, aligned first: 128 values, for Euclidean distance.

    Parameters
    ----------
    image_shape : (height, width), optional
        Of a crop of any size and pixel range; by default a square.
    weights : path, optional
        The folder of the weights; by default those that `fewface weights` installed.
    """

    def __init__(
        self, image_shape: Shape | None = None, *, weights: str | PathLike[str] | None = None
    ) -> None:
        self.image_shape = image_shape
        self.weights = weights

    def _describe(self, X: np.ndarray) -> np.ndarray:
        crops = as_images(np.rint(255 * stretch(X)).astype(np.uint8), self.image_shape)
        network = load_network(load_weights(self.weights))
        return np.array([_embed(network, crop) for crop in crops])


def _embed(network: Network, crop: np.ndarray) -> np.ndarray:
    zoom = CHIP_SIDE / crop.size**0.5
    height, width = (max(1, round(zoom * side)) for side in crop.shape)
    smoothing = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    grey = cv2.resize(crop, (width, height), interpolation=smoothing)
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    centre, side = complex(width, height) / 2, FACE_SHARE * CHIP_SIDE
    return network.embed(network.chip(picture, centre, side))
