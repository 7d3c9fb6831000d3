"""The web API under load: 16 clients identify, with nobody enrolling and while one does."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import numpy as np

from benchmarks.peers import WEIGHTS
from benchmarks.timing import FEWFACE, Row
from fewface import Gallery
from fewface.cli.serve import TOKEN_VARIABLE

CLIENTS = 16
PEOPLE = 100
NEWCOMERS = 40
PHOTOS = 3
# No enrolment starts after this long, however many are left.
LOAD_SECONDS = 15
# A stuck server ends the benchmark with an error after this long.
PATIENCE_SECONDS = 300


class Served(NamedTuple):
    """`client` is based at /api, as in `client.post("identify", content=photo)`."""

    client: httpx.Client
    pid: int


@contextmanager
def serving(gallery: Path, *options: str) -> Iterator[Served]:
    """Run `fewface serve` on a free loopback port, in its own process, until the block ends."""
    command = [FEWFACE, "serve", gallery, "--port", "0", *options]
    environment = {key: value for key, value in os.environ.items() if key != TOKEN_VARIABLE}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as server:
        try:
            base = f"{_address(server)}/api"
            # Read on, since a full pipe would stall the server.
            threading.Thread(
                target=sys.stderr.writelines, args=[server.stdout], daemon=True
            ).start()
            with httpx.Client(base_url=base, timeout=PATIENCE_SECONDS, trust_env=False) as client:
                client.get("gallery").raise_for_status()
                yield Served(client, server.pid)
        finally:
            server.send_signal(signal.SIGTERM)
            try:
                server.wait(PATIENCE_SECONDS)
            finally:
                server.kill()


def _address(server: subprocess.Popen) -> str:
    said = []
    for line in server.stdout:
        if line.startswith("http://"):
            return line.strip()
        said.append(line)
    raise RuntimeError(f"The server did not start: {''.join(said)}")


@dataclass(frozen=True)
class Load:
    """Each request's seconds, and what the server said it had stored: a name for each photo id."""

    identify: list[float]
    enrol: list[float]
    seconds: float
    stored: dict[int, str]


def _timed(client: httpx.Client, path: str, photo: bytes, **query: str) -> tuple[float, dict]:
    start = time.perf_counter()
    answer = client.post(path, content=photo, params=query).raise_for_status().json()
    return time.perf_counter() - start, answer


def identify_during(
    client: httpx.Client, probes: Sequence[bytes], work: Callable[[], object]
) -> tuple[list[float], float]:
    """Each request's seconds, from every client while `work` lasts; and the seconds of it all."""
    done = threading.Event()

    def identify(first: int) -> list[float]:
        times: list[float] = []
        photos = cycle([*probes[first:], *probes[:first]])
        while not (times and done.is_set()):
            times.append(_timed(client, "identify", next(photos))[0])
        return times

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(identify, range(CLIENTS))
        try:
            work()
        finally:
            done.set()
        return [seconds for times in clients for seconds in times], time.perf_counter() - start


def run_load(
    client: httpx.Client, probes: Sequence[bytes], newcomers: Mapping[str, Sequence[bytes]]
) -> Load:
    """Identify while photos are enrolled, one straight after another. Any error is raised."""
    enrolments, end = [], time.perf_counter() + LOAD_SECONDS

    def enrol() -> None:
        for name, photos in newcomers.items():
            for photo in photos:
                if not enrolments or time.perf_counter() < end:
                    enrolments.append(_timed(client, "enrol", photo, name=name))

    latencies, seconds = identify_during(client, probes, enrol)
    stored = {got["photo_id"]: got["name"] for _, got in enrolments if got["status"] == "added"}
    return Load(latencies, [took for took, _ in enrolments], seconds, stored)


def lost(path: Path, load: Load) -> set[int]:
    """The photos that the server said it had stored and that the file lacks."""
    with Gallery(path) as gallery:
        held = {(id_, person.name) for person in gallery.people() for id_ in person.photo_ids}
    return {id_ for id_, _ in load.stored.items() - held}


def _row(job: str, times: Sequence[float], note: str) -> Row:
    median, slow = np.quantile(times, [0.5, 0.95])
    spread = f"95% within {1000 * slow:.0f} ms, slowest {1000 * max(times):.0f} ms"
    return Row(job, float(median), note=f"median of {len(times):,}; {spread}; {note}")


def rows(data: Path) -> Iterator[Row]:
    folders = (sorted(folder.glob("*.jpg")) for folder in sorted((data / "lfw").iterdir()))
    people = [photos for photos in folders if len(photos) > PHOTOS][: PEOPLE + NEWCOMERS]
    newcomers = {
        photos[0].parent.name: [photo.read_bytes() for photo in photos[:PHOTOS]]
        for photos in people[PEOPLE:]
    }
    with TemporaryDirectory() as folder:
        path = Path(folder, "load.db")
        for photos in people[:PEOPLE]:
            own = Path(folder, "people", photos[0].parent.name)
            own.mkdir(parents=True)
            for photo in photos[:PHOTOS]:
                shutil.copy(photo, own)
        with Gallery(path, weights=WEIGHTS) as gallery:
            gallery.enrol_folder(Path(folder, "people"))
            tried = gallery.identify_all([photos[PHOTOS] for photos in people[:PEOPLE]])
            probes = [Path(photo.file).read_bytes() for photo in tried if photo.error is None]
        with serving(path) as (client, _):
            alone = [_timed(client, "identify", probe)[0] for probe in probes]
            idle, idle_seconds = identify_during(client, probes, lambda: time.sleep(LOAD_SECONDS))
            load = run_load(client, probes, newcomers)
        if missing := lost(path, load):
            raise RuntimeError(f"The gallery lacks photos {sorted(missing)}, which were enrolled.")
    yield _row(f"Web: identify a 250x250 photo among {PEOPLE} people", alone, "one client")
    yield Row(
        f"Web: from one answer to the next, {CLIENTS} clients identifying while one enrols",
        load.seconds / len(load.identify),
        "with nobody enrolling",
        idle_seconds / len(idle),
        f"{len(load.identify) / load.seconds:.0f} a second; no error",
    )
    yield _row(
        f"Web: enrol a photo, while {CLIENTS} clients identify",
        load.enrol,
        f"all {len(load.stored)} that were added are in the file",
    )
