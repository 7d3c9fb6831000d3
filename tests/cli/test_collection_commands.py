"""The job of an event photographer, as typed."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.gallery.helpers import face, group_photo, save, tree, write, write_group, write_video

CLUB = "home/club.db"


@pytest.fixture
def ids(run, scanned):
    """Faces' ids by their photo's stem, from the left."""
    found = {}
    for item in json.loads(run(f"faces {CLUB} --json").out):
        found.setdefault(Path(item["file"]).stem, []).append(item["id"])
    return found


def test_tag_counts_the_copies_that_hold_no_name(run, party):
    run("scan new.db party")
    Path("broken.jpg").write_text("no photo")
    partly = run("tag new.db party broken.jpg --out early")
    assert (partly.code, "Also copied 5 photos" in partly.out) == (3, True)
    run(f"confirm new.db {run('group new.db').out.partition(':')[0]} --name Dee")
    assert run("tag new.db --out tagged").out == (
        "Tagged 3 faces in 3 copies.\nAlso copied 2 photos in which nobody is named.\n"
    )
    assert len(list(Path("tagged").rglob("*.jpg"))) == 5


def test_a_scan_starts_no_gallery_until_a_file_can_be_read(run, monkeypatch):
    monkeypatch.setattr("fewface.collection.scanning.FILES_AT_ONCE", 1)
    Path("pile").mkdir()
    Path("pile/1.jpg").write_text("no photo")
    Path("notes.txt").write_text("nor this")
    failed = run("scan new.db pile notes.txt")
    assert (failed.code, "2 skipped" in failed.out, Path("new.db").exists()) == (1, True, False)
    write("pile/2.jpg", 0)
    partly = run("scan new.db pile --cropped")
    assert (partly.code, "1 new file, 1 skipped" in partly.out) == (3, True)
    assert run("faces new.db").out.count("2.jpg") == 1


@pytest.mark.usefixtures("club")
@pytest.mark.parametrize(
    "line",
    [
        "identify {} wall.png",
        "identify {} wall.mp4",
        "enrol {} wall.png --name Dee",
        "find {} P0 wall.png",
        "sort {} wall.png --out sorted",
    ],
)
def test_a_smaller_face_is_suggested_only_if_one_can_be_sought(run, line):
    wall = np.zeros((120, 160), np.uint8)
    Image.fromarray(wall).save("wall.png")
    write_video("wall.mp4", [(wall, 1)])
    for min_face in (20, 120):
        result = run(f"{line.format(CLUB)} --min-face {min_face}")
        told = result.out + result.err
        assert ("--cropped" in told, "--min-face" in told) == (True, min_face > 20)


def test_from_a_pile_of_photos_to_names(run, party):
    assert "5 new files. Found 9 new faces." in run("scan new.db party").out
    largest = run("group new.db").out.partition(":")[0]
    assert f"unknown-faces/{largest}.jpg" in tree(".")
    confirmed = run(f"confirm new.db {largest} --name Dee")
    assert (confirmed.out, "added 1 person" in confirmed.err) == ("Confirmed 3 faces.\n", True)
    assert run("sort new.db --out sorted").out == "Dee: 3 photos\n"
    assert run("tag new.db").out == "Tagged 3 faces in 3 sidecars.\n"
    assert "went too" in run("undo new.db").err
    assert run("forget new.db party").out == "Forgot 5 files.\n"
    assert run("faces new.db --json").out == "[]\n"


def test_faces_are_listed_and_filtered(run, ids):
    for line in (f"confirm {CLUB} {{}}", f"reject {CLUB} {{}}", f"ignore {CLUB} {{}}"):
        assert run(line.format(ids["a"].pop(0))).code == 0
    items = json.loads(run(f"faces {CLUB} party/a.jpg --json").out)
    assert set(items[0]) >= {"id", "file", "box", "time", "state", "name", "group", "candidates"}
    assert [(own["state"], own["name"], own["time"]) for own in items] == [
        ("confirmed", "P0", None),
        ("unknown", None, None),
        ("ignored", None, None),
    ]
    (line,) = run(f"faces {CLUB} --person p0 --state named").out.splitlines()
    assert line.startswith(f"{ids['b'][0]}  ")
    assert ": named P0" in line


@pytest.mark.parametrize("command", ["faces", "attendance", "attendance --by-day"])
def test_no_cell_of_a_csv_file_is_a_formula(run, club, command):
    club.enrol("=cmd|1", face(15, 0), person_id="@7")
    club.scan(write_group("-caf\udce9.jpg", 15))
    cells = [
        cell for row in csv.reader(io.StringIO(run(f"{command} {CLUB} --csv").out)) for cell in row
    ]
    assert {"'=cmd|1", "'@7"} <= set(cells)
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-"))]


def test_attendance_is_a_table_or_json(run, scanned):
    lines = run(f"attendance {CLUB}").out.splitlines()
    assert [line.split()[:3] for line in lines[2:4]] == [
        ["P2", "present", "face"],
        ["P3", "absent"],
    ]
    assert lines[-1] == "4 unknown faces."
    report = json.loads(run(f"attendance {CLUB} party/c.jpg --json").out)
    assert [own["name"] for own in report["people"] if own["status"] == "present"] == ["P1"]


def test_a_video_is_reported_by_time(run, club):
    write_video("clip.mp4", [(group_photo(0), 1.5), (group_photo(1), 1.5)])
    first, second = run(f"identify {CLUB} clip.mp4").out.splitlines()
    assert first.startswith("clip.mp4 from 0:00.0 to 0:01.")
    assert (": P0  " in first, ": P1  " in second) == (True, True)
    refused = run(f"blur {CLUB} clip.mp4 --out public")
    assert (refused.code, "for photos" in refused.err) == (1, True)


def test_blur_says_what_to_check(run, scanned):
    save("public/earlier.jpg", b"")
    result = run(f"blur {CLUB} --out public --except P0 --except P1")
    # Five of the nine faces, and perhaps a false box, since blur covers whatever is in doubt.
    assert result.out in [f"Covered {n} faces in 5 photos, saved in public.\n" for n in (5, 6)]
    assert ("contact-sheet-1.jpg" in result.err, "earlier.jpg" in result.err) == (True, True)


def test_a_removal_lists_what_is_left(run, scanned):
    run(f"sort {CLUB} --out sorted")
    printed = run(f"remove {CLUB} P0 --yes").out
    assert "2 scanned faces" in printed
    assert (
        f"Left for you to delete, as copies of their photos:\n  {Path('sorted/P0').absolute()}"
        in printed
    )


def test_verify_prints_one_item(run, club):
    for name, shown in {"a": (0, 4), "b": (0, 5), "c": (1, 4)}.items():
        write(f"{name}.jpg", *shown)
    for line, same in {
        "a.jpg b.jpg": True,
        "a.jpg c.jpg --false-accept 0.1%": False,
        f"{CLUB} c.jpg --person P1": True,
    }.items():
        result = run(f"verify {line} --no-weights --json")
        (item,) = json.loads(result.out)
        assert (result.code, item["same"], item["score"] > item["threshold"]) == (0, same, same)


def test_a_roster_is_enrolled_exported_and_merged(run, club):
    write("anna.jpg", 15, 0)
    Path("class.csv").write_text("photo,id,name,class\nanna.jpg,17,P1,4b\n")
    run("enrol class.db class.csv")
    assert run("export class.db export").out == "Exported 1 face to export.\n"
    clash = run(f"import {CLUB} export")
    assert (clash.code, "called P1" in clash.err) == (1, True)
    run("rename class.db 17 Anna")
    assert "Added 1 person" in run(f"import {CLUB} class.db").out
    assert json.loads(run(f"people {CLUB} --search 17 --json").out) == [
        {"name": "Anna", "photos": 1, "person_id": "17", "metadata": {"class": "4b"}}
    ]


def test_an_import_counts_strangers_apart(run, club):
    club.add_strangers(face(15))
    assert run(f"import new.db {CLUB}").out == (
        "Added 10 people and 30 photos, with 1 face of strangers; 0 already there.\n"
    )


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("scan {} absent", 1, "No such file"),
        ("scan {} party notes.txt", 3, "notes.txt: Not a photo"),
        ("scan {} party --weights party", 1, "made without weights"),
        ("faces {} notes.txt", 1, "'fewface scan'"),
        ("confirm {} 3", 1, "--name"),
        ("confirm {} 1 --id 7", 1, "--name"),
        ("enrol {} notes.txt party", 2, "roster alone"),
        ("enrol party new.db", 1, "party is not a file"),
        ("export backup {}", 1, "no gallery at"),
        ("export {} backup.zip", 1, "not a ZIP file"),
        ("import {} party", 1, "enrol them"),
        ("confirm {} 1 Grace", 1, "'Grace' is not the id of a face"),
        ("ignore {} g99", 1, "no group g99"),
        ("ignore {} 99", 1, "no face 99"),
        ("undo {}", 1, "no decision"),
        ("add-face {} party/a.jpg wide", 2, "four numbers"),
        ("blur {} --out party", 1, "holds the photos"),
        ("sort {} --out party", 1, "holds the photos"),
        ("blur {} --out public --only P0 --except P1", 2, "together"),
        ("rename {} P0 ' ' --id 7", 1, "cannot be empty"),
        ("verify party/later/d.jpg party/a.jpg", 1, "--face"),
        ("verify party/a.jpg party/b.jpg --face 1", 2, "once for each"),
    ],
)
def test_a_slip_is_named_and_changes_nobody(run, scanned, line, code, message):
    save("notes.txt", b"hello")
    before = scanned.people(), scanned.scanned_faces()
    result = run(line.format(CLUB))
    assert (result.code, message in result.err) == (code, True)
    assert (scanned.people(), scanned.scanned_faces()) == before


@pytest.mark.parametrize("command", ["scan", "identify", "tag"])
def test_sidecars_that_a_wildcard_names_are_no_failures(run, scanned, command):
    run(f"tag {CLUB}")
    assert run(f"{command} {CLUB} party/a.jpg party/a.jpg.xmp").code == 0
    assert run(f"{command} {CLUB} party/a.jpg.xmp").code == 1


def test_hints_fit_what_was_asked(run, scanned):
    assert "fewface confirm GALLERY g" in run(f"group {CLUB}").err
    assert " [PATH]... " in run("sort --help").out
    run("enrol one.db party/later/d.jpg --name Dee")
    assert "takes two photos of someone" in run("threshold one.db").err
