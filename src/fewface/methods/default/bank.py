"""The default method's filter banks, kept current as people come and go.

Imports no scikit-learn, so that a gallery answers quickly from a cold start.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from threading import Lock
from typing import Self

import numpy as np

from fewface.methods.default import filters
from fewface.methods.default.backend import Backend, People
from fewface.methods.default.filters import Metric, Moments
from fewface.methods.default.scoring import FilterSet
from fewface.methods.default.windows import TIERS, Tier
from fewface.runtime.batching import groups, rows_by_key
from fewface.runtime.devices import Array, to_numpy

# Past this many photos held out, inverting anew is quicker than updating the inverse.
MOST_FOR_WOODBURY = 90

# Not a bank's own, since a lock could be neither copied nor pickled with it.
_solving = Lock()


class WindowBank:
    """One filter a person in each window of the face.

    People are known by integer keys. Crops are grey, (n, height, width), of any size and range.
    Adding and removing are exact: the state depends on which crops are held, not on their order.
    Arrays are replaced and never written to, so a shallow copy is a bank of its own, and threads
    may share one that is not being changed.
    """

    def __init__(self, device: str = "cpu") -> None:
        self._backend = Backend(device)
        self._cells: dict[int, np.ndarray] = {}
        self._moments = [filters.no_moments(t, self._backend.xp) for t in TIERS.values()]
        self._spaces: list[Metric] | None = None
        self._filter_set: FilterSet | None = None

    @property
    def identities(self) -> np.ndarray:
        """The keys held, ascending: the columns of every score matrix."""
        return np.array(sorted(self._cells), dtype=np.int64)

    def add(self, crops: np.ndarray, keys: np.ndarray) -> None:
        self.add_cells(self._backend.describe(crops), keys)

    def add_cells(self, cells: np.ndarray, keys: np.ndarray) -> None:
        """As `add`, for crops that `describe` has already seen."""
        added = {key: cells[rows] for key, rows in rows_by_key(keys).items()}
        for key in added.keys() & self._cells.keys():
            added[key] = np.concatenate([self._cells[key], added[key]])
        self._replace(added)

    def remove(self, crops: np.ndarray, keys: np.ndarray) -> None:
        """Take back crops that were added; a person with none left is forgotten."""
        left = {key: self._cells[key] for key in keys.tolist()}
        for photo, key in zip(self._backend.describe(crops), keys.tolist(), strict=True):
            # The nearest and not the equal: another machine may have rounded a byte otherwise.
            distances = np.abs(left[key].astype(np.int16) - photo).sum(axis=(1, 2))
            left[key] = np.delete(left[key], distances.argmin(), axis=0)
        self._replace(left)

    def scores(self, crops: np.ndarray) -> np.ndarray:
        """(n_crops, n_identities); higher is more alike, and an unrelated face is near 0."""
        return self.solve().score_crops(crops)

    def score_cells(self, cells: np.ndarray) -> np.ndarray:
        return self.solve().score_cells(cells)

    def without(self, crops: np.ndarray, keys: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The `scores` of a bank that never held these enrolled crops, and still holds some."""
        people = sorted(set(keys.tolist()))
        if len(crops) == sum(len(self._cells[key]) for key in people):
            return self._without(people).score_crops
        rest = copy(self)
        rest.remove(crops, keys)
        return rest.scores

    def stranger_scores(self, keys: Sequence[int], most: int) -> list[np.ndarray]:
        """For each of these people, `most` of their crops' scores in a bank that held none of them.

        The columns are the other identities, of which there must be some.
        """
        # Sorted, so that the order of adding does not decide which are taken.
        probes = [sorted(self._cells[key], key=bytes)[:most] for key in keys]
        scores = self._without(keys).score_cells(np.concatenate(probes))
        return np.split(scores, np.cumsum([len(own) for own in probes[:-1]]))

    def regions(self, crop: np.ndarray, key: int) -> np.ndarray:
        """Where the crop matches the person better than an unrelated face would: (24, 20), >= 0."""
        return self.solve().regions(crop, self._cells[key])

    def solve(self) -> FilterSet:
        """Design the filters, which the first score after a change would otherwise do."""
        if self._filter_set is None:
            with _solving:
                people = [self._cells[key] for key in sorted(self._cells)]
                self._filter_set = self._filter_set or FilterSet(
                    self._backend, self._metrics(), people
                )
        return self._filter_set

    def template(self, key: int) -> np.ndarray:
        """All that is kept of one person; it changes only when their own crops do."""
        return self._cells[key]

    def shared_state(self) -> dict[str, np.ndarray]:
        """What is kept of everyone together; its size does not grow with the gallery."""
        return {
            f"{name}.{part}": to_numpy(array)
            for name, sums, space in zip(TIERS, self._moments, self._metrics(), strict=True)
            for part, array in (sums._asdict() | space._asdict()).items()
        }

    @classmethod
    def restore(
        cls,
        shared: Mapping[str, np.ndarray],
        templates: Mapping[int, np.ndarray],
        device: str = "cpu",
    ) -> Self:
        bank = cls(device)

        def read(name: str, parts: Sequence[str]) -> list[Array]:
            return [bank._backend.xp.asarray(shared[f"{name}.{part}"]) for part in parts]

        bank._cells = dict(templates)
        bank._spaces = [Metric(*read(name, Metric._fields)) for name in TIERS]
        bank._moments = [Moments(*read(name, Moments._fields)) for name in TIERS]
        return bank

    def _metrics(self) -> list[Metric]:
        if self._spaces is None:
            backend, n_photos = self._backend, sum(map(len, self._cells.values()))
            self._spaces = backend.each(
                lambda pair: filters.metric(*pair, n_photos, backend.xp),
                list(zip(TIERS.values(), self._moments, strict=True)),
            )
        return self._spaces

    def _without(self, keys: Sequence[int]) -> FilterSet:
        """The scorer of a bank that never held these people."""
        people = [self._cells[key] for key in keys]
        if sum(map(len, people)) > MOST_FOR_WOODBURY:
            rest = copy(self)
            rest._replace({key: self._cells[key][:0] for key in keys})
            return rest.solve()
        backend, n_photos = self._backend, sum(map(len, self._cells.values()))
        leaving = backend.photos_and_means(people)
        spaces = backend.each(
            lambda pair: filters.metric_without(*pair, n_photos, *leaving, backend.xp),
            list(zip(TIERS.values(), self._metrics(), strict=True)),
        )
        others = sorted(self._cells.keys() - set(keys))
        return FilterSet(backend, spaces, [self._cells[key] for key in others])

    def _replace(self, people: Mapping[int, np.ndarray]) -> None:
        """Give these people these cells, in place of any that they had."""
        before = [self._cells[key] for key in people.keys() & self._cells.keys()]
        for sign, changed in (-1, before), (1, [own for own in people.values() if len(own)]):
            for group in groups(changed, self._backend.batches.scattered):
                self._accumulate(group, sign)
        self._cells = {key: own for key, own in (self._cells | dict(people)).items() if len(own)}
        self._spaces = self._filter_set = None

    def _accumulate(self, people: People, sign: int) -> None:
        xp = self._backend.xp
        mirrored = self._backend.photos_and_means(people)

        def updated(pair: tuple[Tier, Moments]) -> Moments:
            tier, sums = pair
            change = filters.moments(tier, *mirrored, xp)
            combine = xp.add if sign > 0 else xp.subtract
            return Moments(*map(combine, sums, change))

        tiers = list(zip(TIERS.values(), self._moments, strict=True))
        self._moments = self._backend.each(updated, tiers)
