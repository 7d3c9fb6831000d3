"""Where the default method looks: three tiers of windows on each half of the face.

A window is stated for the left half; the right half is seen through the same window, mirrored.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from math import prod

import numpy as np

from fewface.methods.default.texture import BROAD, CELLS, CHANNELS, COARSE, FINE, MIRRORED, Grid
from fewface.runtime.devices import Array

# How many times more the top row of windows counts than the bottom row, which expressions move.
TILT = 3.3
_MIRROR = np.eye(CHANNELS, dtype=np.float32)[MIRRORED]


@dataclass(frozen=True, eq=False)
class Tier:
    """Windows of `height` x `width` cells, one at each of `tops` x `lefts`."""

    grid: Grid
    height: int
    width: int
    tops: tuple[int, ...]
    lefts: tuple[int, ...]
    # Of the whole score.
    share: float
    # Outputs are discounted by these powers of the distance from the mean face. A covered window
    # of a probe lies far out, and an odd enrolled photo would attract every other odd photo.
    probe_discount: float
    person_discount: float
    # The best of these sideways shifts counts, and the better of the person's halves if so told.
    shifts: tuple[int, ...] = (0,)
    either_half: bool = True
    # One photo's detail matches more weakly than an average's; this makes up for it.
    lone_photo_gain: float = 1.0

    @property
    def n_windows(self) -> int:
        return len(self.tops) * len(self.lefts)

    @property
    def depth(self) -> int:
        return self.height * self.width * CHANNELS

    @cached_property
    def weights(self) -> np.ndarray:
        """Each window's part of the score, on each half of the face in turn."""
        weights = np.repeat(np.geomspace(TILT, 1, len(self.tops)), 2 * len(self.lefts))
        return (weights * self.share / weights.sum()).astype(np.float32)

    def cells(self, shift: int = 0) -> np.ndarray:
        """Cells of the grid under each window: (half, window, cell)."""
        rows = np.add.outer(self.tops, np.arange(self.height))
        last = self.grid.columns - 1
        columns = np.add.outer(self.lefts, np.arange(self.width) + shift).clip(0, last)
        starts = rows[:, None, :, None] * self.grid.columns
        halves = np.stack([starts + side[:, None, :] for side in (columns, last - columns)])
        return halves.reshape(2, self.n_windows, -1)

    def view(self, cells: Array, xp: Array, shifts: tuple[int, ...] = (0,)) -> Array:
        """The windows of `with_mirror`'s cells: (window, half x shift x crop, depth)."""
        starts = 2 * CELLS * xp.arange(cells.shape[0])
        index = xp.reshape(_index(self, shifts, xp) + starts[:, None], (-1,))
        taken = xp.take(xp.reshape(cells, (-1, CHANNELS)), index, axis=0)
        return xp.reshape(taken, (self.n_windows, -1, self.depth))

    def spread(self, amounts: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Share out an amount a window and half over the window's place in a map of the face."""
        cells = self.cells().swapaxes(0, 1).reshape(len(amounts), -1)
        shares = np.repeat(amounts / cells.shape[1], cells.shape[1])
        on_grid = np.bincount(cells.ravel(), shares, self.grid.rows * self.grid.columns)
        rows, columns = (
            np.arange(size) * coarser // size
            for size, coarser in zip(shape, (self.grid.rows, self.grid.columns), strict=True)
        )
        return on_grid[rows[:, None] * self.grid.columns + columns] * on_grid.size / prod(shape)


TIERS = {
    # Detail survives harsh light and disguise, but only in its exact place.
    "fine": Tier(
        FINE,
        height=2,
        width=5,
        tops=tuple(range(0, 24, 2)),
        lefts=(0, 5),
        share=0.41,
        probe_discount=0.8,
        person_discount=0.5,
        either_half=False,
        lone_photo_gain=1.6,
    ),
    # Follows the features of a turned head.
    "coarse": Tier(
        COARSE,
        height=3,
        width=4,
        tops=(0, 3, 6, 10, 13),
        lefts=(0, 2, 4),
        share=0.43,
        probe_discount=0.0,
        person_discount=0.5,
        shifts=(-1, 0, 1),
    ),
    # Half the face at once: its layout.
    "broad": Tier(
        BROAD,
        height=8,
        width=3,
        tops=(0,),
        lefts=(0,),
        share=0.16,
        probe_discount=0.3,
        person_discount=0.2,
    ),
}


def with_mirror(cells: Array, xp: Array) -> Array:
    """Follow each crop's cells by the same cells as a mirror shows them, in float32."""
    cells = xp.astype(cells, xp.float32, copy=False)
    # A product reorders so short an axis faster than indexing does.
    return xp.concat([cells, cells @ xp.asarray(_MIRROR)], axis=1)


@cache
def _index(tier: Tier, shifts: tuple[int, ...], xp: Array) -> Array:
    """(window, half, shift, 1, cell)"""
    index = np.stack([tier.cells(shift) for shift in shifts], axis=1) + tier.grid.start
    index[1] += CELLS
    return xp.asarray(index.transpose(2, 0, 1, 3)[..., None, :].copy())
