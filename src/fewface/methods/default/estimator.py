"""The default method as a scikit-learn estimator."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from fewface.errors import NotEnrolledError
from fewface.features.geometry import Shape, as_images
from fewface.methods.base import Identifier
from fewface.methods.default.backend import Backend
from fewface.methods.default.bank import FilterBank


class FewFace(Identifier):
    """Filter banks over the windows of a grey face crop, with nothing to tune.

    Parameters
    ----------
    image_shape : (height, width), or None for a square
        Crops may have any size and pixel range, but should all frame the face alike.
    device : {"cpu", "cuda"}
    """

    def __init__(self, image_shape: Shape | None = None, *, device: str = "cpu") -> None:
        self.image_shape = image_shape
        self.device = device

    def _fit(self, X: np.ndarray, owner: np.ndarray) -> None:
        cells = Backend(self.device).describe(as_images(X, self.image_shape))
        self.bank_ = FilterBank(cells, owner, self.device)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.bank_.score_crops(as_images(X, self.image_shape))

    def regions(self, X: ArrayLike, name: object) -> np.ndarray:
        """Show which parts of each probe speak for the enrolled person `name`.

        Returns
        -------
        ndarray of shape (n_probes, 24, 20)
            A map over each crop: 0 where it matches no better than an unrelated face would.
        """
        probes = as_images(self._probes(X), self.image_shape)
        if name not in (names := self.classes_.tolist()):
            raise NotEnrolledError(f"Nobody called {name!r} was among the names given to fit.")
        return np.array([self.bank_.regions(probe, names.index(name)) for probe in probes])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's accuracy check uses points in a plane, which have no texture.
        tags.classifier_tags.poor_score = True
        return tags
