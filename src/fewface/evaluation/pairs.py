"""Pairs of photos to verify, in folds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fewface.errors import InputError

N_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Pairs:
    """What `load_pairs` gives.

    Attributes
    ----------
    photos : list of Path
        Each photo once.
    first, second : ndarray of shape (n_pairs,)
        Indices in `photos`.
    same : ndarray of bool, of shape (n_pairs,)
    folds : ndarray of shape (n_pairs,)
        From 0.
    fields : mapping of str to ndarray of shape (n_pairs,)
        Other columns, such as a group, by heading.
    """

    photos: list[Path] = field(repr=False)
    first: np.ndarray
    second: np.ndarray
    same: np.ndarray
    folds: np.ndarray
    fields: Mapping[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.same)

    @property
    def summary(self) -> str:
        n_same = int(self.same.sum())
        return (
            f"{len(self):,} pairs of {len(self.photos):,} photos, {n_same:,} same and "
            f"{len(self) - n_same:,} different, in {self.folds.max() + 1} folds"
        )


def deal_folds(same: np.ndarray, seed: int) -> np.ndarray:
    """Ten folds with a like share of each kind of pair; fewer where pairs are too few."""
    if seed < 0:
        raise InputError("Ask for a seed of 0 or more.")
    if len(same) % N_FOLDS == 0 and not np.ptp(same.reshape(N_FOLDS, -1).sum(axis=1)):
        # A benchmark's own order, whose folds may be meant to share no people.
        return np.repeat(np.arange(N_FOLDS), len(same) // N_FOLDS)
    n_folds = min(N_FOLDS, same.sum(), (~same).sum())
    order = np.lexsort((np.random.default_rng(seed).random(len(same)), same))
    return np.argsort(order) % n_folds
