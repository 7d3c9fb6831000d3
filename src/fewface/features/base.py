"""What the transformers share: validation, batching and freedom from the pixels' scale."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from fewface.runtime.batching import slices
from fewface.runtime.memory import require_memory

# Few enough that the intermediates stay in the cache of a CPU.
PIXELS_PER_BATCH = 2**16


class Describer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """Describes each photo on its own, in float32, so that it needs no fitting."""

    @abstractmethod
    def _describe(self, X: np.ndarray) -> np.ndarray:
        """Features of one batch of rows, in the caller's dtype; the first axis is the photo."""

    def _batch_pixels(self) -> int:
        return PIXELS_PER_BATCH

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check `X` and the parameters; nothing is learnt but the number of features."""
        self._n_features_out = self._describe(validate_data(self, X)[:1]).size
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Turn rows of grey pixels into rows of features."""
        photos = validate_data(self, X, reset=False)
        features = np.empty((0, 0), dtype=np.float32)
        for rows in slices(len(photos), max(1, self._batch_pixels() // photos.shape[1])):
            described = self._describe(photos[rows])
            if rows.start == 0:
                shape = (len(photos), described[0].size)
                job = f"{type(self).__name__} on {len(photos):,} photos"
                require_memory(4 * shape[0] * shape[1], job)
                features = np.empty(shape, dtype=np.float32)
            features[rows].reshape(described.shape)[...] = described
        return features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def stretch(X: np.ndarray) -> np.ndarray:
    """Map each row's range onto 0 to 1, in float64; a blank row becomes zeros."""
    rows = X.astype(np.float64)
    rows -= rows.min(axis=1, keepdims=True)
    span = rows.max(axis=1, keepdims=True)
    rows /= np.where(span > 0, span, 1)
    return rows
