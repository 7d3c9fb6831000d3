"""A gallery of 10 to 10,000 people x 3: each job as a fresh command, a call and a request.

Each interface does the jobs in turn and ends with the same people.
"""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image

from benchmarks.blends import SIZES, blends
from benchmarks.timing import FEWFACE, Row, peak_memory, with_bytecode
from benchmarks.web import serving
from fewface import Gallery
from fewface.cli.options import SOME_SKIPPED

EVENT_PHOTOS = 100
# Past this, `growth` times the fit and scores that make up most of `evaluate`.
MOST_TO_EVALUATE = 1000

Jobs = Iterator[tuple[str, Callable[[], object]]]


def _command(folder: Path, job: str, line: str) -> Row:
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command, environment = [FEWFACE, *line.split()], with_bytecode(folder.parent)
    with psutil.Popen(command, cwd=folder, env=environment, **quiet) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    # Some blends are refused as no face.
    if process.returncode not in (0, SOME_SKIPPED):
        raise RuntimeError(f"fewface {line} ended with code {process.returncode}.")
    return Row(f"Command: {job}", time.perf_counter() - start, note=f"{peak / 2**20:,.0f} MiB")


def _command_lines(n_people: int) -> Iterator[tuple[str, str]]:
    yield "enrol everyone", "enrol club.db people --cropped --no-weights"
    yield "identify", "identify club.db event/0.png --cropped"
    yield "explain", "explain club.db event/0.png --cropped --out why.png"
    yield "people", "people club.db"
    yield f"identify {EVENT_PHOTOS} photos", "identify club.db event --cropped"
    yield "scan them", "scan club.db event --cropped"
    yield "find in them", "find club.db 0 event --cropped"
    yield "sort them", "sort club.db event --cropped --out sorted"
    yield "group them", "group club.db event --cropped --out groups"
    yield "enrol one more", "enrol club.db newcomer.png --cropped --name new"
    yield "rename", "rename club.db new newer"
    yield "remove", "remove club.db newer --yes"
    yield "threshold", "threshold club.db"
    yield "audit", "audit club.db"
    yield "rebuild", "rebuild club.db"
    if n_people <= MOST_TO_EVALUATE:
        yield "evaluate, one split", "evaluate people --shots 2 --splits 1 --method fewface"


def _calls(folder: Path) -> Jobs:
    probe, gallery = folder / "event/0.png", Gallery(folder / "club.db")
    identify = partial(gallery.identify, probe, cropped=True)
    yield "first answer", identify
    yield "identify", identify
    yield "explain", lambda: gallery.explain(probe, cropped=True)
    yield "people", gallery.people
    in_bulk = partial(gallery.identify_all, probe.parent, cropped=True)
    yield f"identify {EVENT_PHOTOS} photos", lambda: list(in_bulk())
    yield "enrol one more", lambda: gallery.enrol("new", folder / "newcomer.png", cropped=True)
    yield "the next answer", identify
    yield "rename", lambda: gallery.rename("new", "newer")
    yield "remove", lambda: gallery.remove("newer")
    identify()
    yield "threshold", gallery.tradeoffs
    yield "audit", gallery.audit
    gallery.close()


def _requests(folder: Path, request: Callable[..., object]) -> Jobs:
    def post(route: str, photo: str = "0.png", **query: str) -> object:
        content = (folder / "event" / photo).read_bytes()
        return request("POST", route, content=content, params=query | {"cropped": True})

    identify = partial(post, "identify")
    yield "first answer", identify
    yield "identify", identify
    yield "explain", lambda: post("explain")
    yield "people", lambda: request("GET", "people")
    event = [photo.name for photo in (folder / "event").iterdir()]
    yield f"identify {EVENT_PHOTOS} photos", lambda: list(map(identify, event))
    yield "enrol one more", lambda: post("enrol", "../newcomer.png", name="new")
    yield "the next answer", identify
    yield "rename", lambda: request("PATCH", "person?name=new", json={"name": "newer"})
    yield "remove", lambda: request("DELETE", "person?name=newer")
    identify()
    yield "threshold", lambda: request("GET", "tradeoffs")
    yield "audit", lambda: request("GET", "audit")


def _timed(interface: str, jobs: Jobs, pid: int) -> Iterator[Row]:
    for job, run in jobs:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Resets the peak.
        start = time.perf_counter()
        run()
        yield Row(f"{interface}: {job}", time.perf_counter() - start, note=peak_memory(pid))


def _library_rows(folder: Path) -> list[Row]:
    return list(_timed("Library", _calls(folder), os.getpid()))


def _rows_in(folder: Path, n_people: int) -> Iterator[Row]:
    yield from (_command(folder, *job) for job in _command_lines(n_people))
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        yield from fresh.submit(_library_rows, folder).result()
    with serving(folder / "club.db") as (client, pid):

        def request(method: str, route: str, **options: object) -> None:
            client.request(method, route, **options).raise_for_status()

        yield from _timed("Web", _requests(folder, request), pid)


def _lay_out(crops: np.ndarray, n_people: int, folder: Path) -> None:
    """The event has further photos of the first people, of whom some may be strangers."""
    files = {f"people/{p}/{n}.pgm": crops[p, n] for p in range(n_people) for n in range(3)}
    files |= {f"event/{p}.png": crops[p, 3] for p in range(EVENT_PHOTOS)}
    files["newcomer.png"] = crops[-1, 3]
    for name, crop in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(crop).save(folder / name)


def rows(data: Path) -> Iterator[Row]:
    crops = blends(data, SIZES[-1], 4)
    with TemporaryDirectory() as root:
        # The first round compiles bytecode, as an installation does, and is not shown.
        for round_, n_people in enumerate((SIZES[0], *SIZES)):
            _lay_out(crops, n_people, folder := Path(root, str(round_)))
            for row in _rows_in(folder, n_people):
                if round_:
                    yield Row(f"{row.job}, {n_people:,} people", row.seconds, note=row.note)
