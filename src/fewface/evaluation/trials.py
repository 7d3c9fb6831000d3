"""Fit a method on a split and judge its probes: the one place where roles are enforced."""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from fewface.errors import InputError
from fewface.evaluation.metrics import Matches
from fewface.evaluation.protocols import Split
from fewface.evaluation.scoring import choose_score_function
from fewface.runtime.batching import batches

PROBES_PER_BATCH = 2048
PROBES_SAMPLED = 64


@dataclass(frozen=True, eq=False)
class Outcome:
    matches: Matches
    fit_seconds: float
    probe_seconds: float


def fit_split(estimator: Any, X: np.ndarray, names: np.ndarray, split: Split) -> Any:
    """A fresh copy of `estimator` with the split's gallery enrolled.

    One that can `enrol` apart from fitting learns from the training set; others from the gallery.
    """
    model = clone(estimator, safe=False)
    if hasattr(model, "enrol") and not np.array_equal(split.training, split.gallery):
        model.fit(X[split.training], names[split.training])
        model.enrol(X[split.gallery], names[split.gallery])
    else:
        with warnings.catch_warnings():
            # scikit-learn suspects a regression problem at one photo a person.
            warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
            model.fit(X[split.gallery], names[split.gallery])
    return model


def run_trial(estimator: Any, X: np.ndarray, names: np.ndarray, split: Split) -> Outcome:
    """`X` and `names` have a row for each photo of the data set."""
    start = time.perf_counter()
    model = fit_split(estimator, X, names, split)
    fit_seconds = time.perf_counter() - start
    # A classifier that does not say its order is taken to use scikit-learn's, which is sorted.
    people = np.asarray(getattr(model, "classes_", np.unique(names[split.gallery])))
    if not np.isin(people.astype(str), names.astype(str)).all():
        raise InputError(f"{type(model).__name__}.classes_ must hold the names that fit was given.")
    sample = split.probes[:: max(1, len(split.probes) // PROBES_SAMPLED)]
    score = choose_score_function(model, X[sample], people)
    start = time.perf_counter()
    parts = [
        Matches.from_scores(score(model, X[rows], people), people, names[rows])
        for rows in batches(split.probes, PROBES_PER_BATCH)
    ]
    return Outcome(Matches.join(parts), fit_seconds, time.perf_counter() - start)


def spread(accuracies: np.ndarray) -> float:
    """The standard deviation over splits; 0 for a single one."""
    return float(np.std(accuracies, ddof=1)) if len(accuracies) > 1 else 0.0
