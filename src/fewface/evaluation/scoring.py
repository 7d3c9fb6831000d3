"""One score matrix from any scikit-learn classifier."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from fewface.errors import InputError

ScoreFunction = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]


def identity_scores(model: Any, X: np.ndarray, people: np.ndarray) -> np.ndarray:
    """(n_probes, n_people), in the order of `people`, from the finest output that `model` has."""
    if hasattr(model, "identity_scores"):
        return model.identity_scores(X)
    if isinstance(model, Pipeline):
        return identity_scores(model[-1], model[:-1].transform(X) if len(model) > 1 else X, people)
    if hasattr(model, "best_estimator_"):
        return identity_scores(model.best_estimator_, X, people)
    # One-against-one decisions have a column a pair of people.
    by_pairs = getattr(model, "decision_function_shape", None) == "ovo"
    if hasattr(model, "decision_function") and not by_pairs:
        margins = np.asarray(model.decision_function(X))
        return margins if margins.ndim == 2 else np.column_stack([-margins, margins])
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    return predicted_scores(model, X, people)


def predicted_scores(model: Any, X: np.ndarray, people: np.ndarray) -> np.ndarray:
    """1 for the person whom `model` names, and 0 for the others."""
    predicted = np.ravel(model.predict(X)).astype(str)
    return (predicted[:, None] == people.astype(str)).astype(float)


def choose_score_function(model: Any, sample: np.ndarray, people: np.ndarray) -> ScoreFunction:
    """`identity_scores`, unless on a `sample` of probes they contradict what `model` predicts.

    Distances, or columns in an order of the classifier's own, would pass for a poor accuracy.
    """
    if hasattr(model, "identity_scores"):
        return identity_scores
    named, title = predicted_scores(model, sample, people) > 0, type(model).__name__
    if not named.any():
        raise InputError(
            f"{title}.predict must return names that fit was given, such as {str(people[0])!r}."
        )
    scores = np.asarray(identity_scores(model, sample, people))
    if scores.shape == named.shape:
        agreed = (named & (scores == scores.max(axis=1, keepdims=True))).any(axis=1)
        # Where the order is stated, a few differ only by how ties are broken.
        if agreed[named.any(axis=1)].mean() >= (0.5 if hasattr(model, "classes_") else 1):
            return identity_scores
    warnings.warn(
        f"{title} is judged by predict alone, which its scores contradict. They need a column a "
        "person, in the order of classes_, with the highest for the most alike.",
        stacklevel=2,
    )
    return predicted_scores
