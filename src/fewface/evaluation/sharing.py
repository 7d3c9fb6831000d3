"""Features that are computed once and serve every method, split and sweep."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from fewface.evaluation.dataset import Dataset
from fewface.evaluation.protocols import Split
from fewface.runtime.memory import require_memory
from fewface.solvers.principal import leading_eigenpairs


class SharedFeatures:
    """A transformer's output for a data set.

    One that needs no fitting runs once. Any other learns from each split's training photos.
    """

    def __init__(self, dataset: Dataset, transformer: Any) -> None:
        self.names, self.image_shape = dataset.names, dataset.image_shape
        self.learner = transformer if get_tags(transformer).requires_fit else None
        self.rows = dataset.pixels
        if self.learner is None:
            self.rows = np.asarray(clone(transformer).fit_transform(self.rows))

    def for_split(self, split: Split) -> np.ndarray:
        """A row for each photo of the data set."""
        if self.learner is None:
            return self.rows
        fitted = clone(self.learner).fit(self.rows[split.training], self.names[split.training])
        return np.asarray(fitted.transform(self.rows))


class SpanFeatures(SharedFeatures):
    """The same features in a basis of the training photos' span: hundreds of values, not 10,000.

    A photo keeps its length and its inner product with each training photo, which is all that
    PCA and kernels see. The inner products are taken once; a split factorises only those among
    its training photos. The transformer must need no fitting.
    """

    def __init__(self, dataset: Dataset, transformer: Any) -> None:
        super().__init__(dataset, transformer)
        require_memory(
            8 * (self.rows.size + len(dataset) ** 2), f"Comparing {len(dataset):,} photos"
        )
        rows = self.rows.astype(np.float64)
        self.rows = rows @ rows.T

    def for_split(self, split: Split) -> np.ndarray:
        products = self.rows[:, split.training]
        values, vectors = leading_eigenpairs(products[split.training])
        inside = products @ (vectors / np.sqrt(values))
        outside = np.sqrt(np.maximum(self.rows.diagonal() - np.sum(inside**2, axis=1), 0))
        outside[split.training] = 0
        return np.column_stack([inside, outside])
