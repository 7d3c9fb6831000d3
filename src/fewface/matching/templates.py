"""A template stands for all of a person's faces, and scores impostors as one face would."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np

from fewface.matching.descriptors import N_EXTRAS, VALUE_STEPS, Vectors
from fewface.runtime.batching import batches
from fewface.solvers.classes import rows_by_size

# Few enough faces that their values stay in a CPU's cache.
FACES_AT_ONCE = 256


class Sums(Vectors):
    """Each part is a sum over faces, times their weights, so that sums add and subtract exactly."""

    @classmethod
    def each(cls, faces: Vectors) -> "Sums":
        weight = faces.weight
        return cls(faces.values * weight[:, None], faces.bias * weight, weight, faces.norm * weight)

    @classmethod
    def by_owner(cls, descriptors: np.ndarray, owner: np.ndarray) -> "Sums":
        """`owner` numbers each face's person from 0, and misses none."""
        return cls(*_assembled(_sums_by_owner(descriptors, owner), descriptors, owner))

    def take(self, rows: np.ndarray | slice | list[int]) -> "Sums":
        return Sums(*super().take(rows))

    def less(self, other: "Sums") -> "Sums":
        return Sums(*(own - theirs for own, theirs in zip(self, other, strict=True)))

    def templates(self, spread: np.ndarray) -> Vectors:
        """Averaging cancels noise and so shortens a row: it gets back its faces' own norm."""
        weight = self.weight.clip(1e-3)
        norm = self.norm / weight
        lengths = np.sqrt(np.einsum("nd,nd,d->n", self.values, self.values, spread)) + 1e-6
        values = self.values * (VALUE_STEPS * norm / lengths)[:, None]
        return Vectors(values, self.bias / weight, self.weight, norm)


def templates_by_owner(descriptors: np.ndarray, owner: np.ndarray, spread: np.ndarray) -> Vectors:
    """The templates of `Sums.by_owner`, without holding everyone's sums."""
    parts = _sums_by_owner(descriptors, owner)
    return _assembled(((few, sums.templates(spread)) for few, sums in parts), descriptors, owner)


def pooled(descriptors: np.ndarray, owner: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """One descriptor for each owner's faces, with their mean weight."""
    templates = templates_by_owner(descriptors, owner, spread)
    return templates._replace(weight=templates.weight / np.bincount(owner)).descriptors()


def _sums_by_owner(descriptors: np.ndarray, owner: np.ndarray) -> Iterator[tuple[np.ndarray, Sums]]:
    """A few people at a time, with their sums."""
    for alike in rows_by_size(owner):
        for people in batches(alike, max(FACES_AT_ONCE // alike.shape[1], 1)):
            pieces = (_summed(descriptors, rows.T) for rows in batches(people.T, FACES_AT_ONCE))
            yield (
                owner[people[:, 0]],
                reduce(lambda own, more: Sums(*map(np.add, own, more)), pieces),
            )


def _summed(descriptors: np.ndarray, rows: np.ndarray) -> Sums:
    """`rows` is (n_people, n_faces)."""
    faces = Vectors.of(descriptors[rows.ravel()])
    weights = faces.weight.reshape(len(rows), 1, -1)
    return Sums(
        *(
            (weights @ part.reshape(*rows.shape, -1)).reshape(-1, *part.shape[1:])
            for part in faces._replace(weight=np.ones_like(faces.weight))
        )
    )


def _assembled(
    parts: Iterable[tuple[np.ndarray, Vectors]], descriptors: np.ndarray, owner: np.ndarray
) -> Vectors:
    count, size = owner.max() + 1, descriptors.shape[1] - N_EXTRAS
    everyone = Vectors(np.empty((count, size), np.float32), *np.empty((3, count), np.float32))
    for people, own in parts:
        for whole, part in zip(everyone, own, strict=True):
            whole[people] = part
    return everyone
