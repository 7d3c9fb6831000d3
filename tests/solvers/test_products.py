from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fewface.solvers import products


@given(n_rows=st.integers(0, 12), widest=st.integers(1, 5))
def test_banded_products_equal_whole_ones(n_rows, widest):
    rows, others = np.split(np.random.default_rng(0).normal(size=(n_rows + 3, 4)), [n_rows])
    with patch.object(products, "WIDEST_BAND", widest):
        np.testing.assert_allclose(products.gram_matrix(rows), rows @ rows.T)
        np.testing.assert_allclose(products.inner_products(rows, others), rows @ others.T)
