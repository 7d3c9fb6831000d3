"""A gallery of 10 to 10,000 people x 3: fresh commands, the library and the web API."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image

from benchmarks.blends import SIZES, blends
from benchmarks.timing import Row, best_time, peak_memory
from benchmarks.web import serving
from fewface import Gallery

FEWFACE = Path(sys.executable).with_name("fewface")


def _command(label: str, *arguments: object) -> Row:
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([FEWFACE, *map(str, arguments)], **quiet) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"fewface {arguments[0]} ended with code {process.returncode}.")
    job = f"`{arguments[0]}`, {label}"
    return Row(job, time.perf_counter() - start, note=f"{peak / 2**20:,.0f} MiB")


def gallery_rows(crops: np.ndarray, folder: Path) -> Iterator[Row]:
    size, path, probe = f"{len(crops):,} people", folder / "sized.db", folder / "probe.png"
    for person, own in enumerate(crops):
        (folder / f"people/{person}").mkdir(parents=True)
        for number, crop in enumerate(own[:3]):
            Image.fromarray(crop).save(folder / f"people/{person}/{number}.pgm")
    Image.fromarray(crops[0, 3]).save(probe)
    yield _command(f"all {size}", "enrol", path, folder / "people", "--cropped", "--no-weights")
    yield _command(size, "identify", path, probe, "--cropped")
    yield _command(size, "explain", path, probe, "--cropped", "--out", folder / "why.png")
    yield _command(size, "people", path)
    yield _command(f"one more among {size}", "enrol", path, probe, "--cropped", "--name", "new")
    yield _command(size, "rename", path, "new", "newer")
    yield _command(size, "remove", path, "newer", "--yes")
    if len(crops) < SIZES[-1]:
        yield _command(size, "threshold", path)
        yield _command(size, "audit", path)
        yield _command(size, "rebuild", path)
    with Gallery(path) as gallery:
        seconds = best_time(lambda: gallery.identify(probe, cropped=True), repeats=5)
    yield Row(f"Library identify, {size}", seconds, note=f"file {path.stat().st_size >> 20} MiB")
    with serving(path) as (client, pid):
        post = partial(client.post, "identify", content=probe.read_bytes(), params={"cropped": 1})
        seconds = best_time(lambda: post().raise_for_status(), repeats=5)
        yield Row(f"Web identify, {size}", seconds, note=peak_memory(pid))
        seconds = best_time(lambda: client.get("people").raise_for_status())
        yield Row(f"Web people, {size}", seconds)


def rows(data: Path) -> Iterator[Row]:
    crops = blends(data, SIZES[-1], 4)
    for n_people in SIZES:
        with TemporaryDirectory() as folder:
            yield from gallery_rows(crops[:n_people], Path(folder))
