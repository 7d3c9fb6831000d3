"""What a gallery's own impostors add to the tables: its other people, and the user's strangers."""

from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from fewface.matching.descriptors import Vectors, products, shared_bias
from fewface.runtime.batching import ranks_within
from fewface.runtime.threads import borrow_cores

# A tenth of impostors should pass this. They are counted, not averaged, so that a second name
# or a misfiled photo weighs no more than any other high score.
MARK, USUAL_SHARE = 1.25, 0.1
# The tables count as so many pairs of people, and the whole gallery as so many for each person.
TABLE_PAIRS, GALLERY_PAIRS = 15, 100
# The cohort is cut to about this many scores, within these numbers of photos.
MOST_SCORES, PHOTOS = 300_000, (30, 400)
STRANGERS_A_PHOTO = 5
# Of the bias that low scores would take back: the rarest impostors fall less than the usual ones.
TAKEN_BACK = 0.6
_SHARES = np.linspace(0.002, 0.35, 88)
_QUANTILES = np.array([-NormalDist().inv_cdf(share) for share in _SHARES])


class Correction(NamedTuple):
    """For each person: what their scores are divided by, and how much of their bias stands."""

    scale: np.ndarray
    bias_kept: np.ndarray

    @classmethod
    def none(cls, people: int) -> Self:
        return cls(*np.ones((2, people), np.float32))

    @classmethod
    def from_shares(cls, passing: np.ndarray, bias: np.ndarray) -> Self:
        """From the share of each person's impostors who pass MARK.

        Low scores only take back the bias, which errs high: strangers may come in other photos
        than the gallery's own people did.
        """
        scale = scale_for(passing)
        kept = (1 + TAKEN_BACK * np.log(scale) / (bias + 1e-3)).clip(0, 1)
        return cls(scale.clip(min=1).astype(np.float32), kept.astype(np.float32))

    def take(self, people: np.ndarray | list[int]) -> "Correction":
        return Correction(self.scale[people], self.bias_kept[people])

    def gains(self, probe_bias: np.ndarray, template_bias: np.ndarray) -> np.ndarray:
        gains = shared_bias(probe_bias, template_bias)
        gains *= -self.bias_kept
        return np.exp(gains, out=gains)

    def compare(self, probes: Vectors, templates: Vectors) -> np.ndarray:
        """As `descriptors.compare`, before the division by `scale`."""
        scores = products(probes, templates)
        scores *= self.gains(probes.bias[:, None], templates.bias)
        return scores

    def scores(self, probes: Vectors, templates: Vectors) -> np.ndarray:
        return self.compare(probes, templates) / self.scale


class Cohort:
    """Some of the enrolled faces, each an impostor to everyone but its `owner`, and strangers."""

    def __init__(self, descriptors: np.ndarray, owner: np.ndarray, strangers: np.ndarray) -> None:
        people = owner.max() + 1
        size = int(np.clip(MOST_SCORES // people, *PHOTOS))
        rows = _evenly(descriptors, owner)[:size]
        strangers = strangers[shuffled(strangers)[: STRANGERS_A_PHOTO * size]]
        self._faces = Vectors.of(np.concatenate([descriptors[rows], strangers]))
        self._own = np.arange(len(rows)), owner[rows]
        # Each impostor counts once, however many photos they have.
        photos = np.bincount(owner[rows])
        self._weights = np.append(1 / photos[owner[rows]], np.ones(len(strangers))).astype(
            np.float32
        )
        self._tested = np.full(people, self._weights.sum()) - np.isin(range(people), owner[rows])
        self._pairs = np.count_nonzero(photos) * (people - 1) / 2 + len(strangers) * people

    def correction(
        self, templates: Vectors, centre: Callable[[np.ndarray], None] | None = None
    ) -> Correction:
        """Each person's share is drawn towards the gallery's, and that towards the tables'."""
        if not self._pairs:
            return Correction.none(templates.size)
        # A small product, which is not worth waking BLAS's threads for.
        with borrow_cores():
            scores = Correction.none(templates.size).compare(self._faces, templates)
        scores[self._own] = 0
        if centre:
            centre(scores)
        passed = self._weights @ (scores > MARK)
        overall = self._pairs * passed.sum() / self._tested.sum() + TABLE_PAIRS * USUAL_SHARE
        overall /= self._pairs + TABLE_PAIRS
        shares = (passed + GALLERY_PAIRS * overall) / (self._tested + GALLERY_PAIRS)
        return Correction.from_shares(shares, templates.bias)


def scale_for(passing: np.ndarray | float) -> np.ndarray:
    """How many times too high impostors score, if this share of them pass MARK."""
    return -NormalDist().inv_cdf(USUAL_SHARE) / np.interp(passing, _SHARES, _QUANTILES)


def shuffled(descriptors: np.ndarray) -> np.ndarray:
    """An order of the rows that neither names nor the order of enrolment affect."""
    keys = np.ascontiguousarray(descriptors[:, -16:-8]).view(np.uint64)[:, 0]
    return np.argsort(keys * np.uint64(0x9E3779B97F4A7C15), kind="stable")


def _evenly(descriptors: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Shuffled rows: everyone's first, then everyone's second, and so on."""
    order = shuffled(descriptors)
    return order[np.argsort(ranks_within(owner[order]), kind="stable")]
