"""From the best scores of strangers to the threshold that keeps out all but a chosen share."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

ANCHOR_RATE = 0.1
TAIL_SHARE = 0.25
FEWEST_IN_TAIL = 4
# How many of the user's own strangers weigh as much as the prior.
PRIOR_WEIGHT = 100
# A held-out photo that scores as so few strangers should may show someone still enrolled.
DOUBLE_RATE = 0.003
MOST_DOUBLES = 4
# No prior was fitted on more people than this.
MOST_FITTED = 300
# A prior is too low if more than the second share of held-out photos pass its mark for the first.
CHECKED_RATE, MOST_PASSING = 0.01, 0.03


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


def estimate_tail(
    held_out: Sequence[np.ndarray], given: np.ndarray, prior: Tail | None, people: int
) -> Tail:
    """From each held-out person's best scores, those of the user's strangers, and any prior.

    Held-out people have shaped the prior already, so they only raise it, until a gallery has more
    `people` than it was fitted on.
    """
    if prior is None:
        return fit_tail(np.concatenate([*held_out, given]))
    tail, own = prior, np.concatenate([[], *without_doubles(held_out, prior)])
    if people > MOST_FITTED:
        tail = _blend(tail, fit_tail(own), 1 - MOST_FITTED / people)
    if len(own):
        floor = float(np.quantile(own, 1 - MOST_PASSING, method="lower"))
        tail = Tail(tail.location + max(floor - tail.threshold(CHECKED_RATE), 0), tail.scale)
    if len(given) > FEWEST_IN_TAIL:
        tail = _blend(tail, fit_tail(given), 1 / (1 + (PRIOR_WEIGHT / len(given)) ** 2))
    return tail


def _blend(tail: Tail, other: Tail, share: float) -> Tail:
    return Tail(*((1 - share) * np.array(tail) + share * np.array(other)).tolist())


def without_doubles(people: Sequence[np.ndarray], prior: Tail) -> list[np.ndarray]:
    """Held-out people's best scores, less those that a second name or a wrong label explains.

    Only a few people are excused: if many score so high, that is how strangers score.
    """
    bar = prior.threshold(DOUBLE_RATE)
    ranked = sorted(people, key=np.max, reverse=True)
    return [best[best <= bar] for best in ranked[:MOST_DOUBLES]] + ranked[MOST_DOUBLES:]


def is_measured(rate: float, strangers: int) -> bool:
    """Whether so many strangers are enough for one to be expected above the threshold."""
    return rate * strangers >= 1
