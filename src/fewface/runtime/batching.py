"""Cutting work into pieces."""

from collections.abc import Iterator, Sequence
from typing import TypeVar, cast

import numpy as np

Sliced = TypeVar("Sliced", bound=Sequence | np.ndarray)


def slices(n_items: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, n_items)) for start in range(0, n_items, size)]


def batches(items: Sliced, size: int) -> Iterator[Sliced]:
    return (cast(Sliced, items[rows]) for rows in slices(len(items), size))


def groups(arrays: Sequence[np.ndarray], size: int) -> Iterator[Sequence[np.ndarray]]:
    """Whole arrays, about `size` rows at a time."""
    start = n_rows = 0
    for stop, own in enumerate(arrays, 1):
        n_rows += len(own)
        if n_rows >= size or stop == len(arrays):
            yield arrays[start:stop]
            start, n_rows = stop, 0


def rows_by_key(keys: np.ndarray) -> dict[int, np.ndarray]:
    """The rows that have each key. Keys ascend, and so do each one's rows."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts)[1:], strict=True))


def ranks_within(keys: np.ndarray) -> np.ndarray:
    """For each row, how many earlier rows have its key."""
    order = np.argsort(keys, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks
