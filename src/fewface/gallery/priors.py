"""Where strangers score in a gallery too small to find out for itself.

scripts/fit_stranger_priors.py measures the table on public data.
"""

import json
from functools import cache
from importlib.resources import files
from math import log
from typing import Any

import numpy as np

from fewface.gallery.thresholds import Tail


@cache
def _table() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("priors.json").read_text())


def prior_tail(method: str, people: int, photos: int) -> Tail | None:
    """Strangers' best scores against so many `people` and `photos` in all, if they are known."""
    table = _table()
    if method not in table["tails"]:
        return None

    def at(size: float, sizes: list[int], values: np.ndarray) -> np.ndarray:
        return np.apply_along_axis(lambda v: np.interp(np.log(size), np.log(sizes), v), 0, values)

    by_photos = at(people, table["people"], np.array(table["tails"][method]))
    location, scale = at(photos / people, table["photos"], by_photos).tolist()
    # Past the table, each further person is one more chance for a stranger.
    return Tail(location + scale * log(max(people / table["people"][-1], 1)), scale)
