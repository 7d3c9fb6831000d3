"""Methods that learn a space for nearest-neighbour matching, and so are transformers too."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from fewface.methods.base import PROBES_PER_BATCH
from fewface.methods.neighbours import NearestPhoto
from fewface.runtime.batching import batches
from fewface.runtime.checks import require_count
from fewface.runtime.devices import Array, to_numpy
from fewface.runtime.memory import require_memory
from fewface.solvers.principal import Principal


class Projector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, NearestPhoto):
    """Its space starts from the training photos' mean, `mean_`."""

    mean_: np.ndarray

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Place each row of `X` in the space in which photos are compared."""
        return self._embed_all(self._batches(X))

    def scores_by_dimension(self, X: ArrayLike, dimensions: Iterable[int]) -> Iterator[np.ndarray]:
        """Yield, for each k, the `identity_scores` of the first k columns of `transform` alone."""
        probes = self._embed_all(self._batches(X))
        for k in dimensions:
            require_count(dimension=k)
            leading = batches(probes[:, :k], PROBES_PER_BATCH)
            yield np.concatenate([self._match(one, self.gallery_[:, :k], np) for one in leading])

    @property
    def _n_features_out(self) -> int:
        return self.gallery_.shape[1]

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
