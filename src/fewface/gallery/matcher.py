"""A gallery's recognisers, which take the same photos and are changed together."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import Self, cast

import numpy as np

from fewface.gallery import recognisers
from fewface.gallery.recognisers import Local, Recogniser
from fewface.images import Face

# For each recogniser, in order: crops, then embeddings where the gallery has weights.
Samples = list[np.ndarray]
# For each recogniser, in the same order: (n_faces, n_people).
Scores = list[np.ndarray]

BATCH = 256


def as_samples(faces: Iterable[Face], embeddings: Sequence[np.ndarray]) -> Samples:
    crops = np.array([face.crop for face in faces])
    return [crops, np.array(embeddings)] if len(embeddings) else [crops]


def correlations(crops: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of pixels, (n_crops, n_others); 0 for a blank crop."""

    def unit(images: np.ndarray) -> np.ndarray:
        rows = images.reshape(len(images), -1).astype(np.float32)
        rows -= rows.mean(axis=1, keepdims=True)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)

    return unit(crops) @ unit(others).T


class Matcher:
    """Recognisers by method name: the local method's, then perhaps the embedding's."""

    def __init__(self, parts: Mapping[str, Recogniser], device: str) -> None:
        self.parts = dict(parts)
        self.device = device

    @classmethod
    def empty(cls, methods: Iterable[str], device: str) -> Self:
        return cls({name: recognisers.restore(name, {}, {}, device) for name in methods}, device)

    @property
    def local(self) -> Local:
        return cast(Local, next(iter(self.parts.values())))

    @property
    def identities(self) -> np.ndarray:
        return self.local.identities

    def copy(self) -> "Matcher":
        return Matcher({name: copy(part) for name, part in self.parts.items()}, self.device)

    def _paired(self, samples: Samples) -> Iterator[tuple[Recogniser, np.ndarray]]:
        return zip(self.parts.values(), samples, strict=True)

    def add(self, samples: Samples, keys: np.ndarray) -> None:
        for part, own in self._paired(samples):
            part.add(own, keys)

    def remove(self, samples: Samples, keys: np.ndarray) -> None:
        for part, own in self._paired(samples):
            part.remove(own, keys)

    def scores(self, samples: Samples) -> Scores:
        return [part.scores(own) for part, own in self._paired(samples)]

    def without(self, samples: Samples, keys: np.ndarray) -> Callable[[Samples], Scores]:
        """The `scores` of a matcher that never held these photos, and still holds some."""
        rests = [part.without(own, keys) for part, own in self._paired(samples)]
        return lambda probes: [rest(own) for rest, own in zip(rests, probes, strict=True)]

    def holds_exactly(self, samples: Samples, keys: np.ndarray) -> bool:
        """Whether these, all of their people's photos, give the templates that are held."""
        fresh = self.empty(self.parts, self.device)
        fresh.add(samples, keys)
        return all(
            np.array_equal(part.template(key), fresh.parts[name].template(key))
            for name, part in self.parts.items()
            for key in set(keys.tolist())
        )
