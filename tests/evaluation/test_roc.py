import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewface.errors import InputError
from fewface.evaluation import PairScores
from fewface.evaluation.pairs import deal_folds
from fewface.evaluation.roc import best_threshold


def drawn(seed):
    """Whole numbers, so that there are ties."""
    rng = np.random.default_rng(seed)
    same = rng.permutation(np.arange(70) < 30)
    return PairScores(rng.integers(8, size=70) + 3.0 * same, same, np.arange(70) % 10)


def test_a_fold_is_judged_at_the_threshold_of_the_others():
    # Alone, each fold could be split perfectly: at 2 and at 6.
    scores = PairScores(
        np.array([1.0, 3, 5, 7]), np.array([0, 1, 0, 1]) > 0, np.array([0, 0, 1, 1])
    )
    assert scores.accepted.tolist() == [False, False, True, True]
    assert scores.accuracies.tolist() == [0.5, 0.5]
    assert (scores.auc, scores.equal_error_rate) == (0.75, 0.5)
    assert [scores.true_accept_rate(rate) for rate in (0.49, 0.5)] == [None, 1]


@given(st.integers(0, 999))
def test_no_threshold_is_more_accurate_than_the_best(seed):
    one = drawn(seed)
    best = max(np.mean((one.scores > t) == one.same) for t in range(-1, 12))
    assert np.mean((one.scores > best_threshold(one.scores, one.same)) == one.same) == best


@given(st.integers(0, 999), st.integers(1, 40))
def test_rates_are_those_of_counting(seed, allowed):
    one = drawn(seed)
    genuine, impostors = one.scores[one.same], one.scores[~one.same]
    threshold = min(t for t in range(12) if (impostors >= t).sum() <= allowed)
    assert one.true_accept_rate(allowed / 40) == np.mean(genuine >= threshold)
    assert one.auc == pytest.approx(np.mean(np.sign(genuine[:, None] - impostors) + 1) / 2)


def test_a_score_that_is_no_number_gives_no_figure():
    with pytest.raises(InputError, match="finite score"):
        PairScores(np.array([1, np.nan]), np.array([True, False]), np.arange(2))


@given(st.integers(2, 60), st.integers(2, 60))
def test_every_fold_has_its_share_of_both_kinds(n_same, n_different):
    same = np.arange(n_same + n_different) < n_same
    folds = deal_folds(same, seed=0)
    for kind in (same, ~same):
        counts = np.bincount(folds[kind], minlength=folds.max() + 1)
        assert (len(counts), np.ptp(counts) <= 1) == (min(10, n_same, n_different), True)


def test_pairs_in_a_benchmarks_order_keep_its_folds():
    same = np.tile([True, True, False, False], 10)
    assert deal_folds(same, seed=5).tolist() == np.repeat(range(10), 4).tolist()
