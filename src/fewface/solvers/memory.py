"""Refuse a job before it would exhaust memory."""

import psutil

from fewface.errors import TooLargeError

GIB = 2**30


def require_memory(n_bytes: float, what: str) -> None:
    """Raise unless `n_bytes` more are free; `what` names the job, as in "SRC on 90,000 photos"."""
    free = psutil.virtual_memory().available
    if n_bytes > free:
        raise TooLargeError(
            f"{what} needs about {n_bytes / GIB:.1f} GiB of memory; {free / GIB:.1f} GiB is free."
        )
