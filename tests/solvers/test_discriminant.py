import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fewface.solvers.discriminant import between_directions


@given(n_classes=st.integers(2, 9), n_features=st.integers(1, 6))
def test_between_directions_are_the_class_means_singular_vectors(n_classes, n_features):
    rows = np.random.default_rng(0).normal(size=(n_classes, 2, n_features))
    rows -= rows.mean(axis=(0, 1))
    found = between_directions(rows.reshape(-1, n_features), np.repeat(np.arange(n_classes), 2))
    expected = np.linalg.svd(rows.mean(axis=1))[2][: min(n_classes - 1, n_features)]
    np.testing.assert_allclose(np.abs(expected @ found), np.eye(len(expected)), atol=1e-8)
