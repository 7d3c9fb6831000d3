"""Refuse a job before it would exhaust memory."""

from pathlib import Path

from fewface.errors import TooLargeError

GIB = 2**30
# Below this, asking takes longer than many a job, and most of all from a cold start.
NEGLIGIBLE = 2**26
# A container's limit, which the machine's own figures do not show: a number, or "max".
CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def require_memory(n_bytes: float, what: str) -> None:
    """Raise unless `n_bytes` more are free; `what` names the job, as in "SRC on 90,000 photos"."""
    if n_bytes < NEGLIGIBLE:
        return
    import psutil

    free = psutil.virtual_memory().available
    if CGROUP_LIMIT.exists() and (limit := CGROUP_LIMIT.read_text().strip()).isdigit():
        free = min(free, int(limit) - psutil.Process().memory_info().rss)
    if n_bytes > free:
        raise TooLargeError(
            f"{what} needs about {n_bytes / GIB:.1f} GiB of memory; {free / GIB:.1f} GiB is free."
        )
