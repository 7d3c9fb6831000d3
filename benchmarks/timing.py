"""What every benchmark shares: how a job is timed and how a row is reported."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

FEWFACE = Path(sys.executable).with_name("fewface")


@dataclass(frozen=True)
class Row:
    """One job's time beside its peer's."""

    job: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""


def best_time(job: Callable[[], object], repeats: int = 3) -> float:
    """Seconds of the fastest run, which leaves out compiling and cold caches."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def with_bytecode(folder: Path) -> dict[str, str]:
    """An environment that keeps bytecode in `folder`, as an ordinary installation has it."""
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    return dict(os.environ) | cached


def peak_memory(pid: int | None = None) -> str:
    """Linux's high-water mark; a child's `ru_maxrss` would include its parent's."""
    status = Path(f"/proc/{pid or 'self'}/status").read_text()
    return f"{int(status.split('VmHWM:')[1].split()[0]) / 2**10:,.0f} MiB"
