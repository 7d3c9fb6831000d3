"""The default method as a scikit-learn estimator."""

import numpy as np

from fewface.features.geometry import Shape, as_images
from fewface.methods.base import Identifier
from fewface.methods.window_bank import WindowBank


class FewFace(Identifier):
    """Filter banks over the windows of a grey face crop of any size and pixel range."""

    def __init__(self, image_shape: Shape | None = None, *, device: str = "cpu") -> None:
        self.image_shape = image_shape
        self.device = device

    def _fit(self, X: np.ndarray, owner: np.ndarray) -> None:
        self.bank_ = WindowBank(self.device)
        self.bank_.add(as_images(X, self.image_shape), owner)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.bank_.scores(as_images(X, self.image_shape))
