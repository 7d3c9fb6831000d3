"""Scanning: what is remembered, and what a later scan makes of files that changed."""

import os
import shutil
import signal
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from fewface import Gallery
from fewface.collection import scanning
from fewface.collection.looking import FileLooker
from fewface.errors import InputError, TooLargeError
from tests.gallery.helpers import by_place, encoded, python, save, states, write, write_group

UNKNOWN = ("unknown", None)
EXPECTED = {
    **{"a:0": ("named", "P0"), "a:1": ("named", "P1"), "a:2": UNKNOWN},
    **{"b:0": ("named", "P0"), "b:1": ("named", "P2"), "b:2": UNKNOWN},
    **{"c:0": ("named", "P1"), "c:1": UNKNOWN, "d:0": UNKNOWN},
}


@contextmanager
def no_looking():
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(FileLooker, "__call__")
        yield


@pytest.fixture
def reviewed(scanned):
    """With one decision of each kind in a.jpg."""
    faces = by_place(scanned)
    scanned.confirm(faces["a:0"].id)
    scanned.reject(faces["a:1"].id)
    scanned.ignore(faces["a:2"].id)
    return scanned


def decisions(gallery, stem):
    faces = by_place(gallery)
    return [(faces[f"{stem}:{slot}"].id, faces[f"{stem}:{slot}"].state) for slot in range(3)]


def test_each_face_is_remembered_and_a_photo_without_one_is_normal(club, party):
    done = club.scan(party)
    assert (done.new, done.faces, done.failed) == (5, 9, {})
    assert states(club) == EXPECTED


def test_a_second_scan_reads_nothing_and_writes_nothing(scanned, party, path, monkeypatch):
    before = path.read_bytes()
    monkeypatch.delattr(scanning, "contents_digest")
    assert Gallery(path).scan([party, party / "a.jpg"]).unchanged == 5
    assert path.read_bytes() == before


def test_a_pile_of_photos_can_be_started_on_with_nobody_enrolled(path, party):
    (gallery := Gallery(path)).scan(party)
    assert set(states(gallery).values()) == {UNKNOWN}
    gallery.confirm(by_place(gallery)["a:0"].id, "Ada")
    assert [place for place, own in states(gallery).items() if own[1]] == ["a:0", "b:0"]


def test_a_bad_file_costs_only_itself_and_a_half_copied_one_is_tried_again(club, party):
    whole = (party / "a.jpg").read_bytes()
    save(party / "a.jpg", whole[:3000])
    save(party / "notes.txt", b"hello")
    (party / "link.jpg").symlink_to("absent.jpg")
    os.mkfifo(party / "pipe.jpg")
    failed = {name.rpartition(os.sep)[2] for name in club.scan(party).failed}
    assert failed == {"a.jpg", "notes.txt", "link.jpg", "pipe.jpg"}
    save(party / "a.jpg", whole)
    assert club.scan(party).new == 1
    assert states(club) == EXPECTED


@pytest.mark.parametrize("to", ["party/z.jpg", "party/(replaced)/z.jpg", "party/caf\udce9/z.jpg"])
def test_a_moved_file_keeps_its_faces_and_decisions(reviewed, party, to):
    before, moved = decisions(reviewed, "a"), party.parent / to
    moved.parent.mkdir(exist_ok=True)
    (party / "a.jpg").rename(moved)
    with no_looking():
        done = reviewed.scan(party)
    assert (done.moved, done.missing, reviewed.count_files()) == (1, 0, 5)
    assert decisions(reviewed, "z") == before


def test_files_that_swap_names_keep_their_own(reviewed, party):
    before = decisions(reviewed, "a"), decisions(reviewed, "b")
    for old, new in ("a", "spare"), ("b", "a"), ("spare", "b"):
        (party / f"{old}.jpg").rename(party / f"{new}.jpg")
    with no_looking():
        reviewed.scan(party)
    assert (decisions(reviewed, "b"), decisions(reviewed, "a")) == before
    assert reviewed.count_files() == 5


def test_a_file_keeps_its_faces_when_a_new_one_takes_its_name(reviewed, party, monkeypatch):
    monkeypatch.setattr(scanning, "FILES_AT_ONCE", 1)
    before = decisions(reviewed, "a")
    (party / "a.jpg").rename(party / "z.jpg")
    write_group(party / "a.jpg", 3, 4, 5)
    reviewed.scan(party)
    assert decisions(reviewed, "z") == before
    assert [states(reviewed)[f"a:{slot}"] for slot in range(3)] == [
        ("named", f"P{person}") for person in (3, 4, 5)
    ]


def test_another_photo_from_the_same_studio_takes_over_no_decision(reviewed, party):
    write_group(party / "a.jpg", 0, 1, 16, photo=3)
    reviewed.scan(party)
    assert [states(reviewed)[f"a:{slot}"][0] for slot in (0, 2)] == ["confirmed", "unknown"]
    write_group(party / "a.jpg", 3, 1, 16, photo=3)
    reviewed.scan(party)
    assert states(reviewed)["a:0"] == ("named", "P3")


def test_a_copy_shares_the_decisions_of_its_original(reviewed, party):
    shutil.copy(party / "a.jpg", party / "z.jpg")
    with no_looking():
        assert reviewed.scan(party).new == 1
    assert [state for _, state in decisions(reviewed, "z")] == ["confirmed", "unknown", "ignored"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda image: image.point(lambda grey: 0.8 * grey + 30),
        lambda image: image.crop((10, 20, 590, 230)),
        lambda image: image.resize((630, 252)),
    ],
)
def test_an_edited_photo_keeps_its_decisions(reviewed, party, edit):
    before = decisions(reviewed, "a")
    save(party / "a.jpg", encoded(edit(Image.open(party / "a.jpg"))))
    done = reviewed.scan(party)
    assert (done.changed, done.faces) == (1, 0)
    assert decisions(reviewed, "a") == before


def test_an_unplugged_drive_loses_nothing(reviewed, party):
    before, away = by_place(reviewed), party.rename(party.with_name("away"))
    with pytest.raises(InputError, match="No such file"):
        reviewed.scan(party)
    party.mkdir()
    assert reviewed.scan(party).missing == 5
    assert by_place(reviewed) == before
    assert reviewed.find("P0").files == [str(party / "a.jpg"), str(party / "b.jpg")]
    assert [own.status for own in reviewed.attendance().people].count("present") == 3
    with pytest.raises(InputError, match="is not there now"):
        reviewed.tag()
    party.rmdir()
    away.rename(party)
    assert reviewed.scan(party).unchanged == 5


def test_decisions_and_groups_survive_a_change_of_model(reviewed, party, weights):
    before = decisions(reviewed, "a")
    reviewed.rebuild(weights=weights)
    assert (decisions(reviewed, "a"), [own.size for own in reviewed.groups()]) == (before, [2])
    assert reviewed.scan(party).changed == 5
    assert (decisions(reviewed, "a"), reviewed.count_faces()) == (before, 9)
    assert states(reviewed)["b:1"] == ("named", "P2")


KILLED = """
import os, signal
from fewface.recognition import photos
photos.PHOTOS_PER_CORE, photos.thread_count = 1, lambda: 1
def track(items, *_):
    for number, item in enumerate(items):
        if number == 1: os.kill(os.getpid(), signal.SIGKILL)
        yield item
Gallery(sys.argv[1]).scan(sys.argv[2], track=track)
"""


def test_a_killed_scan_goes_on_where_it_was(club, path, party):
    (process := python(KILLED, path, party)).communicate()
    assert process.returncode == -signal.SIGKILL
    done = club.scan(party)
    assert (done.unchanged, done.new) == (2, 3)
    assert (states(club), [own.size for own in club.groups()]) == (EXPECTED, [3])


def test_a_second_writer_loses_no_decision(scanned, path, party):
    for person in range(3, 10):
        write_group(party / f"new-{person}.jpg", person)
    faces = by_place(scanned)

    def meanwhile(items, *_):
        for item in items:
            Gallery(path).confirm(faces["c:1"].id, "Ada")
            Gallery(path).scan(party / "new-9.jpg")
            yield item

    scanned.scan(party, track=meanwhile)
    assert (states(scanned)["c:1"], scanned.count_faces()) == (("confirmed", "Ada"), 16)


def test_a_cluster_remembers_the_same(club, party, scheduler):
    save(party / "notes.txt", b"hello")
    assert len(club.scan(party, scheduler=scheduler).failed) == 1
    assert states(club) == EXPECTED


def test_the_gallery_and_its_own_pictures_are_not_scanned(party):
    (gallery := Gallery(party / "faces.sqlite")).scan(party)
    gallery.save_group(gallery.groups()[0], party / "unknown-faces")
    done = gallery.scan(party)
    assert (done.new, done.unchanged, done.failed) == (0, 5, {})


def test_a_scan_stops_at_the_limit_and_keeps_what_it_has(scanned, party, monkeypatch):
    monkeypatch.setattr(scanning, "MOST_FACES", 8)
    write(party / "e.jpg", 3)
    with pytest.raises(TooLargeError, match="up to 8 faces"):
        scanned.scan(party)
    assert states(scanned) == EXPECTED


def test_identify_remembers_nothing(scanned, party, path):
    before = path.read_bytes()
    assert len(list(scanned.identify_all([party, np.zeros((99, 99))]))) == 6
    assert path.read_bytes() == before


def test_a_folder_is_not_under_one_whose_name_begins_the_same(scanned, party):
    scanned.scan(write(party / "later 2/e.jpg", 3))
    assert set(by_place(scanned, party / "later")) == {"d:0"}
    assert len(by_place(scanned, party.anchor)) == 10
