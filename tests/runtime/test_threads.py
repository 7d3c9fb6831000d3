import multiprocessing
import threading
import time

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
def test_nested_calls_use_no_more_threads_than_there_are():
    cores = threading.BoundedSemaphore(2)

    def inner(item):
        assert cores.acquire(blocking=False)
        time.sleep(0.001)
        cores.release()
        return item

    nested = threads.side_by_side(lambda n: threads.side_by_side(inner, range(n)), range(9))
    assert nested == [list(range(n)) for n in range(9)]


@pytest.mark.usefixtures("two_threads")
def test_a_core_that_falls_idle_joins_a_nested_call():
    caller = threading.get_ident()
    begun = threading.Event()

    def outer(_):
        if threading.get_ident() == caller:
            return begun.wait(30) and set()
        begun.set()
        return set(threads.side_by_side(inner, range(50)))

    def inner(_):
        time.sleep(0.002)
        return threading.get_ident()

    assert max(map(len, threads.side_by_side(outer, range(2)))) > 1


@pytest.mark.usefixtures("two_threads")
def test_blas_gets_its_threads_back_when_borrowers_overlap():
    entered, may_leave = threading.Event(), threading.Event()

    def borrow():
        with threads.borrow_cores():
            entered.set()
            may_leave.wait(30)

    other = threading.Thread(target=borrow)
    with threads.borrow_cores():
        other.start()
        entered.wait(30)
    may_leave.set()
    other.join()
    assert threads.thread_count() == 2


@pytest.mark.usefixtures("two_threads")
@pytest.mark.parametrize(("second", "raised"), [(KeyError, ValueError), (KeyboardInterrupt,) * 2])
def test_the_first_item_s_error_is_raised_unless_another_is_ctrl_c(second, raised):
    second_failed = threading.Event()

    def fail(item):
        second_failed.set() if item else second_failed.wait(30)
        raise second if item else ValueError

    with pytest.raises(raised):
        threads.side_by_side(fail, range(2))


@pytest.mark.usefixtures("two_threads")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_has_threads_of_its_own():
    assert threads.side_by_side(abs, [-1, -2]) == [1, 2]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threads.side_by_side, (abs, [-3, -4])).get(30) == [3, 4]


@pytest.mark.usefixtures("two_threads")
def test_an_error_gives_blas_its_threads_back():
    with pytest.raises(ZeroDivisionError):
        threads.side_by_side(lambda item: 1 / item, [1, 0])
    assert threads.thread_count() == 2
