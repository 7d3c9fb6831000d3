"""Run work that releases the GIL on as many threads as BLAS may use."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from math import ceil
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from fewface.runtime.batching import slices

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items differ in cost, so small pieces keep every thread busy to the end.
PIECES_PER_THREAD = 2

_cores = threading.Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """BLAS's limit, which OMP_NUM_THREADS sets, as do joblib and Dask in their workers."""
    limits = [library.num_threads for library in _blas().lib_controllers]
    # Apple's BLAS reports no limit.
    return min(limits, default=os.cpu_count() or 1)


@contextmanager
def borrow_cores() -> Iterator[int]:
    """Take BLAS's threads, leaving it one; there are none to take while another caller has them.

    Once woken, its own threads spin for a tenth of a second, on the cores that ours need.
    """
    if not _cores.acquire(blocking=False):
        yield 1
        return
    try:
        n_threads = thread_count()
        with _blas().limit(limits=1):
            yield n_threads
    finally:
        _cores.release()


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order. Nested and simultaneous calls never oversubscribe."""
    if len(items) < 2:
        return list(map(work, items))
    with borrow_cores() as n_threads:
        if n_threads == 1:
            return list(map(work, items))
        with ThreadPoolExecutor(n_threads) as pool:
            return list(pool.map(work, items))


def in_threads(work: Callable[[slice], object], n_items: int) -> None:
    """Call `work` on slices that cover range(n_items). Calls share no state with each other."""
    size = ceil(n_items / (thread_count() * PIECES_PER_THREAD))
    side_by_side(work, slices(n_items, max(size, 1)))
