"""Run work that releases the GIL on as many threads as BLAS may use."""

import operator
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from itertools import filterfalse
from math import ceil
from typing import Generic, TypeVar, cast

from threadpoolctl import ThreadpoolController

from fewface.runtime.batching import slices

Item = TypeVar("Item")
Result = TypeVar("Result")

# Items differ in cost, so small pieces keep every thread busy to the end.
PIECES_PER_THREAD = 2
# Threads are made only as they are needed.
MOST_THREADS = 1024


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """BLAS's limit, which OMP_NUM_THREADS sets, as do joblib and Dask in their workers."""
    limits = [library.num_threads for library in _blas().lib_controllers]
    # Apple's BLAS reports no limit.
    return min(limits, default=os.cpu_count() or 1)


class _Cores:
    """How many of BLAS's threads are not yet taken by ours."""

    def __init__(self) -> None:
        self._lock, self._limiting = threading.Lock(), threading.Lock()
        self._own = threading.local()
        self._borrowers = self._spare = 0
        self._pool = ThreadPoolExecutor(MOST_THREADS)

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        with ExitStack() as undo:
            if not getattr(self._own, "has_core", False):
                self._count_caller(1)
                undo.callback(self._count_caller, -1)
            # Only the thread that set the limit can lift it.
            if self._limiting.acquire(blocking=False):
                undo.callback(self._limiting.release)
                undo.enter_context(_blas().limit(limits=1))
            yield

    def _count_caller(self, change: int) -> None:
        with self._lock:
            spare = self._spare if self._borrowers else thread_count()
            self._borrowers, self._spare = self._borrowers + change, spare - change
        self._own.has_core = change > 0

    def start(self, job: Callable[[], None]) -> Future[None] | None:
        """On a spare core, if there is one."""

        def run() -> None:
            self._own.has_core = True
            job()
            self._add_spare(1)

        with self._lock:
            if self._spare < 1:
                return None
            self._spare -= 1
        try:
            return self._pool.submit(run)
        except RuntimeError:
            # Python is shutting down.
            self._add_spare(1)
            return None

    def wait(self, jobs: list[Future[None]]) -> None:
        """The jobs may add others. Meanwhile, the caller's core is spare."""
        for job in filterfalse(Future.done, jobs):
            self._add_spare(1)
            try:
                job.result()
            finally:
                self._add_spare(-1)

    def _add_spare(self, count: int) -> None:
        with self._lock:
            self._spare += count


@cache
def _cores(process: int) -> _Cores:
    """A forked process has none of its parent's threads."""
    return _Cores()


def borrow_cores() -> AbstractContextManager[None]:
    """Leave BLAS one thread. Once woken, its others spin for 0.1 s on the cores that ours need."""
    return _cores(os.getpid()).borrowed()


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order. Nested and simultaneous calls share the cores."""
    if len(items) < 2:
        return list(map(work, items))
    return _Turns(work, items).run()


class _Turns(Generic[Item, Result]):
    """Items that the caller takes in order, joined by a helper whenever a core is spare."""

    def __init__(self, work: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self._work, self._waiting, self._cores = work, deque(enumerate(items)), _cores(os.getpid())
        self._results: dict[int, Result] = {}
        self._errors: dict[int, BaseException] = {}
        self._helpers: list[Future[None]] = []

    def run(self) -> list[Result]:
        with self._cores.borrowed():
            try:
                self._take()
                self._cores.wait(self._helpers)
            finally:
                # After Ctrl-C too, no work outlives the call.
                self._waiting.clear()
                self._cores.wait(self._helpers)
        if self._errors:
            raise self._errors[min(self._errors)]
        return [self._results[number] for number in range(len(self._results))]

    def _take(self) -> None:
        number = 0
        try:
            for number, item in _taken(self._waiting):
                if self._waiting and (helper := self._cores.start(self._take)):
                    self._helpers.append(helper)
                self._results[number] = self._work(item)
        except BaseException as error:
            # Ctrl-C comes before any item's error.
            self._errors[number if isinstance(error, Exception) else -1] = error
            self._waiting.clear()


def both(first: Callable[[], Item], second: Callable[[], Result]) -> tuple[Item, Result]:
    return cast(tuple[Item, Result], tuple(side_by_side(operator.call, [first, second])))


def _taken(waiting: deque[Item]) -> Iterator[Item]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def in_threads(work: Callable[[slice], object], n_items: int) -> None:
    """Call `work` on slices that cover range(n_items). Calls share no state with each other."""
    size = ceil(n_items / (thread_count() * PIECES_PER_THREAD))
    side_by_side(work, slices(n_items, max(size, 1)))
