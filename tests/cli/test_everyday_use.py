"""Folders as people keep them, slips of the hand, and runs that are cut short."""

import errno
import io
import json
import os
import signal
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np
import pytest

from fewface import Gallery
from fewface.collection import copies
from fewface.errors import InputError
from tests.gallery.helpers import ROOT, face, python, write


def write_all(files):
    for number, file in enumerate(files.split()):
        write(f"in/{file}.jpg", number, 0)


@pytest.fixture
def ada(run):
    write("people/Ada Lovelace/0.jpg", 0, 0)
    run("enrol club.db people --cropped")


@pytest.mark.parametrize(
    ("files", "paths", "people"),
    [
        ("Ada/2019/1 Ada/2021-06/2 Bob/1", "in", {"Ada": 2, "Bob": 1}),
        ("Ada/2019/1 Ada/2021-06/2 Bob/1", "in/Ada in/Bob", {"Ada": 2, "Bob": 1}),
        ("Ada/1 Ada/old/2 Ada/old/3 Bob/1", "in/Ada in/Bob", {"Ada": 3, "Bob": 1}),
        ("Ada/1 Ada/Rome/2 Ada/Rome/3 Bob/1", "in", {"Ada": 3, "Bob": 1}),
        ("Ada/front/1 Ada/Left_Side/2 Bob/front/1", "in/Ada in/Bob", {"Ada": 2, "Bob": 1}),
        ("Ada/front/1 Ada/Left_Side/2 Bob/front/1", "in", {"Ada": 2, "Bob": 1}),
        ("train/Ada/1 train/Bob/1 test/Ada/2", "in/train in/test", {"Ada": 2, "Bob": 1}),
        ("Testa/1 Val/1 face1/1", "in", {"Testa": 1, "Val": 1, "face1": 1}),
        ("Ada/1 Test/1 Old/1 Old/2019/2", "in", {"Ada": 1, "Old": 2, "Test": 1}),
        ("Ada/1 Val/1", "in/Ada in/Val", {"Ada": 1, "Val": 1}),
        ("test1/1 test2/1", "in", {"test1": 1, "test2": 1}),
        ("train/Ada/1 val/Ada/2 test/Bob/1", "in", {"Bob": 1, "Ada": 2}),
        ("Ada/2019_06/1 Ada/20200601/2 Bob/1", "in", {"Ada": 2, "Bob": 1}),
        ("Ada/2019/1 Ada/2020/2 Bob/2020/1", "in", {"Ada": 2, "Bob": 1}),
        ("2001/1 2002/1", "in/2001 in/2002", {"2001": 1, "2002": 1}),
        ("1001/1 2002/1", "in", {"1001": 1, "2002": 1}),
    ],
)
def test_the_right_folder_names_the_person(run, files, paths, people):
    write_all(files)
    Path(paths.split()[0], "notes.txt").write_text("A stray file changes nothing.")
    assert f"of {', '.join(people)};" in run(f"enrol club.db {paths} --cropped").out
    assert {each.name: each.photos for each in Gallery("club.db").people()} == people


@pytest.mark.parametrize(
    ("files", "paths", "message"),
    [
        ("zip/Ada/1 zip/Bob/1", "in", "either 'zip' or 'Ada'"),
        ("1 Rome/2 Rome/3", "in", "photos as well as folders"),
        ("red/cover red/Ada/1 red/Bob/1 blue/Cy/1", "in/red in/blue", "either 'red' or 'Ada'"),
        ("Ada/Rome/1 Ada/work/2 Bob/work/1", "in/Ada in/Bob", "either 'Ada' or 'Rome'"),
        ("Ada/1 Ada/2 Bob/1 Team/Cy/1 Team/Di/1", "in", "either 'Team' or 'Cy'"),
        ("Ada/front/1 Ada/side/2", "in/Ada", "Nothing says who"),
        ("Ada/front/1 Ada/side/2", "in/Ada/front in/Ada/side", "Nothing says who"),
        ("Ada/2019/1 Ada/2021-06/2", "in/Ada", "'2019' could be a date"),
        ("Ada/Rome_2019/1 Ada/Oslo_2021/2", "in/Ada", "could be a date"),
        ("A/2001/1 A/2002/1 B/2003/1", "in", "either 'A' or '2001'"),
        ("A/2019-001/1 A/2019-002/1 B/1", "in", "either 'A' or '2019-001'"),
        ("Ada/1 Test/Rome/1", "in", "either 'Test' or 'Rome'"),
        (".hidden", "in", "no photos"),
    ],
)
def test_a_layout_that_reads_two_ways_enrols_nobody(run, files, paths, message):
    write_all(files)
    result = run(f"enrol club.db {paths} --cropped")
    assert (result.code, Path("club.db").exists()) == (1, False)
    assert message in result.err


def test_litter_and_the_gallery_itself_are_no_failures(run):
    write_all("Ada/1 Ada/@eaDir/1.jpg/SYNOPHOTO_THUMB_M $RECYCLE.BIN/2 __MACOSX/3")
    for litter in ("Thumbs.db", "Desktop.ini", "Icon\r", "1.AAE", "1.jpg.xmp"):
        Path("in/Ada", litter).write_text("litter")
    assert [run("enrol in/club.db in --cropped").code for _ in range(2)] == [0, 0]
    assert run("people in/club.db").out == "Ada: 1 photo\n"


@pytest.mark.usefixtures("ada")
@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("find club.db ada people", 1, "Did you mean 'Ada Lovelace'?"),
        ("group club.db people --name Grace", 2, "GROUP=NAME"),
        ("sort club.db club.db --out sorted", 1, "no photos"),
        ("sort club.db people --cropped --out club.db/in", 1, "0.jpg: Not a directory."),
    ],
)
def test_a_slip_is_named(run, line, code, message):
    result = run(line)
    assert result.code == code
    assert message in result.err


@pytest.mark.parametrize(("option", "shown"), [("", "\\u674e: 1"), ("--csv", "李,1")])
def test_a_name_prints_whatever_the_terminals_encoding(run, monkeypatch, option, shown):
    Gallery("club.db").enrol("李", face(0, 0))
    terminal = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", terminal)
    assert run(f"people club.db {option}").code == 0
    assert shown in terminal.buffer.getvalue().decode()


def test_version_and_short_help(run):
    assert run("--version").out == f"fewface {version('fewface')}\n"
    assert run("enrol -h").out == run("enrol --help").out


@pytest.mark.usefixtures("ada")
@pytest.mark.parametrize(
    ("fault", "code", "message"), [(KeyboardInterrupt, 130, ""), (MemoryError, 1, "free memory")]
)
def test_a_run_that_is_cut_short_prints_what_it_found(run, monkeypatch, fault, code, message):
    def fail(*_):
        raise fault

    monkeypatch.setattr(Gallery, "save_with_names", fail)
    result = run("identify club.db people --cropped --json --save named")
    assert (result.code, len(json.loads(result.out))) == (code, 1)
    assert message in result.err


def test_ctrl_c_leaves_no_thread_decoding():
    process = python(
        "import os, signal, threading, time\n"
        "from fewface.runtime import threads\n"
        "threads.thread_count = lambda: 2\n"
        "def job(number):\n"
        "    if number == 0: os.kill(os.getpid(), signal.SIGINT)\n"
        "    time.sleep(0.2)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "try: threads.side_by_side(job, range(50))\n"
        "finally: print(sum(thread.daemon for thread in threading.enumerate()))"
    )
    assert process.communicate()[0] == "0\n"
    assert process.returncode == -signal.SIGINT


def test_a_copy_never_replaces_one_that_another_run_has_just_made(tmp_path, monkeypatch):
    wanted, lexists = tmp_path / "1.jpg", os.path.lexists

    def lose_the_race(path):
        taken = lexists(path)
        wanted.write_bytes(b"theirs")
        return taken

    monkeypatch.setattr(os.path, "lexists", lose_the_race)
    copies.place(b"ours", wanted)
    held = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert held == {"1.jpg": b"theirs", "1-2.jpg": b"ours"}


def test_a_full_disk_names_the_copy_and_leaves_no_draft(tmp_path, monkeypatch):
    def fail(path, _):
        raise OSError(errno.ENOSPC, "No space left", path)

    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(InputError, match=r"1\.jpg: No space left"):
        copies.place(b"photo", tmp_path / "1.jpg")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("ada")
def test_a_photo_with_the_longest_name_is_explained(run):
    write("x" * 251 + ".jpg", 0, 0)
    assert run(f"explain club.db {'x' * 251}.jpg --cropped").code == 0
    assert len(list(Path().glob("x*.png"))) == 1


@pytest.mark.parametrize("wrap", [io.BytesIO, bytearray, memoryview])
def test_an_upload_is_one_photo(tmp_path, wrap):
    gallery, contents = Gallery(tmp_path / "club.db"), face(0, 0).jpeg
    assert [each.status for each in gallery.enrol("Ada", wrap(contents), cropped=True)] == ["added"]
    assert gallery.identify(wrap(contents), cropped=True) == gallery.identify(
        contents, cropped=True
    )


def test_a_copy_takes_the_originals_mode_but_leaves_an_equal_file_alone(tmp_path):
    original = tmp_path / "1.jpg"
    original.write_bytes(b"photo")
    original.chmod(0o644)
    copy = copies.place(b"photo", tmp_path / "out/1.jpg", original.stat())
    assert copy.stat().st_mode & 0o777 == 0o644
    copy.chmod(0o600)
    assert copies.place(b"photo", copy, original.stat()) == copy
    assert copy.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("module", "becomes"), [("click", "KeyboardInterrupt"), ("numpy", "ImportError")]
)
def test_ctrl_c_while_the_command_loads_is_quiet(tmp_path, module, becomes):
    script = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]["fewface"]
    code = (
        "import pkgutil, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def press(event, arguments):\n"
        f"    if event == 'import' and arguments[0] == {module!r}:\n"
        "        try: signal.raise_signal(signal.SIGINT)\n"
        f"        except KeyboardInterrupt: raise {becomes}\n"
        "sys.addaudithook(press)\n"
        f"pkgutil.resolve_name({script!r})()"
    )
    command = [sys.executable, "-c", code, "people", tmp_path / "club.db"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.usefixtures("ada")
@pytest.mark.parametrize(
    "step",
    ["images.decoders.jpeg._Picture._draw", "faces.face.cut", "images.drawing.ImageDraw.Draw"],
)
@pytest.mark.parametrize(
    "exhaust", [lambda: bytearray(2**60), lambda: cv2.resize(np.zeros((1, 1)), (2**28, 2**28))]
)
def test_running_out_of_memory_costs_one_photo(run, monkeypatch, step, exhaust):
    def fail_once(*_):
        patch.undo()
        exhaust()

    write_all("1 2")
    with monkeypatch.context() as patch:
        patch.setattr(f"fewface.{step}", fail_once)
        result = run("identify club.db in --cropped --save named")
    assert (result.code, result.out.count("not enough free memory")) == (3, 1)
    assert len(list(Path("named").iterdir())) == 1


@pytest.mark.usefixtures("ada")
@pytest.mark.parametrize("line", ["enrol club.db '' --name Bob", "identify club.db ''"])
def test_an_unset_variable_is_not_the_working_folder(run, line):
    write("Bob/1.jpg", 1, 0)
    result = run(f"{line} --cropped")
    assert (result.code, result.err) == (1, "Error: No such file or folder: ''\n")
