"""Identify by the nearest enrolled photo, in whatever space a method learns."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted, validate_data

from fewface.methods.base import PROBES_PER_BATCH, Identifier, number_names
from fewface.runtime.batching import batches
from fewface.runtime.checks import require_choice
from fewface.runtime.devices import Array, namespace, to_numpy
from fewface.runtime.memory import require_memory
from fewface.solvers.classes import first_rows

METRICS = ("cosine", "euclidean")
TIE_BREAK = 1e-9


def unit_rows(rows: Array, xp: Any) -> Array:
    lengths = xp.sqrt(xp.vecdot(rows, rows))[:, None]
    return rows / xp.where(lengths > 0, lengths, 1.0)


def similarities(probes: Array, photos: Array, metric: str, xp: Any) -> Array:
    """(n_probes, n_photos): cosines, or negated Euclidean distances."""
    if metric == "cosine":
        return unit_rows(probes, xp) @ unit_rows(photos, xp).T
    squared = xp.vecdot(probes, probes)[:, None] + xp.vecdot(photos, photos) - 2 * probes @ photos.T
    return -xp.sqrt(xp.maximum(squared, 0.0))


class NearestPhoto(Identifier):
    """A method supplies `_learn` and `_embed`; a person scores as their nearest photo does."""

    metric = "cosine"
    device = "cpu"

    @abstractmethod
    def _learn(self, X: np.ndarray, owner: np.ndarray, xp: Any) -> Array:
        """Learn the space in which photos are compared, and return `X` placed in it."""

    @abstractmethod
    def _embed(self, X: np.ndarray, xp: Any) -> Array:
        """Place one batch in that space."""

    def enrol(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Replace the enrolled photos with `X`, named `y`, and keep the space that `fit` learnt.

        The people need not be those of `fit`.
        """
        check_is_fitted(self)
        photos, names = validate_data(self, X, y, reset=False)
        classes, owner = number_names(names)
        self._keep(self._embed_all(batches(photos, PROBES_PER_BATCH)), owner)
        self.classes_ = classes
        return self

    def _fit(self, X: np.ndarray, owner: np.ndarray) -> None:
        require_choice(METRICS, metric=self.metric)
        self._keep(to_numpy(self._learn(X, owner, namespace(self.device))), owner)

    def _keep(self, embedded: np.ndarray, owner: np.ndarray) -> None:
        order = np.argsort(owner, kind="stable")
        self.gallery_ = embedded[order]
        self.first_photo_ = first_rows(owner[order])

    def _embed_all(self, batches: Iterable[np.ndarray]) -> np.ndarray:
        xp = namespace(self.device)
        return np.concatenate([to_numpy(self._embed(batch, xp)) for batch in batches])

    def _scores(self, X: np.ndarray) -> np.ndarray:
        xp = namespace(self.device)
        return self._match(self._embed(X, xp), xp.asarray(self.gallery_), xp)

    def _match(self, probes: Array, photos: Array, xp: Any) -> np.ndarray:
        alike = to_numpy(similarities(probes, photos, self.metric, xp))
        if len(self.first_photo_) == 2:
            # A space learnt on two people can be a line, where every cosine is 1 or -1.
            # Ties then go to the person with the greater share of their photos on that side.
            people = np.split(alike, self.first_photo_[1:], axis=1)
            return np.column_stack(
                [(1 - TIE_BREAK) * one.max(axis=1) + TIE_BREAK * one.mean(axis=1) for one in people]
            )
        return np.maximum.reduceat(alike, self.first_photo_, axis=1)


class NearestNeighbour(NearestPhoto):
    """The nearest enrolled photo, on the features as they are given.

    Parameters
    ----------
    metric : {"euclidean", "cosine"}
        Distances are in units of the largest value that `fit` saw.
    """

    def __init__(self, metric: str = "euclidean") -> None:
        self.metric = metric

    def _learn(self, X: np.ndarray, owner: np.ndarray, xp: Any) -> Array:
        require_memory(16 * X.size, f"Nearest neighbour on {len(X):,} photos")
        self.scale_ = max(float(X.max()), -float(X.min())) or 1.0
        return self._embed(X, xp)

    def _embed(self, X: np.ndarray, xp: Any) -> Array:
        return np.divide(X, self.scale_, dtype=np.float64)
