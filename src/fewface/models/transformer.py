"""The pretrained embedding as one more feature."""

from os import PathLike

import cv2
import numpy as np

from fewface.faces.batch import FaceBatch
from fewface.features.base import Describer, stretch
from fewface.features.geometry import Shape, as_images
from fewface.models.finding import align_crop
from fewface.models.registry import load_models
from fewface.models.weights import choose_weights


class Embedding(Describer):
    """SFace's embedding of a grey crop, aligned first: 128 values of unit length.

    Parameters
    ----------
    image_shape : (height, width), optional
        Of a crop of any size and pixel range; by default a square.
    weights : path, optional
        The folder of the weights; by default the installed ones.
    """

    def __init__(
        self, image_shape: Shape | None = None, *, weights: str | PathLike[str] | None = None
    ) -> None:
        self.image_shape = image_shape
        self.weights = weights

    def _describe(self, X: np.ndarray) -> np.ndarray:
        crops = as_images(np.rint(255 * stretch(X)).astype(np.uint8), self.image_shape)
        models = load_models(choose_weights(self.weights or True))
        photos = (cv2.cvtColor(crop, cv2.COLOR_GRAY2RGB) for crop in crops)
        faces = FaceBatch([align_crop(models.detector, photo)[0] for photo in photos])
        rows = models.embedders["sface"].embed(faces, mirror=False)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)
