"""The gallery's commands, as typed."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from PIL import Image

from fewface import Gallery
from fewface.cli.app import JOBS
from fewface.gallery import demo
from tests.gallery.helpers import face, python, tree, write


@pytest.fixture
def enrolled(run):
    for person, name in enumerate(["Ada", "=1+1", "Zoë"]):
        for photo in range(2):
            write(f"people/{name}/{photo}.jpg", person, photo)
    return run("enrol club.db people --cropped")


def test_enrol_says_once_what_weights_would_bring_and_repeats_without_error(run, enrolled):
    again = run("enroll club.db people --cropped")
    assert (enrolled.code, again.code) == (0, 0)
    assert ("weights" in enrolled.err, "weights" in again.err) == (True, False)
    assert "Added 0 photos; 6 already there" in again.out
    assert json.loads(run("people club.db --json").out) == [
        {"name": name, "photos": 2, "person_id": None, "metadata": {}}
        for name in ["=1+1", "Ada", "Zoë"]
    ]


def test_identify_prints_an_item_a_face_or_failed_file(run, enrolled):
    write("new.jpg", 14, 0)
    write("ada.jpg", 0)
    Path("notes.txt").write_text("hello")
    result = run("identify club.db ./ada.jpg new.jpg notes.txt --cropped --json")
    known, stranger, failed = json.loads(result.out)
    assert set(known) >= {"file", "box", "name", "score", "threshold", "candidates"}
    assert (known["file"], known["name"], stranger["name"]) == ("./ada.jpg", "Ada", None)
    assert stranger["score"] == stranger["candidates"][0]["score"] < stranger["threshold"]
    assert set(failed) == {"file", "error"}
    assert result.code == 3


def test_csv_keeps_a_name_from_running_as_a_formula(run, enrolled):
    printed = run("identify club.db people/=1+1/0.jpg --cropped --csv --false-accept 5%").out
    (row,) = csv.DictReader(io.StringIO(printed))
    assert row["name"] == row["best"] == "'=1+1"
    assert float(row["score"]) > float(row["threshold"])
    assert "'=1+1,2" in run("people club.db --csv").out


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("people clbu.db", 1, "no gallery"),
        ("people people", 1, "not a file"),
        ("identify club.db absent.jpg", 1, "absent.jpg"),
        ("identify club.db club.db", 1, ""),
        ("identify club.db people --device tpu", 1, "device"),
        ("identify club.db people --json --csv", 2, "together"),
        ("enrol club.db people/Ada --cropped", 1, "--name"),
        ("enrol club.db people --face 2", 2, "--name"),
        ("enrol new/club.db people --cropped", 1, "Cannot create"),
        ("remove club.db", 2, "either"),
        ("identfy club.db people", 2, "'identify'"),
        ("identify club.db people --croped", 2, "'--cropped'"),
        ("identify club.db people --false-accept few", 2, "as in 1%"),
        ("sort club.db people", 2, "--out"),
        ("remove club.db Bob --yes", 1, "Nobody named"),
        ("rebuild club.db --method magic", 1, "uootf"),
        ("sort club.db people/Ada --out people", 1, "holds the photos"),
    ],
)
def test_a_failure_has_its_exit_code_and_names_its_cause(run, line, code, message):
    write("people/Ada/0.jpg", 0, 0)
    Gallery("club.db").enrol("Ada", face(0, 0))
    result = run(line)
    assert result.code == code
    assert message in result.err


def test_help_lists_the_commands_by_job(run):
    listed = re.findall(r"^(\w.*):\n  (\w+)", run("--help").out, re.M)
    assert listed == [(job, commands[0].name) for job, commands in JOBS.items()]


def test_a_notice_shows_markup_and_escape_codes_as_text(run):
    told = run("people '[bold]:smile:\x1b[2J\r.db'").err
    assert "[bold]:smile:\ufffd[2J\ufffd.db" in told


def test_notices_stay_out_of_the_results_when_standard_error_is_closed(run, enrolled, monkeypatch):
    monkeypatch.setattr("sys.stderr", None)
    assert run("people club.db --search ada").out == "Ada: 2 photos\n"


def test_remove_asks_first(run, enrolled):
    assert [run("remove club.db ada", typed).code for typed in ("", "n\n")] == [1, 1]
    assert "Ada" in run("people club.db").out
    assert run("remove club.db ada", "y\n").code == 0
    assert "Ada" not in run("people club.db").out


def test_photos_are_listed_moved_and_removed_by_number(run, enrolled):
    assert "Ada: 2 photos\n  3  0.jpg\n  4  1.jpg" in run("people club.db --photos").out
    for line in ("move club.db 3 Bob", "remove club.db --photo 4 --yes", "rename club.db Bob Cy"):
        assert run(line).code == 0
    assert run("people club.db").out == "=1+1: 2 photos\nCy: 1 photo\nZoë: 2 photos\n"


def test_the_fix_that_audit_prints_runs(run, club):
    club.enrol("-it's $P0", [face(0, 4), face(0, 5)])
    (fix,) = (line for line in run("audit home/club.db").out.splitlines() if "To fix" in line)
    assert run(fix.partition("fewface ")[2]).code == 0
    assert club.person("P0").photos == 5


def test_strangers_and_a_stored_rate_set_the_threshold(run, enrolled):
    write("passers-by/1.jpg", 14, 0)
    assert "1 face of strangers" in run("strangers club.db passers-by --cropped").out
    table = run("threshold club.db --false-accept 3%").out
    assert [line.split()[:2] for line in table.splitlines() if "in use" in line] == [
        ["about", "3%"]
    ]
    assert "0 faces" in run("strangers club.db --clear").out


def test_pictures_are_saved_without_overwriting_any_file(run, enrolled):
    before = Path("people/Ada/0.jpg").read_bytes()
    assert run("explain club.db people/Ada/0.jpg --cropped --out people/Ada/0.jpg").code == 0
    assert Path("people/Ada/0.jpg").read_bytes() == before
    assert Image.open("people/Ada/0-2.jpg").width > 5 * 128
    run("identify club.db people/Zoë people/=1+1 --cropped --save named")
    assert len(list(Path("named").iterdir())) == 4


def test_event_photos_are_found_and_sorted_as_copies(run, enrolled):
    run("rename club.db Zoë ../Zoë")
    for file, person, photo in [("a/1", 0, 4), ("b/1", 0, 5), ("2", 2, 4), ("3", 14, 0)]:
        write(f"party/{file}.jpg", person, photo)
    found = run("find club.db ada party --cropped --copy-to ada")
    assert found.out.split() == ["party/a/1.jpg", "party/b/1.jpg"]
    assert set(tree("ada").values()) == {Path(file).read_bytes() for file in found.out.split()}
    for _ in range(2):
        assert "Ada: 2 photos" in run("sort club.db party --cropped --out party/sorted").out
    copies = sorted(file.parts[2:] for file in Path("party/sorted").rglob("*.jpg"))
    assert [(folder[:7], file) for folder, file in copies] == [
        ("Ada", "1-2.jpg"),
        ("Ada", "1.jpg"),
        ("_._Zoë ", "2.jpg"),
    ]


def test_a_recurring_face_is_shown_and_named_at_once(run, enrolled):
    for number, person in enumerate([5, 5, 5, 5, *range(6, 16)]):
        write(f"party/{number}.jpg", person, number % 4)
    key = run("group club.db party --cropped").out.partition(":")[0]
    assert Path(f"unknown-faces/{key}.jpg").exists()
    assert run(f"group club.db party --cropped --name {key}=Dee").code == 0
    assert Gallery("club.db").person("Dee").photos == 4
    assert "no group" in run(f"group club.db party --cropped --name {key}=Eve").err


def test_a_cold_identify_imports_no_heavy_library(club, tmp_path):
    write(tmp_path / "probe.jpg", 0)
    process = python(
        "import atexit; from fewface.cli.app import main\n"
        "atexit.register(lambda: print(*sys.modules)); main()",
        *("identify", club.path, tmp_path / "probe.jpg", "--cropped"),
    )
    printed = set(process.communicate()[0].split())
    assert process.returncode == 0
    assert "numpy" in printed
    assert not printed & {"sklearn", "scipy", "numba", "matplotlib", "joblib"}
    assert not printed & {"rich", "pydantic"}


def test_the_demo_scores_real_people_and_strangers(run, monkeypatch):
    monkeypatch.setattr(demo, "METHODS", ("fewface",))
    result = run("demo")
    (row,) = (line.split() for line in result.out.splitlines() if line.startswith("fewface"))
    accuracy, named, accepted = (float(cell.rstrip("%")) for cell in row[1:4])
    assert accuracy > 80
    assert accuracy >= named > 30
    assert accepted < 8
    assert Image.open("fewface-demo.png").width > 500
