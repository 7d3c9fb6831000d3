"""Identify by the nearest enrolled photo, in whatever space a method learns."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from fewface.errors import InputError
from fewface.features.base import require_count
from fewface.features.principal import Principal
from fewface.methods.base import PROBES_PER_BATCH, Identifier
from fewface.solvers.devices import Array, namespace, to_numpy
from fewface.solvers.memory import require_memory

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


class Matcher(Identifier):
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
        classes, owner = np.unique(names, return_inverse=True)
        batches = (photos[rows] for rows in gen_batches(len(photos), PROBES_PER_BATCH))
        self._keep(self._embed_all(batches), owner)
        self.classes_ = classes
        return self

    def _fit(self, X: np.ndarray, owner: np.ndarray) -> None:
        if self.metric not in METRICS:
            raise InputError(f"Unknown metric {self.metric!r}: choose {' or '.join(METRICS)}.")
        self._keep(to_numpy(self._learn(X, owner, namespace(self.device))), owner)

    def _keep(self, embedded: np.ndarray, owner: np.ndarray) -> None:
        order = np.argsort(owner, kind="stable")
        self.gallery_ = embedded[order]
        self.first_photo_ = np.flatnonzero(np.diff(owner[order], prepend=-1))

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


class NearestNeighbour(Matcher):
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


class Projector(TransformerMixin, Matcher):
    """A matcher that is also a transformer, and starts from the training photos' mean, `mean_`."""

    mean_: np.ndarray

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Place each row of `X` in the space in which photos are compared."""
        return self._embed_all(self._batches(X))

    def scores_by_dimension(self, X: ArrayLike, dimensions: Iterable[int]) -> Iterator[np.ndarray]:
        """Yield, for each k, the `identity_scores` of the first k columns of `transform` alone."""
        probes = self.transform(X)
        for k in dimensions:
            require_count("A dimension", k)
            batches = (probes[rows, :k] for rows in gen_batches(len(probes), PROBES_PER_BATCH))
            yield np.concatenate([self._match(one, self.gallery_[:, :k], np) for one in batches])

    def _centred(self, X: np.ndarray, xp: Any) -> Array:
        centred = xp.astype(xp.asarray(X), xp.float64)
        centred -= xp.asarray(self.mean_)
        return centred

    def _finish(self, outputs: Array, xp: Any) -> Array:
        """A last step, applied to training photos and probes alike."""
        return outputs


class LinearProjector(Projector):
    """A method supplies `_directions` among the principal components; `axes_` is the result.

    Its answers are the same on the photos' coordinates in any orthonormal basis of the training
    photos' span, so that methods can share one factorisation.
    """

    @abstractmethod
    def _directions(self, coordinates: Array, owner: np.ndarray, xp: Any) -> Array:
        """The columns, (rank, n_outputs), on which to project `Principal.coordinates`."""

    def _learn(self, X: np.ndarray, owner: np.ndarray, xp: Any) -> Array:
        n_people = len(self.classes_)
        require_memory(
            8 * n_people * (3 * len(X) + 2 * X.shape[1]),
            f"{type(self).__name__} on {n_people:,} people",
        )
        mean, axes, outputs = self._linear_map(X, owner, xp)
        self.mean_, self.axes_ = to_numpy(mean), to_numpy(axes)
        return self._finish(outputs, xp)

    def _linear_map(self, X: np.ndarray, owner: np.ndarray, xp: Any) -> tuple[Array, Array, Array]:
        """The mean, the axes, and ``(X - mean) @ axes``."""
        principal = Principal(X, xp)
        directions = self._directions(principal.coordinates, owner, xp)
        return principal.mean, principal.axes(directions), principal.coordinates @ directions

    def _embed(self, X: np.ndarray, xp: Any) -> Array:
        return self._finish(self._centred(X, xp) @ xp.asarray(self.axes_), xp)
