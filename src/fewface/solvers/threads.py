"""Run compiled kernels, which release the GIL, on as many threads as BLAS may use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba
from threadpoolctl import ThreadpoolController

# Items differ in cost, so small pieces keep every thread busy to the end.
PIECES_PER_THREAD = 4


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """The least of NUMBA_NUM_THREADS and BLAS's limit, which joblib and Dask set in workers."""
    limits = [library["num_threads"] for library in _blas().info()]
    return min([numba.config.NUMBA_NUM_THREADS, *limits])  # type: ignore[attr-defined]


def in_threads(work: Callable[[slice], object], n_items: int) -> None:
    """Call `work` on slices that cover range(n_items). Calls share no state with each other."""
    n_threads = min(thread_count(), n_items)
    if n_threads <= 1:
        work(slice(0, n_items))
        return
    size = -(-n_items // (n_threads * PIECES_PER_THREAD))
    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(work, [slice(start, start + size) for start in range(0, n_items, size)]))
