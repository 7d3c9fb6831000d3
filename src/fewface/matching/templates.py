"""A template stands for all of a person's faces, and scores impostors as one face would."""

import numpy as np

from fewface.matching.descriptors import VALUE_STEPS, Vectors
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
        count, size = owner.max() + 1, Vectors.of(descriptors[:1]).values.shape[1]
        sums = cls(np.zeros((count, size), np.float32), *np.zeros((3, count), np.float32))
        for alike in rows_by_size(owner):
            for people in batches(alike, max(FACES_AT_ONCE // alike.shape[1], 1)):
                for rows in batches(people.T, FACES_AT_ONCE):
                    faces = Vectors.of(descriptors[rows.T.ravel()])
                    weights, own = faces.weight.reshape(len(people), 1, -1), owner[rows[0]]
                    parts = faces._replace(weight=np.ones_like(faces.weight))
                    for total, part in zip(sums, parts, strict=True):
                        added = weights @ part.reshape(len(people), len(rows), -1)
                        total[own] += added.reshape(-1, *total.shape[1:])
        return sums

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


def pooled(descriptors: np.ndarray, owner: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """One descriptor for each owner's faces, with their mean weight."""
    templates = Sums.by_owner(descriptors, owner).templates(spread)
    return templates._replace(weight=templates.weight / np.bincount(owner)).descriptors()
