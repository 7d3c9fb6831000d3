import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

from fewface.errors import InputError
from fewface.runtime import threads
from fewface.solvers import robust_pca

pytestmark = pytest.mark.filterwarnings("error")


def inexact_alm(X, weight):
    """Lin, Chen and Ma's algorithm, as printed."""
    top = np.linalg.norm(X, 2)
    D, Z, mu = np.zeros_like(X), X / max(top, np.abs(X).max() / weight), 1.25 / top
    while True:
        rest = X - D + Z / mu
        E = np.sign(rest) * np.maximum(np.abs(rest) - weight / mu, 0)
        U, s, Vt = np.linalg.svd(X - E + Z / mu, full_matrices=False)
        D = U * np.maximum(s - 1 / mu, 0) @ Vt
        Z, mu = Z + mu * (X - D - E), min(1.5 * mu, 1.25e7 / top)
        if np.linalg.norm(X - D - E) < 1e-7 * np.linalg.norm(X):
            return D, E


@given(
    height=st.integers(1, 14),
    width=st.integers(1, 50),
    weight=st.sampled_from([None, 0.1, 0.4]),
    scale=st.sampled_from([1e-200, 1, 1e200]),
    seed=st.integers(0, 1000),
)
def test_follows_the_printed_algorithm_at_any_scale(height, width, weight, scale, seed):
    X = np.random.default_rng(seed).uniform(size=(height, width))
    expected = inexact_alm(X, weight or max(height, width) ** -0.5)
    np.testing.assert_allclose(np.divide(robust_pca(X * scale, weight), scale), expected, atol=1e-6)


def test_follows_it_on_8_bit_faces(orl):
    X = orl[0, :7].reshape(7, -1)
    expected = inexact_alm(X.astype(float), X.shape[1] ** -0.5)
    np.testing.assert_allclose(robust_pca(X), expected, atol=1e-3)


def test_recovers_a_low_rank_matrix_from_gross_errors():
    rng = np.random.default_rng(0)
    low_rank = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 90))
    errors = np.where(rng.uniform(size=low_rank.shape) < 0.05, 20.0, 0)
    np.testing.assert_allclose(robust_pca(low_rank + errors), [low_rank, errors], atol=1e-3)


def test_groups_are_split_on_their_own(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    rng = np.random.default_rng(0)
    X, groups = rng.uniform(size=(30, 9)), rng.permutation(list("a" + "bb" + "c" * 20 + "d" * 7))
    X[groups == "b"] = 0
    parts = np.array(robust_pca(X, groups=groups))
    assert not parts[:, groups == "b"].any()
    for group in "acd":
        np.testing.assert_array_equal(parts[:, groups == group], robust_pca(X[groups == group]))


def test_says_when_it_has_not_converged():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        robust_pca(np.random.default_rng(0).uniform(size=(4, 30)), max_iter=2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"X": [[np.nan]]}, "NaN"),
        ({"X": np.empty((0, 3))}, "empty"),
        ({"groups": [1]}, "2 rows"),
        ({"sparsity": -1}, "sparsity must be a positive"),
    ],
)
def test_bad_input_is_refused_by_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        robust_pca(**{"X": np.eye(2)} | changes)
