"""The default method's filters for a set of people, ready to score."""

from collections.abc import Callable
from contextlib import nullcontext
from math import ceil

import numpy as np

from fewface.methods.default import filters
from fewface.methods.default.backend import Backend, People
from fewface.methods.default.filters import Metric, Moments
from fewface.methods.default.texture import FINE
from fewface.methods.default.windows import TIERS, Tier, with_mirror
from fewface.runtime.batching import batches, groups, rows_by_key, slices
from fewface.runtime.devices import Array, to_numpy
from fewface.runtime.memory import require_memory
from fewface.runtime.threads import borrow_cores

# Of one person: float32, on both halves of the face.
FILTER_BYTES = 4 * 2 * sum(tier.n_windows * tier.depth for tier in TIERS.values())
SMALL_BLOCK = 128


class FilterBank:
    """One filter a person in each window of the face. It never changes, so threads may share it.

    `cells` describe the enrolled crops, and `owner` numbers their people from 0: the columns of
    every score matrix. A higher score is more alike, and an unrelated face is near 0.
    """

    def __init__(self, cells: np.ndarray, owner: np.ndarray, device: str = "cpu") -> None:
        people = [cells[rows] for rows in rows_by_key(owner).values()]
        require_memory(len(people) * FILTER_BYTES, f"A bank of {len(people):,} people")
        self._backend = backend = Backend(device)
        self._people, self._spaces = people, _metrics(backend, people)
        # An even number of equal blocks shares out well, but small blocks are slow.
        n_blocks = min(
            2 * ceil(len(people) / backend.batches.people / 2), len(people) // SMALL_BLOCK
        )
        blocks = batches(people, ceil(len(people) / max(n_blocks, 1)))
        self._blocks = backend.each(self._design, list(blocks))

    def score_crops(self, crops: np.ndarray) -> np.ndarray:
        return self._score(lambda rows: self._backend.describe_on_device(crops[rows]), len(crops))

    def score_cells(self, cells: np.ndarray) -> np.ndarray:
        return self._score(lambda rows: self._backend.xp.asarray(cells[rows]), len(cells))

    def regions(self, crop: np.ndarray, person: int) -> np.ndarray:
        """The votes for a person beyond what an unrelated face would get: (24, 20), >= 0."""
        windows = self._windows(self._backend.describe_on_device(crop[None]))
        regions = np.zeros((FINE.rows, FINE.columns))
        designed = self._design([self._people[person]])
        for tier, seen, own in zip(TIERS.values(), windows, designed, strict=True):
            votes = to_numpy(filters.votes(tier, seen, own, self._backend.xp)).ravel()
            regions += tier.spread((votes - 1).clip(0) * tier.weights, regions.shape)
        return regions

    def _design(self, people: People) -> list[Array]:
        """One block of filters a tier."""
        backend, xp = self._backend, self._backend.xp
        shapes = [(tier.n_windows, 2, tier.depth, len(people)) for tier in TIERS.values()]
        block = [xp.empty(shape, dtype=xp.float32) for shape in shapes]

        def fill(rows: slice) -> None:
            means, counts = (
                backend.means(people[rows]),
                np.array([len(own) for own in people[rows]]),
            )
            for own, tier, space in zip(block, TIERS.values(), self._spaces, strict=True):
                own[..., rows] = filters.design(tier, space, means, counts, xp)

        n_pieces = ceil(len(people) / backend.batches.designed)
        backend.each(fill, slices(len(people), ceil(len(people) / n_pieces)))
        return block

    def _windows(self, cells: Array) -> list[Array]:
        xp = self._backend.xp
        mirrored = with_mirror(cells, xp)
        return [
            filters.probe_windows(tier, space, mirrored, xp)
            for tier, space in zip(TIERS.values(), self._spaces, strict=True)
        ]

    def _score(self, cells_of: Callable[[slice], Array], n_probes: int) -> np.ndarray:
        backend, xp = self._backend, self._backend.xp
        scores = np.empty((n_probes, len(self._people)), np.float32)

        def fill(rows: slice) -> None:
            # BLAS's threads help unless ours are about to need the cores.
            with borrow_cores() if len(self._blocks) > 1 else nullcontext():
                windows = self._windows(cells_of(rows))

            def tally(block: list[Array]) -> Array:
                return sum(
                    filters.tally(tier, seen, own, xp)
                    for tier, seen, own in zip(TIERS.values(), windows, block, strict=True)
                )

            scores[rows] = to_numpy(
                xp.sqrt(xp.concat(backend.each(tally, self._blocks), axis=1)) - 1
            )

        # Many probes share out the threads; one probe leaves them to the blocks of people.
        backend.each(fill, slices(n_probes, backend.batches.probes))
        return scores


def _metrics(backend: Backend, people: People) -> list[Metric]:
    """Of each tier, from the scatter of everyone's photos."""
    xp, n_photos = backend.xp, sum(map(len, people))
    totals = {tier: Moments(0, 0) for tier in TIERS.values()}
    for group in groups(people, backend.batches.scattered):
        mirrored = backend.photos_and_means(group)

        def add(tier: Tier, mirrored: tuple[Array, Array] = mirrored) -> None:
            parts = zip(totals[tier], filters.moments(tier, *mirrored, xp), strict=True)
            totals[tier] = Moments(*(total + own for total, own in parts))

        backend.each(add, list(totals))
    return backend.each(lambda tier: filters.metric(tier, totals[tier], n_photos, xp), list(totals))
