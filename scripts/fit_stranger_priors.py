"""Fit where strangers score against small galleries: src/fewface/gallery/priors.json.

    python -m scripts.fit_stranger_priors DATA LFW_SAMPLE [--cache DIR]

Run it whenever the default method, the face finder or the embedding changes, and raise FIT_VERSION
in gallery/fit.py. It uses development data alone: ORL, Yale B, the odd-numbered people of AR and
FERET, and LFW people outside LFW_SAMPLE and the reported protocols.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from benchmarks.face_sets import METHODS, SETS, FaceSet, draw, parse_with_sets
from fewface.gallery import priors
from fewface.gallery.answers import DEFAULT_RATE
from fewface.gallery.thresholds import ANCHOR_RATE, fit_tail

# Galleries of so many people, for each set and number of photos.
GALLERIES = {1: 14, 2: 10, 5: 5, 20: 2, 36: 3, 50: 3, 120: 2, 300: 1}
# The sizes that each model is fitted on, and what the hardest set may let in when 1% is asked.
# Small galleries get more room, since less is known of them.
MODELS = {(1,): 0.011, (2,): 0.011, (5,): 0.011, (20,): 0.011, (36, 50, 120, 300): 0.014}
PHOTOS = (1, 3, 5)
STRANGERS = 70
MORE_A_PERSON = 3
LOCATION_RIDGE = 0.05
SCALE_RIDGE = 0.2
LOG_PHOTOS = 1  # Its place among the predictors.


class Trial(NamedTuple):
    """A random gallery's traits, and real strangers' best scores, in one recogniser."""

    source: str
    method: str
    traits: priors.Traits
    strangers: np.ndarray


def trials(source: str, faces: FaceSet) -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    for (people, count), photos in product(GALLERIES.items(), PHOTOS):
        draws = (draw(faces, faces.development, people, photos, rng) for _ in range(count))
        for drawn in filter(None, draws):
            matcher, surveys = faces.enrol(drawn.enrolled)
            strangers = faces.samples(drawn.strangers[: STRANGERS + MORE_A_PERSON * people])
            for method, own, scores in zip(
                METHODS, surveys, matcher.scores(strangers), strict=True
            ):
                yield Trial(source, method, own.traits, scores.max(axis=1))


def regress(offsets: np.ndarray, values: np.ndarray, ridge: float) -> np.ndarray:
    spread = offsets.std(axis=0) + 1e-9
    model = Ridge(ridge * len(values)).fit(offsets / spread, values)
    return model.coef_ / spread


def fit(galleries: Sequence[Trial], worst_rate: float) -> dict[str, Any]:
    """Regress location and scale on the traits; then widen until every set keeps the rate."""
    traits = np.nan_to_num([trial.traits.predictors for trial in galleries])
    offsets = traits - traits.mean(axis=0)
    locations, scales = np.transpose([fit_tail(trial.strangers) for trial in galleries])
    shifts = regress(offsets, locations, LOCATION_RIDGE)
    stretches = regress(offsets, np.log(scales), SCALE_RIDGE)

    sizes = [len(trial.strangers) for trial in galleries]
    sources = np.repeat([trial.source for trial in galleries], sizes)
    offsets = np.repeat(offsets, sizes, axis=0)
    scores = np.concatenate([trial.strangers for trial in galleries]) - offsets @ shifts
    location = np.quantile(scores, 1 - ANCHOR_RATE)
    excess = (scores - location) / np.exp(offsets @ stretches)
    # The widening is a line in the logarithm of the photos a person: a lone photo needs more.
    column = offsets[:, LOG_PHOTOS]
    reaches = {
        offset: max(
            np.quantile(excess[(column == offset) & (sources == name)], 1 - worst_rate)
            for name in set(sources[column == offset])
        )
        for offset in np.unique(column)
    }
    slope, log_reach = np.polyfit(list(reaches), np.log(list(reaches.values())), 1)
    stretches[LOG_PHOTOS] += slope
    model = {
        "people": min(trial.traits.people for trial in galleries),
        "location": location,
        "scale": np.exp(log_reach) / np.log(ANCHOR_RATE / DEFAULT_RATE),
        "shifts": shifts,
        "stretches": stretches,
        "usual": traits.mean(axis=0),
        "least": traits.min(axis=0),
        "most": traits.max(axis=0),
    }
    return {name: np.round(value, 5).tolist() for name, value in model.items()}


def table(measured: Sequence[Trial]) -> dict[str, Any]:
    return {
        method: [
            fit([t for t in measured if t.method == method and t.traits.people in sizes], rate)
            for sizes, rate in MODELS.items()
        ]
        for method in METHODS
    }


def main() -> None:
    _, load = parse_with_sets(argparse.ArgumentParser(description=__doc__))
    measured = [trial for source in SETS for trial in trials(source, load(source))]
    Path(priors.__file__).with_suffix(".json").write_text(json.dumps(table(measured)) + "\n")


if __name__ == "__main__":
    main()
