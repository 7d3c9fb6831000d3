"""Where strangers score in a gallery too small to find out for itself.

scripts/fit_stranger_priors.py fits the table on public data.
"""

import json
from functools import cache
from importlib.resources import files
from math import exp, log, nan
from typing import Any, NamedTuple

import numpy as np

from fewface.features.texture import COARSE, describe
from fewface.gallery.thresholds import Tail
from fewface.methods.window_filters import background_cells


class Traits(NamedTuple):
    """What foretells strangers' scores in a gallery. One that is unknown counts as usual."""

    people: int
    photos: float
    """A person."""
    likeness: float = nan
    """The median best score of held-out photos."""
    spread: float = nan
    """How far the higher of those scores lie above it."""
    harshness: float = nan
    """Contrast over brightness, in the most harshly lit photo."""
    oddness: float = nan
    """How far the photos' mean fine texture lies from that of everyday photos."""
    asymmetry: float = nan
    """How far it lies from its mirror image. Frontal, evenly lit faces are all somewhat alike."""

    @property
    def predictors(self) -> np.ndarray:
        return np.array([log(self.people), log(self.photos), *self[2:]])


def likeness_and_spread(best: np.ndarray) -> tuple[float, float]:
    median, *upper = np.quantile(best, [0.5, 0.7, 0.8, 0.9])
    return float(median), float(np.mean(upper) - median)


def looks(crops: np.ndarray) -> tuple[float, float, float]:
    """The harshness, oddness and asymmetry of some crops."""
    contrast = crops.std(axis=(1, 2)) / (crops.mean(axis=(1, 2)) + 1)
    own, mirrored = (describe(view).mean(axis=0) for view in (crops, crops[..., ::-1]))
    offsets = (own - background_cells()[0][0])[: COARSE.start]
    return float(contrast.max()), _rms(offsets), _rms(own - mirrored)


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))


@cache
def _table() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("priors.json").read_text())


def prior_tail(method: str, traits: Traits) -> Tail | None:
    """Strangers' best scores in a gallery with these traits, if they are known for the method."""
    if not (models := _table().get(method)):
        return None
    sizes = np.log([model["people"] for model in models])
    tails = np.array([_predict(model, traits) for model in models])
    return Tail(*(float(np.interp(log(traits.people), sizes, values)) for values in tails.T))


def _predict(model: dict[str, Any], traits: Traits) -> Tail:
    """The model for one size of gallery. It is not followed beyond what it was fitted on."""
    known = np.clip(traits.predictors, model["least"], model["most"])
    offsets = np.nan_to_num(known - model["usual"])
    location = model["location"] + offsets @ model["shifts"]
    return Tail(location, model["scale"] * exp(offsets @ model["stretches"]))
