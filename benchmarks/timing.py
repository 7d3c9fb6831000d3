"""What every benchmark shares: how a job is timed and how a row is reported."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One job's time beside its peer's; `target` is the ratio to reach."""

    job: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    note: str = ""


def best_time(job: Callable[[], object], repeats: int = 3) -> float:
    """Seconds of the fastest run, which leaves out compiling and cold caches."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
