"""Rows grouped by class. `owner` numbers each row's class from 0, and misses none."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fewface.runtime.devices import Array


def first_rows(owner: np.ndarray) -> np.ndarray:
    """Where each class starts; `owner` ascends."""
    return np.flatnonzero(np.diff(owner, prepend=-1))


def rows_by_size(owner: np.ndarray) -> Iterator[np.ndarray]:
    """Row numbers, (n_classes, size), of the classes of each size, so that they can be stacked."""
    sizes = np.bincount(owner)
    order, starts = np.argsort(owner, kind="stable"), sizes.cumsum() - sizes
    # np.unique would import masked arrays, which slows every command.
    for size in np.flatnonzero(np.bincount(sizes)):
        yield order[starts[sizes == size, None] + np.arange(size)]


def per_class(design: Callable[[Array], Array], rows: Array, owner: np.ndarray, xp: Any) -> Array:
    """A row a class, from `design` applied to (classes, photos, features) stacks of equal size."""
    designed = []
    for photos in rows_by_size(owner):
        stack = xp.take(rows, xp.asarray(photos.ravel()), axis=0)
        designed.append(design(xp.reshape(stack, (*photos.shape, -1))))
    places = np.argsort(np.argsort(np.bincount(owner), kind="stable"))
    return xp.take(xp.concat(designed), xp.asarray(places), axis=0)


def class_means(rows: Array, owner: np.ndarray, xp: Any = np) -> Array:
    """(n_classes, n_features)."""
    return per_class(lambda photos: xp.mean(photos, axis=1), rows, owner, xp)
