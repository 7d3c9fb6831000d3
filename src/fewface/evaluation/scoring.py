"""One score matrix from any scikit-learn classifier."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline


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
        margins = model.decision_function(X)
        return margins if margins.ndim == 2 else np.column_stack([-margins, margins])
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    return (np.asarray(model.predict(X))[:, None] == people).astype(float)
