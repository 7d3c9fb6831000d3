"""What every method shares: validation, batching and prediction from one score matrix."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from math import prod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from fewface.errors import InputError
from fewface.runtime.batching import batches, slices
from fewface.runtime.memory import require_memory

PROBES_PER_BATCH = 1024


class Identifier(ClassifierMixin, BaseEstimator, ABC):
    """A method supplies `_fit` and `_scores`; everything else follows from them.

    What `_fit` learns goes in attributes that end in ``_`` and hold arrays or plain numbers,
    so that a gallery can store any method without pickling it.
    """

    @abstractmethod
    def _fit(self, X: np.ndarray, owner: np.ndarray) -> None:
        """Learn from `X`, in the caller's dtype; `owner` is each row's index in `classes_`."""

    @abstractmethod
    def _scores(self, X: np.ndarray) -> np.ndarray:
        """Score one batch of probes, in the caller's dtype."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Enrol the rows of `X`, (n_photos, n_features), under the names `y`."""
        photos, names = validate_data(self, X, y)
        self.classes_, owner = number_names(names)
        self._fit(photos, owner)
        return self

    def identity_scores(self, X: ArrayLike) -> np.ndarray:
        """Score each probe against each enrolled person.

        Returns
        -------
        ndarray of shape (n_probes, n_identities)
            Columns in `classes_` order; higher is more alike. Not probabilities.
        """
        probes = self._probes(X)
        shape = len(probes), len(self.classes_)
        require_memory(8 * prod(shape), "Scoring {:,} probes against {:,} people".format(*shape))
        scores = np.empty((0, 0))
        for rows in slices(len(probes), PROBES_PER_BATCH):
            batch = self._scores(probes[rows])
            if rows.start == 0:
                scores = np.empty(shape, batch.dtype)
            scores[rows] = batch
        return scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Name the best-scoring person for each probe."""
        best = [self._scores(batch).argmax(axis=1) for batch in self._batches(X)]
        return self.classes_[np.concatenate(best)]

    def _probes(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False)

    def _batches(self, X: ArrayLike) -> Iterator[np.ndarray]:
        return batches(self._probes(X), PROBES_PER_BATCH)


def number_names(names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct names, sorted, and each photo's index among them."""
    # Not check_classification_targets, which warns at one photo a person.
    kind = type_of_target(names, input_name="y", raise_unknown=True)
    if kind not in ("binary", "multiclass"):
        raise InputError(f"Unknown label type: {kind}. Give each photo one name or number.")
    return np.unique(names, return_inverse=True)
