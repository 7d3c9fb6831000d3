"""Gets crops and people onto a device, in batches that suit it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewface.features.texture import CELLS, CHANNELS, describe
from fewface.methods.windows import with_mirror
from fewface.solvers.devices import Array, namespace, to_numpy
from fewface.solvers.threads import Item, Result, side_by_side, slices

# For each person, the cells of their photos: bytes of shape (n_photos, CELLS, CHANNELS).
People = Sequence[np.ndarray]


class Batches(NamedTuple):
    """How many are worked on at once: few enough for a CPU's cache, enough to fill a GPU."""

    crops: int
    photos: int
    probes: int
    people: int


ON_CPU = Batches(crops=8, photos=512, probes=16, people=256)
ON_GPU = Batches(crops=1024, photos=4096, probes=512, people=2048)


@dataclass(frozen=True)
class Bench:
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
        xp, batches = self.xp, slices(len(crops), self.batches.crops)
        return xp.concat([describe(xp.asarray(crops[rows]), xp) for rows in batches])

    def describe(self, crops: np.ndarray) -> np.ndarray:
        cells = np.empty((len(crops), CELLS, CHANNELS), np.uint8)

        def fill(rows: slice) -> None:
            cells[rows] = to_numpy(self.describe_on_device(crops[rows]))

        self.each(fill, slices(len(crops), self.batches.crops))
        return cells

    def groups(self, people: People) -> Iterator[People]:
        """Whole people, about a batch of photos at a time."""
        start = n_photos = 0
        for stop, own in enumerate(people, 1):
            n_photos += len(own)
            if n_photos >= self.batches.photos or stop == len(people):
                yield people[start:stop]
                start, n_photos = stop, 0

    def means(self, people: People) -> Array:
        """Each person's mean cells, `with_mirror`."""
        means = [self._load(group)[1] for group in self.groups(people)]
        return with_mirror(self.xp.concat(means), self.xp)

    def photos_and_means(self, people: People) -> tuple[Array, Array]:
        """The photos' cells and their people's means, row for row, both `with_mirror`."""
        xp, (cells, means, owner) = self.xp, self._load(people)
        return with_mirror(cells, xp), xp.take(with_mirror(means, xp), owner, axis=0)

    def _load(self, people: People) -> tuple[Array, Array, Array]:
        """The photos' cells, each person's mean, and the row of the mean for each photo."""
        xp, counts = self.xp, np.array([len(own) for own in people])
        owner = xp.asarray(np.repeat(np.arange(len(people)), counts))
        cells = xp.astype(xp.asarray(np.concatenate(people)), xp.float32)
        members = xp.astype(xp.arange(len(people))[:, None] == owner, xp.float32)
        sums = members @ xp.reshape(cells, (cells.shape[0], -1))
        sums /= xp.asarray(counts[:, None], dtype=xp.float32)
        return cells, xp.reshape(sums, (-1, CELLS, CHANNELS)), owner
