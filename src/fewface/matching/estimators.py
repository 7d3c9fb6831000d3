"""Any method of the registry as a gallery's matcher, on small crops as the papers run them."""

from math import ceil, log
from typing import TYPE_CHECKING

import cv2
import numpy as np

from fewface.matching.cohort import shuffled
from fewface.matching.matcher import Matcher
from fewface.methods.registry import make_method
from fewface.runtime.batching import batches, ranks_within

if TYPE_CHECKING:
    from fewface.methods.base import Identifier

SHAPE = (40, 32)
FOLDS = 5
MOST_HELD_OUT = 200
MOST_LEAD = 100
# An exponential is fitted to this share of the held-out people's best scores.
TAIL_SHARE, FEWEST_IN_TAIL = 0.25, 4
RATES = (0.1, 0.01)
PATCH = 8


class EstimatorMatcher:
    """Scores on the scale of `matcher`, which holds the same faces, so its thresholds serve."""

    def __init__(self, method: str, device: str, crops: np.ndarray, matcher: Matcher) -> None:
        self._method, self._device = method, device
        # In an order of their own: seeded methods then ignore who was enrolled first.
        self._order = order = shuffled(matcher.descriptors)
        self._rows, self._owner = _equalised(crops[order]), matcher.owner[order]
        self._people = np.array(list(dict.fromkeys(self._owner.tolist())))
        self._estimator = self._fit(np.ones(len(order), bool))
        loose, strict = self._impostor_thresholds()
        low, high = map(matcher.threshold, RATES)
        self._gain = (high - low) / (strict - loose)
        self._shift = low - self._gain * loose

    def scores(self, crops: np.ndarray) -> np.ndarray:
        return self._shift + self._gain * _lead(self._raw(self._estimator, _equalised(crops)))

    def held_out(self) -> np.ndarray:
        """As `Matcher.held_out` for every face, by cross-validation."""
        scores = np.full((len(self._rows), len(self._people)), -np.inf, np.float32)
        folds = np.where(
            np.bincount(self._owner)[self._owner] > 1, ranks_within(self._owner) % FOLDS, -1
        )
        for fold in np.unique(folds[folds >= 0]):
            leads = _lead(self._raw(self._fit(folds != fold), self._rows[folds == fold]))
            scores[self._order[folds == fold]] = self._shift + self._gain * leads
        return scores

    def regions(self, crop: np.ndarray, person: int) -> np.ndarray:
        """Methods do not say, so cover each patch in turn and see how far the score falls."""
        rows, columns = np.indices(crop.shape) // PATCH
        patches = rows * (columns.max() + 1) + columns
        covered = [np.where(patches == n, int(crop.mean()), crop) for n in np.unique(patches)]
        own = self._raw(self._estimator, _equalised(np.array([crop, *covered], np.uint8)))[
            :, person
        ]
        return (own[0] - own[1:]).reshape(rows.max() + 1, -1)

    def _fit(self, kept: np.ndarray) -> "Identifier":
        estimator = make_method(self._method, image_shape=SHAPE, device=self._device)
        return estimator.fit(self._rows[kept], np.argsort(self._people)[self._owner[kept]])

    def _raw(self, estimator: "Identifier", rows: np.ndarray) -> np.ndarray:
        return estimator.identity_scores(rows)[:, np.argsort(self._people[estimator.classes_])]

    def _impostor_thresholds(self) -> list[float]:
        """For RATES, from whole people who are held out a few at a time."""
        enough = np.searchsorted(np.cumsum(np.bincount(self._owner)[self._people]), MOST_HELD_OUT)
        best = []
        for fold in batches(self._people[: enough + 1], ceil(len(self._people) / FOLDS)):
            held = np.isin(self._owner, fold)
            best += _lead(self._raw(self._fit(~held), self._rows[held])).max(axis=1).tolist()
        ranked = np.sort(best)[::-1]
        count = min(max(round(TAIL_SHARE * len(ranked)), FEWEST_IN_TAIL), len(ranked) - 1)
        share, scale = (
            (count + 1) / (len(ranked) + 1),
            np.mean(ranked[:count] - ranked[count]) + 1e-6,
        )
        # The scale is itself uncertain. This widening makes the last rate exact for an exponential.
        depth = log(share / RATES[-1])
        scale *= count * np.expm1(depth / count) / depth
        return [float(ranked[count] + scale * log(share / rate)) for rate in RATES]


def _equalised(crops: np.ndarray) -> np.ndarray:
    small = (cv2.resize(crop, SHAPE[::-1], interpolation=cv2.INTER_AREA) for crop in crops)
    return np.array([cv2.equalizeHist(crop).ravel() for crop in small])


def _lead(scores: np.ndarray) -> np.ndarray:
    """Over the runner-up, as a share of the range of all but the best.

    A method's own scores are often bounded, so that no exponential tail would fit them.
    """
    ranked = np.sort(scores, axis=1)
    last, second, first = ranked[:, :1], ranked[:, -2:-1], ranked[:, -1:]
    return (scores - second) / (second - last + (first - second) / MOST_LEAD + 1e-30)
