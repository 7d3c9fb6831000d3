"""Gets crops and people onto a device, in batches that suit it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewface.methods.default.texture import CELLS, CHANNELS, describe
from fewface.methods.default.windows import with_mirror
from fewface.runtime.batching import batches, groups, slices
from fewface.runtime.devices import Array, namespace, to_numpy
from fewface.runtime.threads import Item, Result, side_by_side

# For each person, the cells of their photos: bytes of shape (n_photos, CELLS, CHANNELS).
People = Sequence[np.ndarray]


class Batches(NamedTuple):
    """How many are worked on at once: few enough for a CPU's cache, enough to fill a GPU."""

    crops: int
    averaged: int
    designed: int
    scattered: int
    probes: int
    people: int


ON_CPU = Batches(crops=8, averaged=24, designed=64, scattered=192, probes=32, people=1280)
ON_GPU = Batches(crops=1024, averaged=2048, designed=2048, scattered=4096, probes=512, people=2048)


@dataclass(frozen=True)
class Backend:
    device: str

    @property
    def xp(self) -> Array:
        return namespace(self.device)

    @property
    def batches(self) -> Batches:
        return ON_CPU if self.device == "cpu" else ON_GPU

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return side_by_side(work, items) if self.device == "cpu" else list(map(work, items))

    def describe_on_device(self, crops: np.ndarray) -> Array:
        xp, few = self.xp, batches(crops, self.batches.crops)
        return xp.concat([describe(xp.asarray(batch), xp) for batch in few])

    def describe(self, crops: np.ndarray) -> np.ndarray:
        cells = np.empty((len(crops), CELLS, CHANNELS), np.uint8)

        def fill(rows: slice) -> None:
            cells[rows] = to_numpy(self.describe_on_device(crops[rows]))

        self.each(fill, slices(len(crops), self.batches.crops))
        return cells

    def means(self, people: People) -> Array:
        """Each person's mean cells, `with_mirror`."""
        means = [_means(*self._photos(g), self.xp) for g in groups(people, self.batches.averaged)]
        return with_mirror(self.xp.concat(means), self.xp)

    def photos_and_means(self, people: People) -> tuple[Array, Array]:
        """The photos' cells and their people's means, row for row, both `with_mirror`."""
        xp, (cells, owners) = self.xp, self._photos(people)
        means = with_mirror(_means(cells, owners, xp), xp)
        return with_mirror(cells, xp), xp.take(means, xp.asarray(owners), axis=0)

    def _photos(self, people: People) -> tuple[Array, np.ndarray]:
        """Everyone's cells in float32, and whose each row is."""
        cells = self.xp.astype(self.xp.asarray(np.concatenate(people)), self.xp.float32)
        return cells, np.repeat(np.arange(len(people)), [len(own) for own in people])


def _means(cells: Array, owners: np.ndarray, xp: Array) -> Array:
    # The array API has no sums over ragged groups, but a product with 0s and 1s is exact.
    members = np.arange(owners[-1] + 1)[:, None] == owners
    sums = xp.asarray(members, dtype=xp.float32) @ xp.reshape(cells, (cells.shape[0], -1))
    sums /= xp.asarray(members.sum(axis=1, keepdims=True), dtype=xp.float32)
    return xp.reshape(sums, (-1, CELLS, CHANNELS))
