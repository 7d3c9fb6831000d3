import io
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings

from fewface import Gallery
from fewface.cli.app import main
from fewface.models.weights import FOLDER_VARIABLE
from fewface.runtime import devices
from scripts import copy_weights
from tests.gallery.helpers import PEOPLE, encoded, enrol_people, orl_crop, save, write_group

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

# Each test process has a core. They start after this file is read, and inherit the limit.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real photos in ../shared/data, which are not part of the project")
    return SHARED_DATA


@pytest.fixture(scope="session")
def orl():
    """All of the demo's ORL photos as 8-bit crops, (40 people, 10 photos, 112, 92)."""
    return np.array(
        [[orl_crop(person, photo) for photo in range(1, 11)] for person in range(1, 41)]
    )


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command line, as typed, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, typed=""):
        monkeypatch.setattr(sys, "argv", ["fewface", *shlex.split(line)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed) if isinstance(typed, str) else typed)
        with pytest.raises(SystemExit) as exit_:
            main()
        return Run(exit_.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def strict_device(monkeypatch):
    """Serves device="cuda" from a CPU library that allows nothing beyond the array API."""
    monkeypatch.setitem(devices.LIBRARIES, "cuda", "array_api_strict")
    return "cuda"


@pytest.fixture(scope="session", autouse=True)
def _no_installed_weights(tmp_path_factory):
    """Weights that the user has installed must change no test, nor be changed by one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(tmp_path_factory.mktemp("no-weights")))
        yield


@pytest.fixture(scope="session")
def weights():
    """The folder of the real weights."""
    if not any(copy_weights.FOLDER.glob("*.onnx")):
        pytest.skip("needs the pretrained weights: run `python -m scripts.copy_weights`")
    return copy_weights.FOLDER.resolve()


@pytest.fixture(scope="module")
def scheduler():
    """The address of a real Dask cluster of two processes, on loopback."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as local:
        yield local.scheduler_address


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "built.db"
    enrol_people(Gallery(path, weights=False), range(PEOPLE))
    return path


@pytest.fixture
def path(tmp_path):
    """For a gallery, alone in its folder."""
    (tmp_path / "home").mkdir()
    return tmp_path / "home" / "club.db"


@pytest.fixture
def club(built_once, path):
    """Ten people, P0 to P9, with three photos each and no weights."""
    shutil.copy(built_once, path)
    return Gallery(path)


@pytest.fixture
def party(tmp_path):
    """Photos of P0, P1, P2, a stranger who recurs (15), one who does not (17), and nobody."""
    folder = tmp_path / "party"
    write_group(folder / "a.jpg", 0, 1, 15, photo=3)
    write_group(folder / "b.jpg", 0, 2, 15, photo=4)
    write_group(folder / "c.jpg", 1, 17, photo=5)
    write_group(folder / "later/d.jpg", 15, photo=5)
    save(folder / "wall.jpg", encoded(np.full((99, 99), 200, np.uint8)))
    return folder


@pytest.fixture
def scanned(club, party):
    club.scan(party)
    return club
