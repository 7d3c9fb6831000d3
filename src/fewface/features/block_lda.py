"""Tang et al.'s feature for unposed photos: Gabor and LBP, reduced by LDA block by block."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fewface.features.gabor import Gabor
from fewface.features.geometry import Shape, resolve_shape
from fewface.features.lbp import LBP
from fewface.runtime.batching import batches
from fewface.runtime.checks import require_count, require_positive
from fewface.solvers.discriminant import discriminants
from fewface.solvers.principal import Principal

LBP_CELLS = 8
PHOTOS_PER_BATCH = 256


class BlockLDA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Discriminant features of each quarter of the face, each quarter's at unit length.

    It learns from names, so fit it on training photos only.

    Parameters
    ----------
    image_shape : (height, width), or None for a square
    n_components : int
        Directions a quarter, at most; there are never more than the people less one.
    ridge : float
        Added to the within-person scatter, in units of the mean variance.
    """

    def __init__(
        self, image_shape: Shape | None = None, *, n_components: int = 140, ridge: float = 0.01
    ) -> None:
        self.image_shape = image_shape
        self.n_components = n_components
        self.ridge = ridge

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn each quarter's directions from the photos `X` and their names `y`."""
        require_count(n_components=self.n_components)
        require_positive(ridge=self.ridge)
        photos, names = validate_data(self, X, y)
        owner = np.unique(names, return_inverse=True)[1]
        self.means_, self.axes_ = [], []
        for block in self._blocks(photos):
            principal = Principal(block)
            directions = discriminants(principal.coordinates, owner, self.ridge)
            self.means_.append(principal.mean)
            self.axes_.append(principal.axes(directions[:, : self.n_components]))
        self._n_features_out = sum(axes.shape[1] for axes in self.axes_)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Turn rows of grey pixels into the four quarters' features, side by side."""
        check_is_fitted(self)
        photos = validate_data(self, X, reset=False)
        projected = [self._project(batch) for batch in batches(photos, PHOTOS_PER_BATCH)]
        return np.concatenate(projected, dtype=np.float32)

    def _project(self, photos: np.ndarray) -> np.ndarray:
        quarters = zip(self._blocks(photos), self.means_, self.axes_, strict=True)
        return np.hstack([normalize((block - mean) @ axes) for block, mean, axes in quarters])

    def _blocks(self, photos: np.ndarray) -> list[np.ndarray]:
        n = len(photos)
        shape = resolve_shape(self.image_shape, photos.shape[1])
        # Arrays, even where scikit-learn is set to give data frames.
        gabor = Gabor(shape).set_output(transform="default")
        lbp = LBP(shape, cells=LBP_CELLS).set_output(transform="default")
        rows, columns = (len(range(0, size, gabor.step)) for size in shape)
        waves = gabor.transform(photos).reshape(n, -1, rows, columns)
        patterns = np.moveaxis(lbp.transform(photos).reshape(n, LBP_CELLS, LBP_CELLS, -1), -1, 1)
        return [np.hstack(pair) for pair in zip(_quarters(waves), _quarters(patterns), strict=True)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _quarters(maps: np.ndarray) -> list[np.ndarray]:
    """Split (n, channels, rows, columns) in four rows of unit length; odd sizes share a line."""
    rows, columns = ((slice((size + 1) // 2), slice(size // 2, None)) for size in maps.shape[2:])
    return [
        normalize(maps[:, :, down, across].reshape(len(maps), -1))
        for down in rows
        for across in columns
    ]
