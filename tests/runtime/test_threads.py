import threading

import pytest
from threadpoolctl import threadpool_limits

from fewface.runtime import threads


@pytest.fixture
def two_threads():
    with threadpool_limits(2):
        if threads.thread_count() < 2:
            pytest.skip("this BLAS cannot be given two threads")
        yield


@pytest.mark.usefixtures("two_threads")
def test_workers_run_together_each_with_one_blas_thread():
    meeting = threading.Barrier(2, timeout=30)

    def work(item):
        meeting.wait()
        return item, threads.thread_count()

    assert threads.side_by_side(work, "ab") == [("a", 1), ("b", 1)]
    assert threads.thread_count() == 2


@pytest.mark.usefixtures("two_threads")
def test_a_nested_call_stays_on_its_thread():
    def outer(_):
        inner = threads.side_by_side(lambda _: threading.get_ident(), range(4))
        return set(inner) == {threading.get_ident()}

    assert threads.side_by_side(outer, range(2)) == [True, True]


@pytest.mark.usefixtures("two_threads")
def test_an_error_gives_blas_its_threads_back():
    with pytest.raises(ZeroDivisionError):
        threads.side_by_side(lambda item: 1 / item, [1, 0])
    assert threads.thread_count() == 2
