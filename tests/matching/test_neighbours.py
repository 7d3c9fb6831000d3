import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewface.matching import neighbours


@given(st.integers(1, 30), st.integers(1, 20), st.integers(1, 4), st.integers(0, 2**16))
def test_any_tiles_and_threads_find_the_first_highest_product(n_asking, n_others, threads, seed):
    # Small whole numbers, so that many products are equal.
    values = np.random.default_rng(seed).integers(-2, 3, (n_asking + n_others, 3))
    products = (values[:n_asking] @ values.T).astype(float)
    np.fill_diagonal(products, -np.inf)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "TILE", 4)
        patch.setattr(neighbours, "thread_count", lambda: threads)
        found = neighbours.highest_products(values.astype(np.float32), n_asking)
    assert found.tolist() == products.argmax(axis=1).tolist()
