"""Whether methods differ over several test sets (Demsar 2006)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from fewface.errors import InputError


@dataclass(frozen=True, eq=False)
class Friedman:
    """Friedman's test in Iman and Davenport's form: `statistic` follows F(`degrees`)."""

    mean_ranks: np.ndarray
    n_sets: int
    statistic: float
    degrees: tuple[int, int]
    p_value: float


def friedman(accuracies: ArrayLike) -> Friedman:
    """Rank the methods on each set, 1 for the best; `accuracies` is (n_sets, n_methods)."""
    table = np.asarray(accuracies, dtype=float)
    if table.ndim != 2 or min(table.shape) < 2 or not np.isfinite(table).all():
        raise InputError("Friedman's test needs finite figures of 2+ methods on 2+ test sets.")
    n, k = table.shape
    mean_ranks = stats.rankdata(-table, axis=1).mean(axis=0)
    chi2 = 12 * n / (k * (k + 1)) * np.sum((mean_ranks - (k + 1) / 2) ** 2)
    # Nothing is left over when every set gives the same order.
    disagreement = n * (k - 1) - chi2
    statistic = float((n - 1) * chi2 / disagreement) if disagreement > 1e-9 else np.inf
    degrees = (k - 1, (k - 1) * (n - 1))
    return Friedman(mean_ranks, n, statistic, degrees, float(stats.f.sf(statistic, *degrees)))


def critical_difference(
    n_methods: int, n_sets: int, alpha: float = 0.05, *, all_pairs: bool = False
) -> float:
    """The least gap in mean rank that is significant at `alpha`.

    Bonferroni-Dunn, for one control against the others, as in Tang et al.; with `all_pairs`,
    Nemenyi.
    """
    if n_methods < 2 or n_sets < 1 or not 0 < alpha < 1:
        raise InputError("A critical difference needs 2+ methods, a test set and 0 < alpha < 1.")
    if all_pairs:
        quantile = stats.studentized_range.isf(alpha, n_methods, np.inf) / np.sqrt(2)
    else:
        quantile = stats.norm.isf(alpha / (2 * (n_methods - 1)))
    return float(quantile * np.sqrt(n_methods * (n_methods + 1) / (6 * n_sets)))
