import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from fewface.errors import InputError
from fewface.evaluation import Matches, critical_difference, friedman


def test_ties_and_nan_count_against_the_probe():
    scores = [[3, 1, 2], [1, 1, 0], [np.nan, 0, 1], [0, 5, 1]]
    matches = Matches.from_scores(scores, ["a", "b", "c"], ["a", "a", "a", "stranger"])
    assert list(matches.rank) == [1, 2, 3, 0]
    assert list(matches.rival) == ["c", "b", "c", "b"]
    assert matches.accuracy == pytest.approx(1 / 3)
    assert list(matches.cmc(4)) == pytest.approx([1 / 3, 2 / 3, 1, 1])


@given(st.integers(0, 999), st.integers(0, 20))
def test_miss_rate_is_that_of_the_lowest_allowed_threshold(seed, allowed):
    rng = np.random.default_rng(seed)
    truth = np.concatenate([rng.integers(3, size=30), np.full(20, 9)])
    # Whole numbers, so that there are ties.
    scores = rng.integers(8, size=(50, 3)) + 3 * (truth[:, None] == np.arange(3))
    top = scores.max(axis=1)
    threshold = min(t for t in range(12) if (top[30:] >= t).sum() <= allowed)
    found = [
        row[own] >= threshold and (row >= row[own]).sum() == 1
        for row, own in zip(scores[:30], truth, strict=False)
    ]
    measured = Matches.from_scores(scores, np.arange(3), truth).miss_rate(allowed / 20)
    assert measured == pytest.approx(1 - np.mean(found))


def test_measures_refuse_what_they_cannot_measure():
    with pytest.raises(InputError, match="strangers"):
        Matches.from_scores([[1]], ["a"], ["a"]).miss_rate(0.01)
    with pytest.raises(InputError, match=r"\(1, 2\); found \(1, 1\)"):
        Matches.from_scores([[1]], ["a", "b"], ["a"])


def test_the_critical_difference_of_tang_et_al():
    assert critical_difference(6, 22) == pytest.approx(1.453, abs=5e-4)
    assert critical_difference(6, 22, all_pairs=True) == pytest.approx(1.608, abs=1e-3)


@given(st.integers(0, 999))
def test_friedman_agrees_with_scipy(seed):
    table = np.random.default_rng(seed).normal(np.linspace(0, 1, 6), size=(22, 6))
    chi2 = stats.friedmanchisquare(*table.T).statistic
    test = friedman(table)
    assert test.degrees == (5, 105)
    assert test.statistic == pytest.approx(21 * chi2 / (110 - chi2))
    assert (test.p_value < 0.05) == (test.statistic > 2.301)


def test_friedman_at_its_extremes():
    unanimous = friedman([[0.9, 0.5, 0.1]] * 4)
    assert (list(unanimous.mean_ranks), unanimous.p_value) == ([1, 2, 3], 0)
    assert friedman(np.ones((4, 3))).p_value == 1
