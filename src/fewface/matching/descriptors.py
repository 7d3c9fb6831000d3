"""A descriptor is all that matching knows of a face: one row of small integers."""

from typing import NamedTuple, Self

import numpy as np

# Steps to the unit: of the values, and of the bias, weight and norm that follow them.
VALUE_STEPS = 64
EXTRA_STEPS = np.array([64, 12, 64], np.float32)
N_EXTRAS = len(EXTRA_STEPS)


class Vectors(NamedTuple):
    """Faces or templates, ready to score.

    `values` are in steps. `bias` is as in `Judged`, `weight` is a face's say in a template, and
    `norm` is the spread of its scores against everyday faces.
    """

    values: np.ndarray
    bias: np.ndarray
    weight: np.ndarray
    norm: np.ndarray

    @classmethod
    def of(cls, descriptors: np.ndarray) -> Self:
        extras = descriptors[:, -N_EXTRAS:] / EXTRA_STEPS
        return cls(descriptors[:, :-N_EXTRAS].astype(np.float32), *extras.T.copy())

    def descriptors(self) -> np.ndarray:
        extras = np.column_stack(self[1:]) * EXTRA_STEPS
        # Never zero, since both divide.
        extras[:, 1:] = extras[:, 1:].clip(min=1)
        return np.rint(np.hstack([self.values, extras])).clip(-127, 127).astype(np.int8)

    def take(self, rows: np.ndarray | slice | list[int]) -> "Vectors":
        return Vectors(*(part[rows] for part in self))

    @property
    def size(self) -> int:
        return len(self.values)


def products(probes: Vectors, templates: Vectors) -> np.ndarray:
    scores = probes.values @ templates.values.T
    scores *= np.float32(VALUE_STEPS**-2)
    return scores


def shared_bias(probes: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """The harmonic mean: a condition makes strangers alike only if both faces are in it."""
    return 2 / (1 / (probes + np.float32(1e-4)) + 1 / (templates + np.float32(1e-4)))


def compare(probes: Vectors, templates: Vectors) -> np.ndarray:
    """Standard scores, (n_probes, n_templates): for an impostor, about 0 give or take 1."""
    return products(probes, templates) * np.exp(-shared_bias(probes.bias[:, None], templates.bias))


def compare_rows(first: Vectors, second: Vectors) -> np.ndarray:
    """As `compare`, for each row with the same row of the other."""
    scores = np.vecdot(first.values, second.values) * np.float32(VALUE_STEPS**-2)
    return scores * np.exp(-shared_bias(first.bias, second.bias))


def best_pairs(margins: np.ndarray) -> dict[int, int]:
    """A column for each row that has a positive margin, surest first, and no column twice."""
    pairs: dict[int, int] = {}
    for place in np.argsort(-margins, axis=None)[: np.count_nonzero(margins > 0)].tolist():
        row, column = divmod(place, margins.shape[1])
        if row not in pairs and column not in pairs.values():
            pairs[row] = column
    return pairs
