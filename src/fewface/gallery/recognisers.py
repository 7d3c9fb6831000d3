"""Any method, and the embedding, behind the default method's add-and-remove interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Protocol, Self

import cv2
import numpy as np

from fewface.methods.default.bank import WindowBank
from fewface.methods.registry import DEFAULT_METHOD, make_method

if TYPE_CHECKING:
    from fewface.methods.base import Identifier

EMBEDDING = "embedding"
METHOD_SHAPE = (40, 32)
PATCH = 8
MOST_LEAD = 100

Scoring = Callable[[np.ndarray], np.ndarray]


class Recogniser(Protocol):
    """See `WindowBank`. Samples are crops or embeddings, one a photo. A `copy` is independent."""

    @property
    def identities(self) -> np.ndarray: ...
    def add(self, samples: np.ndarray, keys: np.ndarray, /) -> None: ...
    def remove(self, samples: np.ndarray, keys: np.ndarray, /) -> None: ...
    def scores(self, samples: np.ndarray, /) -> np.ndarray: ...
    def without(self, samples: np.ndarray, keys: np.ndarray, /) -> Scoring: ...
    def stranger_scores(self, keys: Sequence[int], most: int, /) -> list[np.ndarray]: ...
    def template(self, key: int, /) -> np.ndarray: ...
    def shared_state(self) -> dict[str, np.ndarray]: ...


class Local(Recogniser, Protocol):
    """A recogniser of crops."""

    def regions(self, crop: np.ndarray, key: int, /) -> np.ndarray:
        """A coarse map over the crop of what carries the person's score."""


class _Refitted(ABC):
    """Keeps a row a photo, in sorted order, and fits anew when next asked after a change."""

    def __init__(self, shared: Mapping[str, np.ndarray], rows: Mapping[int, np.ndarray]) -> None:
        self._rows = dict(rows)
        self._fit = dict(shared)

    @abstractmethod
    def _describe(self, samples: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _score(self, rows: np.ndarray) -> np.ndarray: ...

    def scores(self, samples: np.ndarray) -> np.ndarray:
        return self._score(self._describe(samples))

    @property
    def identities(self) -> np.ndarray:
        return np.array(sorted(self._rows), dtype=np.int64)

    def add(self, samples: np.ndarray, keys: np.ndarray) -> None:
        for row, key in zip(self._describe(samples), keys.tolist(), strict=True):
            self._rows[key] = np.stack(sorted([*self._rows.get(key, ()), row], key=bytes))
        self._fit = {}

    def remove(self, samples: np.ndarray, keys: np.ndarray) -> None:
        for row, key in zip(self._describe(samples), keys.tolist(), strict=True):
            rows = self._rows.pop(key)
            if len(rows) > 1:
                self._rows[key] = np.delete(rows, (rows == row).sum(axis=1).argmax(), axis=0)
        self._fit = {}

    def without(self, samples: np.ndarray, keys: np.ndarray) -> Scoring:
        rest = copy(self)
        rest.remove(samples, keys)
        return rest.scores

    def stranger_scores(self, keys: Sequence[int], most: int) -> list[np.ndarray]:
        rest = copy(self)
        people, rest._fit = [rest._rows.pop(key)[:most] for key in keys], {}
        scores = rest._score(np.concatenate(people))
        return np.split(scores, np.cumsum([len(own) for own in people[:-1]]))

    def template(self, key: int) -> np.ndarray:
        return self._rows[key]

    def shared_state(self) -> dict[str, np.ndarray]:
        return {}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _rows=dict(self._rows))
        return twin


class NearestEmbedding(_Refitted):
    """Scores a person by the negated distance to the nearest of their embeddings."""

    def _describe(self, samples: np.ndarray) -> np.ndarray:
        return samples

    def _score(self, rows: np.ndarray) -> np.ndarray:
        if not self._fit:
            people = [self._rows[key] for key in self.identities]
            self._fit = {
                "rows": np.concatenate(people, dtype=np.float64),
                "starts": np.cumsum([0, *map(len, people[:-1])]),
            }
        held, probes = self._fit["rows"], rows.astype(np.float64)
        squares = np.vecdot(held, held) - 2 * probes @ held.T + np.vecdot(probes, probes)[:, None]
        return -np.sqrt(np.minimum.reduceat(squares, self._fit["starts"], axis=1).clip(0))


class AnyMethod(_Refitted):
    """A method of the registry on small equalised crops, as the papers run them."""

    def __init__(
        self,
        method: str,
        shared: Mapping[str, np.ndarray],
        rows: Mapping[int, np.ndarray],
        device: str,
    ) -> None:
        super().__init__(shared, rows)
        self._method, self._device = method, device

    def _describe(self, samples: np.ndarray) -> np.ndarray:
        small = [cv2.resize(c, METHOD_SHAPE[::-1], interpolation=cv2.INTER_AREA) for c in samples]
        return np.array([cv2.equalizeHist(crop).ravel() for crop in small])

    def _estimator(self) -> "Identifier":
        return make_method(self._method, image_shape=METHOD_SHAPE, device=self._device)

    def _order(self) -> np.ndarray:
        """People by their photos, not their keys: seeded methods then ignore who came first."""
        return np.array(sorted(self._rows, key=lambda key: self._rows[key].tobytes()))

    def shared_state(self) -> dict[str, np.ndarray]:
        if self._rows and not self._fit:
            keys = self._order()
            rows = [self._rows[key] for key in keys]
            labels = np.repeat(np.arange(len(rows)), list(map(len, rows)))
            learnt = vars(self._estimator().fit(np.concatenate(rows), labels))
            arrays = {name: np.asarray(learnt[name]) for name in learnt if name.endswith("_")}
            self._fit = arrays | {"columns": keys.argsort()}
        return self._fit

    def _score(self, rows: np.ndarray) -> np.ndarray:
        """The lead over the runner-up, as a share of the range of all but the best.

        A method's own scores are often bounded, so that no exponential tail would fit them.
        """
        scores = self._method_scores(rows)
        ranked = np.sort(scores, axis=1)
        last, second, first = ranked[:, :1], ranked[:, -2:-1], ranked[:, -1:]
        return (scores - second) / (second - last + (first - second) / MOST_LEAD + 1e-30)

    def regions(self, crop: np.ndarray, key: int) -> np.ndarray:
        """Methods do not say, so cover each patch in turn and see how far the score falls."""
        rows, columns = np.indices(crop.shape) // PATCH
        patches = rows * (columns.max() + 1) + columns
        covered = [np.where(patches == n, int(crop.mean()), crop) for n in np.unique(patches)]
        scores = self._method_scores(self._describe(np.array([crop, *covered], dtype=crop.dtype)))
        own = scores[:, np.searchsorted(self.identities, key)]
        return (own[0] - own[1:]).clip(0).reshape(rows.max() + 1, -1)

    def _method_scores(self, rows: np.ndarray) -> np.ndarray:
        estimator, fit = self._estimator(), self.shared_state()
        for name, value in fit.items():
            if name.endswith("_"):
                setattr(estimator, name, value if value.ndim else value.item())
        return estimator.identity_scores(rows)[:, fit["columns"]]


def restore(
    method: str, shared: Mapping[str, np.ndarray], templates: Mapping[int, np.ndarray], device: str
) -> Recogniser:
    """A recogniser from its stored parts; an empty one from none."""
    if method == EMBEDDING:
        return NearestEmbedding(shared, templates)
    if method != DEFAULT_METHOD:
        return AnyMethod(method, shared, templates, device)
    return WindowBank.restore(shared, templates, device) if templates else WindowBank(device)
