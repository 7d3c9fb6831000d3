"""From the best scores of strangers to the threshold that keeps out all but a chosen share."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

ANCHOR_RATE = 0.1
TAIL_SHARE = 0.25
FEWEST_IN_TAIL = 4
# How many of the gallery's own strangers weigh as much as the prior.
PRIOR_WEIGHT = 100
# A held-out photo that scores as so few strangers should may show someone still enrolled.
DOUBLE_RATE = 0.003
MOST_DOUBLES = 4


class Tail(NamedTuple):
    """A tenth of strangers score above `location`, and e times fewer with each `scale` more."""

    location: float
    scale: float

    def threshold(self, rate: float) -> float:
        return self.location + self.scale * log(ANCHOR_RATE / rate)


def fit_tail(best: np.ndarray) -> Tail:
    """Fit an exponential to the highest of strangers' `best` scores, of which two are needed."""
    ranked = np.sort(best)[::-1]
    count = min(max(round(TAIL_SHARE * len(ranked)), FEWEST_IN_TAIL), len(ranked) - 1)
    scale = max(float(np.mean(ranked[:count] - ranked[count])), np.finfo(np.float32).eps)
    share_above = (count + 1) / (len(ranked) + 1)
    # The scale is itself uncertain. This widening makes the 1% point exact for an exponential.
    depth = log(share_above / 0.01)
    scale *= count * np.expm1(depth / count) / depth
    return Tail(float(ranked[count] + scale * log(share_above / ANCHOR_RATE)), float(scale))


def estimate_tail(best: np.ndarray, prior: Tail | None) -> Tail:
    """The gallery's own tail, drawn towards `prior` the fewer strangers it rests on."""
    if prior is None:
        return fit_tail(best)
    if len(best) <= FEWEST_IN_TAIL:
        return prior
    trust = 1 / (1 + (PRIOR_WEIGHT / len(best)) ** 2)
    return Tail(*(trust * np.array(fit_tail(best)) + (1 - trust) * np.array(prior)).tolist())


def without_doubles(people: Sequence[np.ndarray], prior: Tail | None) -> list[np.ndarray]:
    """Held-out people's best scores, less those that a second name or a wrong label explains.

    Only a few people are excused: if many score so high, that is how strangers score.
    """
    bar = prior.threshold(DOUBLE_RATE) if prior else np.inf
    ranked = sorted(people, key=np.max, reverse=True)
    return [best[best <= bar] for best in ranked[:MOST_DOUBLES]] + ranked[MOST_DOUBLES:]


def is_measured(rate: float, strangers: int) -> bool:
    """Whether so many strangers are enough for one to be expected above the threshold."""
    return rate * strangers >= 1
