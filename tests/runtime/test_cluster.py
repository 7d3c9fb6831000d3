import os
import socket
from functools import partial

import numpy as np
import pytest

from fewface.errors import InputError, UnavailableError
from fewface.runtime import cluster
from fewface.runtime.cluster import run_jobs


def test_items_are_read_lazily_and_answered_in_order():
    items = iter(range(1000))
    results = run_jobs(partial(pow, 2), items)
    assert [next(results) for _ in range(3)] == [1, 2, 4]
    assert next(items) < 10


def test_a_worker_killed_midway_changes_no_result(scheduler, tmp_path):
    shared = np.arange(100_000.0)
    killed = tmp_path / "killed"

    def job(item):
        if item[0] == 7 and not killed.exists():
            killed.touch()
            os._exit(1)
        return float(shared.sum() + item.sum())

    items = [np.full(5000, number) for number in range(20)]
    remote = list(run_jobs(job, items, scheduler))
    assert killed.exists()
    assert remote == list(run_jobs(job, items))


def test_an_error_on_a_worker_keeps_its_type(scheduler):
    def job(item):
        raise InputError(f"bad {item}")

    with pytest.raises(InputError, match="bad"):
        list(run_jobs(job, range(4), scheduler))


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(UnavailableError, match="No Dask scheduler answers"):
            list(run_jobs(abs, [1], address))
