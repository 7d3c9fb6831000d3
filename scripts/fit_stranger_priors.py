"""Fit where strangers score against a gallery: src/fewface/gallery/priors.json.

    python -m scripts.fit_stranger_priors DATA LFW_SAMPLE [--cache DIR]

Run it whenever the default method, the face finder or the embedding changes, and raise FIT_VERSION
in gallery/fit.py. It uses development data alone: ORL, Yale B, the odd-numbered people of AR and
FERET, LFW people outside LFW_SAMPLE and the reported protocols, and poor photos imitated on them.
It then prints the strangers accepted in each kind of photo, by priors fitted without that kind.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from math import log
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from benchmarks.face_sets import (
    DISGUISES,
    IMITATED,
    LOOK_ALIKES,
    METHODS,
    SETS,
    FaceSet,
    draw,
    parse_with_sets,
)
from benchmarks.strangers import line, pair, table
from fewface.gallery import priors
from fewface.gallery.answers import DEFAULT_RATE
from fewface.gallery.calibration import FEWEST_FOR_SPREAD, Calibration, Survey
from fewface.gallery.matcher import Scores
from fewface.gallery.thresholds import ANCHOR_RATE, MOST_FITTED, estimate_tail

SOURCES = (*SETS, *DISGUISES, *IMITATED, LOOK_ALIKES)
EVERYDAY = "LFW"
EVERYDAY_REPEATS = 3
# Galleries of so many people, for each source and number of photos.
GALLERIES = {1: 12, 2: 4, 3: 2, 4: 2, 7: 1, 10: 1, 24: 1, 30: 1, 50: 1, 120: 1, MOST_FITTED: 1}
PHOTOS = (1, 2, 3, 5)
STRANGERS = 200
MORE_A_PERSON = 3
# For each model's fewest people, the share of the rate that is aimed at: in everyday photos, then
# in others by each of METHODS. The rest is room for kinds of photo that the fit has not seen.
AIMS = {
    1: (0.6, 0.08, 0.1),
    2: (0.6, 0.06, 0.12),
    4: (0.5, 0.12, 0.2),
    10: (0.6, 0.2, 0.25),
    FEWEST_FOR_SPREAD: (0.9, 0.5, 0.5),
}
# The rates at which the tail is fitted, and their weights.
RATES = {ANCHOR_RATE: 0.3, DEFAULT_RATE: 1.0}
# No score below this share of a gallery's highest meets a threshold.
TOP_SHARE = 0.3
# On the weights of the location and of the scale.
RIDGES = np.array([[1e-3], [0.1]])
# Only keeps the search from overflowing.
MOST_WEIGHT = 5
WHITENING_RIDGE = 1e-3
# The embedding's widest directions tell groups apart, such as the sexes, and these individuals.
INDIVIDUAL = slice(6, 50)


class Trial(NamedTuple):
    """A random gallery's survey of itself, and real strangers' scores, for each of METHODS."""

    source: str
    surveys: list[Survey]
    strangers: Scores

    @property
    def size(self) -> int:
        """The fewest people of the model that serves it."""
        return max(people for people in AIMS if people <= self.surveys[0].traits.people)

    @property
    def kind(self) -> str:
        """Tiny faces are blurred ones, and would give them away if only one were left out."""
        return self.source.rpartition(", ")[2].replace("tiny", "blurred")


def rounded(values: Any, digits: int) -> Any:
    return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values).tolist()


def whitening(rows: np.ndarray, directions: slice) -> dict[str, Any]:
    variances, axes = np.linalg.eigh(np.cov(rows.T))
    axes /= np.sqrt(variances + WHITENING_RIDGE * variances.mean())
    return {
        "mean": rounded(rows.mean(axis=0), 5),
        "whitening": rounded(axes[:, ::-1][:, directions], 3),
    }


def everyday(faces: FaceSet) -> dict[str, Any]:
    return {
        "texture": whitening(priors.outline(faces.cells[faces.development]), slice(None)),
        "embedding": whitening(faces.embeddings[faces.development], INDIVIDUAL),
    }


def trials(source: str, faces: FaceSet) -> Iterator[Trial]:
    rng = np.random.default_rng(list(source.encode()))
    repeats = EVERYDAY_REPEATS if source == EVERYDAY else 1
    for (people, count), photos in product(GALLERIES.items(), PHOTOS):
        for _ in range(count * repeats):
            if drawn := draw(faces, faces.development, people, photos, rng):
                matcher, surveys = faces.enrol(drawn.enrolled)
                strangers = drawn.strangers[: STRANGERS + MORE_A_PERSON * people]
                yield Trial(source, surveys, faces.scores(matcher, strangers))


def regress(design: np.ndarray, best: Sequence[np.ndarray], aims: np.ndarray) -> np.ndarray:
    """Quantile regression of strangers' `best` scores: weights of the location and log scale.

    Each gallery has a row of `design`, whose first column is 1, and aims at its share of RATES.
    """
    tops = [np.sort(own)[-round(TOP_SHARE * len(own)) :] for own in best]
    owners = np.repeat(np.arange(len(best)), list(map(len, tops)))
    scores, allowed = np.concatenate(tops), aims * list(map(len, best))
    # Strictness costs a gallery in proportion to its aim; a false accept costs all the same.
    stakes = aims / aims.sum()
    middle, unit = scores.mean(), scores.std()
    scores = (scores - middle) / unit

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(2, -1)
        locations, scales = design @ weights[0], np.exp(design @ weights[1])
        slopes = weights * (np.arange(design.shape[1]) > 0)
        total, gradient = np.sum(RIDGES * slopes**2), 2 * RIDGES * slopes
        for rate, weight in RATES.items():
            reach = scales * log(ANCHOR_RATE / rate)
            excess = (scores - (locations + reach)[owners]).clip(0)
            over, passing = (
                np.bincount(owners, w) / (rate * allowed) for w in (excess, excess > 0)
            )
            total += weight * stakes @ (locations + reach + over)
            gradient += weight * stakes * np.array([1 - passing, (1 - passing) * reach]) @ design
        return total, gradient.ravel()

    start = np.zeros((2, design.shape[1]))
    start[0] = np.linalg.lstsq(design, (np.array([top.mean() for top in tops]) - middle) / unit)[0]
    least = np.full(start.shape, -MOST_WEIGHT)
    # No look may loosen a threshold, whatever these kinds of photo happen to suggest.
    least[:, 1:][:, priors.LOOKS] = 0
    bounds = Bounds(least.ravel(), MOST_WEIGHT)
    weights = minimize(loss, start.ravel(), jac=True, bounds=bounds, tol=1e-7).x.reshape(2, -1)
    weights[0] *= unit
    weights[:, 0] += middle, log(unit)
    return weights


def fit(galleries: Sequence[Trial], part: int) -> dict[str, Any]:
    """The model for one recogniser in galleries of about one size."""
    sources = np.array([trial.source for trial in galleries])
    traits = np.nan_to_num([trial.surveys[part].traits.predictors for trial in galleries])
    plain = traits[np.isin(sources, SETS)]
    usual, units = plain.mean(axis=0), traits.std(axis=0) + 1e-9
    design = np.column_stack([np.ones(len(traits)), (traits - usual) / units])
    best = [trial.strangers[part].max(axis=1).astype(float) for trial in galleries]
    usual_aim, *other_aims = AIMS[galleries[0].size]
    aims = np.where(sources == EVERYDAY, usual_aim, other_aims[part])
    shifts, stretches = regress(design, best, aims)
    model = {
        "location": shifts[0],
        "scale": np.exp(stretches[0]),
        "shifts": shifts[1:] / units,
        "stretches": stretches[1:] / units,
        "usual": usual,
        "trends": np.linalg.lstsq((plain - usual)[:, priors.SIZE], plain - usual, 1e-6)[0],
        "least": traits.min(axis=0),
        "most": traits.max(axis=0),
    }
    return {"people": galleries[0].size} | {
        name: np.round(value, 5).tolist() for name, value in model.items()
    }


def fit_all(measured: Sequence[Trial]) -> dict[str, Any]:
    return {
        method: [fit([trial for trial in measured if trial.size == size], part) for size in AIMS]
        for part, method in enumerate(METHODS)
    }


def accepted(trial: Trial, models: dict[str, Any]) -> list[float]:
    """The percentage of strangers, without weights and with them."""
    tails = tuple(
        estimate_tail(held_out, np.empty(0), priors.predict(models[method], traits), traits.people)
        for method, (traits, held_out) in zip(METHODS, trial.surveys, strict=True)
    )
    shares = []
    for parts in (1, 2):
        calibration = Calibration(tails[:parts], strangers=0)
        best = calibration.final(trial.strangers[:parts]).max(axis=1)
        shares.append(100 * np.mean(best > calibration.tail.threshold(DEFAULT_RATE)))
    return shares


def leave_each_kind_out(measured: Sequence[Trial]) -> None:
    table("left out", *(f"from {size}" for size in AIMS))
    for kind in dict.fromkeys(trial.kind for trial in measured):
        models, shares = fit_all([t for t in measured if t.kind != kind]), defaultdict(list)
        for trial in measured:
            if trial.kind == kind:
                shares[trial.size].append(accepted(trial, models))
        line(kind, *(pair(np.mean(shares[s], axis=0)) if shares[s] else "" for s in AIMS))


def main() -> None:
    _, load = parse_with_sets(argparse.ArgumentParser(description=__doc__))
    # The trials' traits are measured from the new everyday photos.
    fitted = priors.table()
    fitted["everyday"] = everyday(load(EVERYDAY))
    measured = [trial for source in SOURCES for trial in trials(source, load(source))]
    fitted["methods"] = fit_all(measured)
    text = json.dumps(fitted, separators=(",", ":"))
    Path(priors.__file__).with_suffix(".json").write_text(text + "\n")
    leave_each_kind_out(measured)


if __name__ == "__main__":
    main()
