"""The default method's filter banks, kept current as people come and go.

Imports no scikit-learn, so that a gallery answers quickly from a cold start.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from threading import Lock
from typing import NamedTuple, Self

import numpy as np

from fewface.features.texture import CELLS, CHANNELS, FINE, describe
from fewface.methods import window_filters
from fewface.methods.window_filters import Metric, Moments
from fewface.methods.windows import TIERS, Tier, with_mirror
from fewface.solvers.devices import Array, namespace, to_numpy
from fewface.solvers.memory import require_memory
from fewface.solvers.threads import Item, Result, side_by_side, slices

FILTER_BYTES = 8 * sum(tier.n_windows * tier.depth for tier in TIERS.values())
# Past this many photos held out, inverting anew is quicker than updating the inverse.
MOST_FOR_WOODBURY = 64


class Batches(NamedTuple):
    """How many are worked on at once: few enough for a CPU's cache, enough to fill a GPU."""

    crops: int
    photos: int
    probes: int
    people: int


ON_CPU = Batches(crops=8, photos=512, probes=16, people=256)
ON_GPU = Batches(crops=1024, photos=4096, probes=512, people=2048)


class Solved(NamedTuple):
    """Each tier's metric, and each tier's filters for one block of people after another."""

    spaces: list[Metric]
    blocks: list[list[Array]]


class WindowBank:
    """One filter a person in each window of the face.

    People are known by integer keys. Crops are grey, (n, height, width), of any size and range.
    Adding and removing are exact: the state depends on which crops are held, not on their order.
    Arrays are replaced and never written to, so banks may share them, and threads may share a bank
    that is not being changed.
    """

    def __init__(self, device: str = "cpu") -> None:
        self.device = device
        self._cells: dict[int, np.ndarray] = {}
        xp = self._xp
        self._moments = [
            Moments(*(xp.zeros((t.n_windows, n, t.depth), dtype=xp.float64) for n in (1, t.depth)))
            for t in TIERS.values()
        ]
        self._solved: Solved | None = None

    @property
    def identities(self) -> np.ndarray:
        """The keys held, ascending: the columns of every score matrix."""
        return np.array(sorted(self._cells), dtype=np.int64)

    def add(self, crops: np.ndarray, keys: np.ndarray) -> None:
        self.add_cells(self._describe(crops), keys)

    def add_cells(self, cells: np.ndarray, keys: np.ndarray) -> None:
        """As `add`, for crops that `describe` has already seen."""
        added = _by_key(cells, keys)
        for key in added.keys() & self._cells.keys():
            added[key] = np.concatenate([self._cells[key], added[key]])
        self._replace(added)

    def remove(self, crops: np.ndarray, keys: np.ndarray) -> None:
        """Take back crops that were added; a person with none left is forgotten."""
        self._take_back(self._describe(crops), keys)

    def scores(self, crops: np.ndarray) -> np.ndarray:
        """(n_crops, n_identities); higher is more alike, and an unrelated face is near 0."""
        return self._score(lambda rows: self._describe_on_device(crops[rows]), len(crops))

    def score_cells(self, cells: np.ndarray) -> np.ndarray:
        return self._score(lambda rows: self._xp.asarray(cells[rows]), len(cells))

    def held_out_scores(self, crops: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Score enrolled crops as a bank would that held none of them.

        Pass all of a person's crops to see them as a stranger: their column is then -inf.
        """
        cells, rest = self._describe(crops), copy(self)
        rest._take_back(cells, keys)
        scores = np.full((len(crops), len(self._cells)), -np.inf)
        if rest._cells:
            scores[:, np.isin(self.identities, rest.identities)] = rest.score_cells(cells)
        return scores

    def stranger_scores(self, keys: Sequence[int], most: int) -> list[np.ndarray]:
        """For each of these people, `most` of their crops' scores in a bank that held none of them.

        The columns are the other identities, of which there must be some.
        """
        people, rest = [self._cells[key] for key in keys], copy(self)
        if sum(map(len, people)) > MOST_FOR_WOODBURY:
            rest._replace({key: self._cells[key][:0] for key in keys})
        else:
            xp, n_photos = self._xp, sum(map(len, self._cells.values()))
            mirrored = _mirrored(people, xp)
            rest._cells = {key: own for key, own in self._cells.items() if key not in keys}
            rest._solved = rest._filters(
                self._each(
                    lambda pair: window_filters.metric_without(*pair, n_photos, *mirrored, xp),
                    list(zip(TIERS.values(), self.solve().spaces, strict=True)),
                )
            )
        # Sorted, so that the order of adding does not decide which are taken.
        probes = [sorted(own, key=bytes)[:most] for own in people]
        scores = rest.score_cells(np.concatenate(probes))
        return np.split(scores, np.cumsum([len(own) for own in probes[:-1]]))

    def regions(self, crop: np.ndarray, key: int) -> np.ndarray:
        """Where the crop matches the person better than an unrelated face would: (24, 20), >= 0."""
        xp, spaces = self._xp, self.solve().spaces
        windows = self._windows(self._describe_on_device(crop[None]), spaces)
        filters = self._design([self._cells[key]], spaces)
        regions = np.zeros((FINE.rows, FINE.columns))
        for tier, seen, own in zip(TIERS.values(), windows, filters, strict=True):
            votes = to_numpy(window_filters.votes(tier, seen, own, xp)).ravel()
            regions += tier.spread((votes - 1).clip(0) * tier.weights, regions.shape)
        return regions

    def solve(self) -> Solved:
        """Design the filters, which the first score after a change would otherwise do."""
        with _solving:
            if self._solved is None:
                people = self._cells.values()
                require_memory(len(people) * FILTER_BYTES, f"A bank of {len(people):,} people")
                n_photos = sum(map(len, people))
                spaces = self._each(
                    lambda pair: window_filters.metric(*pair, n_photos, self._xp),
                    list(zip(TIERS.values(), self._moments, strict=True)),
                )
                self._solved = self._filters(spaces)
            return self._solved

    def template(self, key: int) -> np.ndarray:
        """All that is kept of one person; it changes only when their own crops do."""
        return self._cells[key]

    def shared_state(self) -> dict[str, np.ndarray]:
        """What is kept of everyone together; its size does not grow with the gallery."""
        state = {}
        for (name, tier), sums in zip(TIERS.items(), self._moments, strict=True):
            state[f"{name}.first"] = to_numpy(sums.first)
            rows = to_numpy(sums.second).reshape(tier.n_windows, -1)
            state[f"{name}.second"] = rows.take(_triangle(tier.depth)[0], axis=1)
        return state

    @classmethod
    def restore(
        cls,
        shared: Mapping[str, np.ndarray],
        templates: Mapping[int, np.ndarray],
        device: str = "cpu",
    ) -> Self:
        bank = cls(device)
        bank._cells = dict(templates)
        bank._moments = [
            Moments(
                bank._xp.asarray(shared[f"{name}.first"]),
                bank._xp.asarray(shared[f"{name}.second"].take(_triangle(tier.depth)[1], axis=1)),
            )
            for name, tier in TIERS.items()
        ]
        return bank

    @property
    def _xp(self) -> Array:
        return namespace(self.device)

    @property
    def _batches(self) -> Batches:
        return ON_CPU if self.device == "cpu" else ON_GPU

    def _each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return side_by_side(work, items) if self.device == "cpu" else list(map(work, items))

    def _describe_on_device(self, crops: np.ndarray) -> Array:
        xp, batches = self._xp, slices(len(crops), self._batches.crops)
        return xp.concat([describe(xp.asarray(crops[rows]), xp) for rows in batches])

    def _describe(self, crops: np.ndarray) -> np.ndarray:
        cells = np.empty((len(crops), CELLS, CHANNELS), np.uint8)

        def fill(rows: slice) -> None:
            cells[rows] = to_numpy(self._describe_on_device(crops[rows]))

        self._each(fill, slices(len(crops), self._batches.crops))
        return cells

    def _take_back(self, cells: np.ndarray, keys: np.ndarray) -> None:
        left = {key: self._cells[key] for key in keys.tolist()}
        for photo, key in zip(cells, keys.tolist(), strict=True):
            # The nearest and not the equal: another machine may have rounded a byte otherwise.
            distances = np.abs(left[key].astype(np.int16) - photo).sum(axis=(1, 2))
            left[key] = np.delete(left[key], distances.argmin(), axis=0)
        self._replace(left)

    def _replace(self, people: Mapping[int, np.ndarray]) -> None:
        """Give these people these cells, in place of any that they had."""
        before = [self._cells[key] for key in people.keys() & self._cells.keys()]
        for sign, changed in (-1, before), (1, [own for own in people.values() if len(own)]):
            for group in _groups(changed, self._batches.photos):
                self._accumulate(group, sign)
        self._cells = {key: own for key, own in (self._cells | dict(people)).items() if len(own)}
        self._solved = None

    def _accumulate(self, people: Sequence[np.ndarray], sign: int) -> None:
        xp = self._xp
        mirrored = _mirrored(people, xp)

        def updated(pair: tuple[Tier, Moments]) -> Moments:
            tier, sums = pair
            change = window_filters.moments(tier, *mirrored, xp)
            combine = xp.add if sign > 0 else xp.subtract
            return Moments(*map(combine, sums, change))

        self._moments = self._each(updated, list(zip(TIERS.values(), self._moments, strict=True)))

    def _filters(self, spaces: list[Metric]) -> Solved:
        people = [self._cells[key] for key in sorted(self._cells)]
        blocks = slices(len(people), self._batches.people)
        return Solved(spaces, self._each(lambda rows: self._design(people[rows], spaces), blocks))

    def _design(self, people: Sequence[np.ndarray], spaces: Sequence[Metric]) -> list[Array]:
        xp, counts = self._xp, np.array([len(own) for own in people])
        means = with_mirror(_cells_and_means(people, xp)[1], xp)
        return [
            window_filters.design(tier, space, means, counts, xp)
            for tier, space in zip(TIERS.values(), spaces, strict=True)
        ]

    def _windows(self, cells: Array, spaces: Sequence[Metric]) -> list[Array]:
        mirrored = with_mirror(cells, self._xp)
        return [
            window_filters.probe_windows(tier, space, mirrored, self._xp)
            for tier, space in zip(TIERS.values(), spaces, strict=True)
        ]

    def _score(self, cells_of: Callable[[slice], Array], n_probes: int) -> np.ndarray:
        xp, (spaces, blocks) = self._xp, self.solve()
        scores = np.empty((n_probes, len(self._cells)), np.float32)

        def fill(rows: slice) -> None:
            windows = self._windows(cells_of(rows), spaces)

            def tally(filters: list[Array]) -> Array:
                return sum(
                    window_filters.tally(tier, seen, own, xp)
                    for tier, seen, own in zip(TIERS.values(), windows, filters, strict=True)
                )

            scores[rows] = to_numpy(xp.sqrt(xp.concat(self._each(tally, blocks), axis=1)) - 1)

        self._each(fill, slices(n_probes, self._batches.probes))
        return scores


_solving = Lock()


def _by_key(cells: np.ndarray, keys: np.ndarray) -> dict[int, np.ndarray]:
    rows: dict[int, list[int]] = {}
    for row, key in enumerate(keys.tolist()):
        rows.setdefault(key, []).append(row)
    return {key: cells[own] for key, own in rows.items()}


def _groups(people: Sequence[np.ndarray], size: int) -> Iterator[Sequence[np.ndarray]]:
    """Whole people, about `size` photos at a time."""
    start = n_photos = 0
    for stop, own in enumerate(people, 1):
        n_photos += len(own)
        if n_photos >= size or stop == len(people):
            yield people[start:stop]
            start, n_photos = stop, 0


def _cells_and_means(people: Sequence[np.ndarray], xp: Array) -> tuple[Array, Array, Array]:
    """The photos' cells, each person's mean, and the row of the mean for each photo."""
    counts = np.array([len(own) for own in people])
    owner = xp.asarray(np.repeat(np.arange(len(people)), counts))
    cells = xp.astype(xp.asarray(np.concatenate(people)), xp.float32)
    members = xp.astype(xp.arange(len(people))[:, None] == owner, xp.float32)
    sums = members @ xp.reshape(cells, (cells.shape[0], -1))
    sums /= xp.asarray(counts[:, None], dtype=xp.float32)
    return cells, xp.reshape(sums, (-1, CELLS, CHANNELS)), owner


def _mirrored(people: Sequence[np.ndarray], xp: Array) -> tuple[Array, Array]:
    """The photos' cells and their people's means, row for row, both `with_mirror`."""
    cells, means, owner = _cells_and_means(people, xp)
    return with_mirror(cells, xp), xp.take(with_mirror(means, xp), owner, axis=0)


@cache
def _triangle(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices that pack a flat symmetric matrix into its upper triangle, and that unpack it."""
    rows, columns = np.triu_indices(size)
    unpack = np.empty((size, size), np.intp)
    unpack[rows, columns] = unpack[columns, rows] = np.arange(len(rows))
    return rows * size + columns, unpack
