"""Protocols: which photos train, which are enrolled and which are probes.

A random protocol takes each photo's name and yields seeded splits. Split `i` depends on
`seed` and `i` alone, so asking for more splits leaves the first ones as they were.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from fewface.errors import InputError

MAX_SPLITS = 10_000

# AR's photo numbers; 1 to 13 are the first sitting.
AR_CLEAN_FIRST = (1, 2, 3, 4, 5, 6, 7)
AR_CLEAN_SECOND = (14, 15, 16, 17, 18, 19, 20)
AR_CLEAN = AR_CLEAN_FIRST + AR_CLEAN_SECOND
AR_DISGUISES = {"sunglasses": (8, 9, 10, 21, 22, 23), "scarf": (11, 12, 13, 24, 25, 26)}
AR_LAST_OF_FIRST_SITTING = 13


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers of a data set in their three roles.

    Features and methods learn from `training`, which most protocols make the gallery itself.
    A probe whose person is not in the gallery is a stranger.
    """

    training: np.ndarray
    gallery: np.ndarray
    probes: np.ndarray

    def __post_init__(self) -> None:
        if not (len(self.training) and len(self.gallery) and len(self.probes)):
            raise InputError("A split needs photos to train on, to enrol and to probe with.")
        if np.isin(self.probes, np.union1d(self.training, self.gallery)).any():
            raise InputError("A probe cannot also be a training or gallery photo.")

    @classmethod
    def of(cls, enrolled: np.ndarray, probed: np.ndarray) -> "Split":
        """Build from two masks over the rows; the gallery is the training set too."""
        gallery = np.flatnonzero(enrolled)
        return cls(gallery, gallery, np.flatnonzero(probed))


def people_of(names: ArrayLike) -> np.ndarray:
    """Number each photo's person from 0, in order of first appearance."""
    _, first, owner = np.unique(np.asarray(names), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[owner]


def positions(owner: np.ndarray, keys: np.ndarray | None = None) -> np.ndarray:
    """Each photo's place, from 0, among its person's photos sorted by `keys` (or as they lie)."""
    order = np.lexsort((np.arange(len(owner)) if keys is None else keys, owner))
    place = np.empty(len(owner), dtype=int)
    place[order] = np.arange(len(owner)) - np.searchsorted(owner[order], owner[order])
    return place


def random_shots(
    names: ArrayLike,
    shots: int | tuple[int, int],
    n_splits: int = 20,
    seed: int = 0,
    eligible: np.ndarray | None = None,
) -> list[Split]:
    """Enrol `shots` photos a person at random and probe with the rest.

    A pair ``(a, b)`` draws each person's count from a to b inclusive: Tang et al.'s
    rand([a, b]). `eligible` masks the photos that may be enrolled. People with too few photos
    to leave a probe take no part.
    """
    fewest, most = shots if isinstance(shots, tuple) else (shots, shots)
    owner = people_of(names)
    eligible = np.ones(len(owner), dtype=bool) if eligible is None else eligible
    taking_part = _with_enough(owner, fewest, most) & (np.bincount(owner, eligible) >= most)[owner]
    splits = []
    for rng in _generators(n_splits, seed):
        place = _shuffled(owner, eligible, rng)
        enrolled = place < rng.integers(fewest, most + 1, owner.max() + 1)[owner]
        splits.append(Split.of(taking_part & enrolled, taking_part & ~enrolled))
    return splits


def first_shots(names: ArrayLike, shots: int) -> list[Split]:
    """Enrol each person's first `shots` photos and probe with the rest: one fixed split."""
    owner = people_of(names)
    taking_part = _with_enough(owner, shots, shots)
    enrolled = positions(owner) < shots
    return [Split.of(taking_part & enrolled, taking_part & ~enrolled)]


def unseen_people(
    names: ArrayLike, shots: int = 1, n_splits: int = 20, seed: int = 0
) -> list[Split]:
    """Train on every photo of half the people; enrol and probe only the other half."""
    owner = people_of(names)
    splits = []
    for split, seen in _holding_out(owner, random_shots(names, shots, n_splits, seed), 0.5, seed):
        gallery, probes = split.gallery[~seen[split.gallery]], split.probes[~seen[split.probes]]
        splits.append(Split(np.flatnonzero(seen), gallery, probes))
    return splits


def with_strangers(
    names: ArrayLike, splits: Sequence[Split], share: float = 0.25, seed: int = 0
) -> list[Split]:
    """Take `share` of the people out of each split's gallery; their probes become strangers."""
    return [
        replace(
            split,
            training=split.training[~stranger[split.training]],
            gallery=split.gallery[~stranger[split.gallery]],
        )
        for split, stranger in _holding_out(people_of(names), splits, share, seed)
    ]


def ar_unbalanced(
    names: ArrayLike, numbers: np.ndarray, p: int, n_splits: int = 5, seed: int = 0
) -> list[Split]:
    """Enrol AR's 7 clean first-sitting photos of `p` people and one of each other person.

    The probes are the clean photos of the second sitting. `numbers` are AR's photo numbers.
    """
    owner = people_of(names)
    first, second = np.isin(numbers, AR_CLEAN_FIRST), np.isin(numbers, AR_CLEAN_SECOND)
    return [
        Split.of(first & (_some(owner, p, rng) | (_shuffled(owner, first, rng) == 0)), second)
        for rng in _generators(n_splits, seed)
    ]


def ar_occlusion(
    names: ArrayLike,
    numbers: np.ndarray,
    disguises: Sequence[str],
    p: int,
    n_splits: int = 5,
    seed: int = 0,
) -> list[Split]:
    """Enrol AR's clean first sitting and, for `p` people, one photo in each of `disguises`.

    `disguises` holds "sunglasses", "scarf" or both. The probes are the clean second sitting
    and every other photo in those disguises.
    """
    owner = people_of(names)
    splits = []
    for rng in _generators(n_splits, seed):
        chosen = _some(owner, p, rng)
        enrolled, probed = np.isin(numbers, AR_CLEAN_FIRST), np.isin(numbers, AR_CLEAN_SECOND)
        for disguise in disguises:
            worn = np.isin(numbers, AR_DISGUISES[disguise])
            early = worn & (numbers <= AR_LAST_OF_FIRST_SITTING)
            enrolled |= chosen & early & (_shuffled(owner, early, rng) == 0)
            probed |= worn
        splits.append(Split.of(enrolled, probed & ~enrolled))
    return splits


def _generators(n_splits: int, seed: int, stream: int = 0) -> list[np.random.Generator]:
    if not 1 <= n_splits <= MAX_SPLITS or seed < 0:
        raise InputError(f"Ask for 1 to {MAX_SPLITS:,} splits, and a seed of 0 or more.")
    return [np.random.default_rng([seed, number, stream]) for number in range(n_splits)]


def _with_enough(owner: np.ndarray, fewest: int, most: int) -> np.ndarray:
    if not 1 <= fewest <= most:
        raise InputError(f"Enrol at least one photo a person, not {fewest}.")
    counts = np.bincount(owner, minlength=1)
    if counts.max() <= most:
        raise InputError(
            f"Enrolling {most} photo(s) a person leaves none to test: "
            f"nobody has more than {counts.max()}."
        )
    return (counts > most)[owner]


def _shuffled(owner: np.ndarray, eligible: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Random `positions`, with each person's eligible photos first."""
    return positions(owner, rng.random(len(owner)) - eligible)


def _some(owner: np.ndarray, n_people: int, rng: np.random.Generator) -> np.ndarray:
    """Mask the photos of `n_people` people chosen at random."""
    if not 0 <= n_people <= owner.max() + 1:
        raise InputError(f"Cannot choose {n_people} of {owner.max() + 1} people.")
    return np.isin(owner, rng.permutation(owner.max() + 1)[:n_people])


def _holding_out(
    owner: np.ndarray, splits: Sequence[Split], share: float, seed: int
) -> Iterator[tuple[Split, np.ndarray]]:
    """Pair each split with a mask of the photos of a random `share` of its enrolled people."""
    for split, rng in zip(splits, _generators(len(splits), seed, stream=1), strict=True):
        enrolled = np.unique(owner[split.gallery])
        if len(enrolled) < 2:
            raise InputError("Holding people out of a gallery needs at least two people.")
        count = min(max(round(share * len(enrolled)), 1), len(enrolled) - 1)
        yield split, np.isin(owner, rng.choice(enrolled, count, replace=False))
