"""Run one job on many items through joblib, here or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from joblib import Parallel, ParallelBackendBase, delayed

from fewface.errors import UnavailableError

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10


def run_jobs(
    job: Callable[[Item], Result], items: Iterable[Item], scheduler: str | None = None
) -> Iterator[Result]:
    """Yield `job(item)` for each item, in order, reading `items` only a little ahead.

    Parameters
    ----------
    job : callable
        Bind large shared data into it, as `functools.partial` does: it is uploaded once.
    items : iterable
    scheduler : str, optional
        Address of a Dask scheduler. The work of a worker that dies is redone by the others.
        Without one, the items run here in turn, or as `joblib.parallel_config` says.
    """
    if scheduler is None:
        yield from Parallel(return_as="generator")(delayed(job)(item) for item in items)
        return
    with _connect(scheduler) as client:
        parallel = Parallel(backend=_Cluster(client, job), return_as="generator", batch_size=1)
        yield from parallel(delayed(_same)(item) for item in items)


class _Cluster(ParallelBackendBase):
    """A joblib backend whose workers apply one uploaded job to whatever the tasks return.

    Joblib's own Dask backend scatters large arguments, which then die with their worker, runs
    everything locally on a cluster of one, and waits for ever on a task that Dask gives up.
    """

    supports_retrieve_callback = True

    def __init__(self, client: Any, job: Callable[[Any], Any]) -> None:
        import dask

        super().__init__()
        self.client = client
        # Uploaded as a task, which the scheduler keeps and can run again, however large.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            self.job = client.submit(_same, job, pure=False)

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        return max(2, sum(self.client.nthreads().values()))

    def submit(self, func: Callable[[], list[Any]], callback: Any = None) -> Any:
        future = self.client.submit(_apply, self.job, func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        from distributed import KilledWorker

        try:
            return out.result()
        except KilledWorker as error:
            raise UnavailableError(
                "One job killed several Dask workers in turn: they may be short of memory."
            ) from error


def _same(item: Item) -> Item:
    return item


def _apply(job: Callable[[Item], Result], items: Callable[[], list[Item]]) -> list[Result]:
    return [job(item) for item in items()]


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise UnavailableError(f"A scheduler needs fewface's 'cluster' extra ({error}).") from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnavailableError(f"No Dask scheduler answers at {scheduler} ({error}).") from error
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise UnavailableError(f"The Dask scheduler at {scheduler} has no workers.") from error
    return client
