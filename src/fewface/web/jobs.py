"""Long work, one piece at a time, which goes on whether or not a page is watching."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Literal

from fewface.errors import OUT_OF_MEMORY, Cause, FewFaceError, NotEnrolledError
from fewface.progress import Item

Kind = Literal["scan", "weights", "tag", "sort", "find", "blur", "export"]
JobState = Literal["running", "stopping", "done", "stopped", "failed"]
MOST_KEPT = 20
UNEXPECTED = "The server failed. Its terminal says why."


class _StoppedError(Exception):
    pass


@dataclass
class Outcome:
    """`notes` are by file. `folder` holds what was written, and `sheets` show it at a glance."""

    counts: dict[str, int] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    folder: Path | None = None
    sheets: list[Path] = field(default_factory=list)
    stopped: bool = False


@dataclass
class Job:
    id: int
    kind: Kind
    request: dict[str, Any]
    state: JobState = "running"
    step: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None
    cause: Cause | None = None
    outcome: Outcome = field(default_factory=Outcome)
    _stop: threading.Event = field(default_factory=threading.Event)

    @property
    def is_running(self) -> bool:
        return self.state == "running"

    def stop(self) -> None:
        self._stop.set()

    def should_stop(self) -> bool:
        return self._stop.is_set()

    def watch(self, items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
        """A `Track` for work that asks `should_stop` itself."""
        self.step, self.done, self.total = description, 0, total
        for item in items:
            self.done += 1
            yield item

    def track(self, items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
        """A `Track` that breaks the work off when it should stop."""
        for item in self.watch(items, description, total):
            if self.should_stop():
                raise _StoppedError
            yield item

    def run(self, work: Callable[["Job"], Outcome]) -> None:
        try:
            self.outcome = work(self)
            self.state = "stopped" if self.outcome.stopped else "done"
        except _StoppedError:
            self.state = "stopped"
        except Exception as error:
            self.error, self.cause = _explained(error), getattr(error, "cause", None)
            self.state = "failed"


class Jobs:
    """The one that is running and the last few that ended, for as long as the server runs."""

    def __init__(self) -> None:
        self._lock, self._ids = threading.Lock(), count(1)
        self._jobs: list[Job] = []
        self._thread: threading.Thread | None = None

    def __iter__(self) -> Iterator[Job]:
        return iter(self._jobs)

    def __getitem__(self, job_id: int) -> Job:
        if job := next((job for job in self._jobs if job.id == job_id), None):
            return job
        raise NotEnrolledError(f"There is no job {job_id}.")

    def start(
        self, kind: Kind, work: Callable[[Job], Outcome], request: dict[str, Any] | None = None
    ) -> Job:
        with self._lock:
            self.require_idle()
            job = Job(next(self._ids), kind, request or {})
            self._jobs = [job, *self._jobs][:MOST_KEPT]
            self._thread = threading.Thread(target=job.run, args=[work])
            self._thread.start()
        return job

    def require_idle(self) -> None:
        if any(job.is_running for job in self._jobs):
            raise FewFaceError("Another job is running. Wait for it, or stop it.", "busy")

    def drop(self, *ended: Job) -> None:
        with self._lock:
            self._jobs = [job for job in self._jobs if job.is_running or job not in ended]

    def close(self) -> None:
        for job in self._jobs:
            job.stop()
        if self._thread:
            self._thread.join()


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, FewFaceError | OSError):
        return str(error)
    logging.getLogger(__name__).error("A job failed.", exc_info=error)
    return UNEXPECTED
