"""Finding and sorting: copies that follow the names, and never cost the user a file."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fewface.collection import copies
from fewface.errors import InputError
from tests.gallery.helpers import by_place, save, tree, write_group

SORTED = {"P0/a.jpg", "P0/b.jpg", "P1/a.jpg", "P1/c.jpg", "P2/b.jpg"}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "sorted"


@pytest.mark.parametrize("was_scanned", [False, True])
def test_copies_take_their_sidecars_and_the_unnamed_are_listed(club, party, out, was_scanned):
    save(party / "c.xmp", b"<x:xmpmeta xmlns:x='adobe:ns:meta/'/>")
    originals = tree(party)
    if was_scanned:
        club.scan(party)
    done = club.sort(party, out=out)
    assert (done.copied, done.unnamed) == (
        {"P0": 2, "P1": 2, "P2": 1},
        [str(party / "later/d.jpg")],
    )
    assert tree(out) == {name: originals[name[3:]] for name in SORTED | {"P1/c.xmp"}}
    assert (tree(party), club.count_faces()) == (originals, 9 * was_scanned)


def test_find_and_sort_follow_the_review_and_look_at_nothing_again(scanned, out, monkeypatch):
    monkeypatch.delattr("fewface.collection.looking.FileLooker.__call__")
    scanned.find("P0", copy_to=out)
    assert set(tree(out)) == {"a.jpg", "b.jpg"}
    faces = by_place(scanned)
    scanned.reject(faces["a:0"].id)
    scanned.confirm(faces["c:1"].id, "P0")
    found = {Path(file).name for file in scanned.find("P0", copy_to=out).files}
    assert found == set(tree(out))
    assert ("a.jpg" in found, "c.jpg" in found) == (False, True)


@pytest.mark.parametrize("was_scanned", [False, True])
def test_sorting_again_takes_out_our_stale_copies_alone(club, party, out, was_scanned):
    if was_scanned:
        club.scan(party)
    club.sort(party, out=out)
    save(out / "P1/a.jpg", b"retouched")
    save(out / "P1/mine.txt", b"mine")
    club.rename("P0", "Ada")
    club.remove("P1")
    club.sort(party.rename(party.with_name("moved")), out=out)
    assert set(tree(out)) == {"Ada/a.jpg", "Ada/b.jpg", "P1/a.jpg", "P1/mine.txt", "P2/b.jpg"}
    assert not (out / "P0").exists()


def test_a_folder_goes_though_no_face_is_left_in_any_photo(club, tmp_path, out):
    club.scan(write_group(tmp_path / "solo/1.jpg", 3))
    club.sort(out=out)
    assert club.remove("P3").copies == (out / "P3",)
    club.sort(out=out)
    assert not list(out.iterdir())


def test_another_cards_photo_of_the_same_name_replaces_no_copy(club, tmp_path, out):
    for photo in (4, 5):
        club.sort(write_group(tmp_path / "card/1.jpg", 3, photo=photo), out=out)
    assert set(tree(out)) == {"P3/1.jpg", "P3/1-2.jpg"}


def test_an_equal_file_that_the_user_put_there_stays(scanned, party, out):
    save(out / "P2/b.jpg", (party / "b.jpg").read_bytes())
    scanned.sort(out=out)
    scanned.remove("P2")
    scanned.sort(out=out)
    assert set(tree(out)) == SORTED


def test_an_interrupted_sort_is_known_to_a_removal_and_to_the_next_sort(scanned, out):
    def interrupted(items, *_):
        yield next(iter(items))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scanned.sort(out=out, track=interrupted)
    assert scanned.remove("P0").copies == (out / "P0",)
    scanned.sort(out=out)
    assert set(tree(out)) == {name for name in SORTED if "P0" not in name}


def test_what_a_killed_run_left_is_cleared_but_not_a_running_ones(scanned, out, tmp_path):
    (ended := subprocess.Popen([sys.executable, "-c", ""])).wait()
    dead, alive = (f".fewface-{pid}-ab12.part" for pid in (ended.pid, os.getpid()))
    left = [save(own, b"half") for own in (out / "Old" / dead, tmp_path / "to" / dead / "1.jpg")]
    running = save(out / alive, b"half")
    scanned.sort(out=out)
    scanned.export(tmp_path / "to/export")
    assert [own.exists() for own in (*left, running)] == [False, False, True]


def test_a_memory_card_that_refuses_links_and_modes_gets_whole_photos(
    scanned, party, out, monkeypatch
):
    def refuse(*_, **__):
        raise PermissionError(1, "Operation not permitted")

    for call in ("chmod", "link", "utime"):
        monkeypatch.setattr(os, call, refuse)
    scanned.sort(out=out)
    assert tree(out) == {name: (party / name[3:]).read_bytes() for name in SORTED}


@pytest.mark.parametrize("below", ["", "inner"])
def test_a_loop_of_links_is_an_error_of_ours(scanned, out, below):
    out.symlink_to(out)
    with pytest.raises(InputError, match=r"not a folder|Cannot save"):
        scanned.sort(out=out / below)


def test_a_large_file_is_never_read_whole(tmp_path, monkeypatch):
    video = save(tmp_path / "1.mp4", b"frames")
    monkeypatch.delattr(Path, "read_bytes")
    assert {copies.place(video, tmp_path / "out/1.mp4").read_text() for _ in range(2)} == {"frames"}


def test_a_groups_sheet_is_replaced_unless_the_user_changed_it(scanned, out):
    sheet = scanned.save_group(scanned.groups()[0], out)
    scanned.ignore(by_place(scanned)["d:0"].id)
    before = sheet.read_bytes()
    assert scanned.save_group(scanned.groups()[0], out) == sheet
    assert sheet.read_bytes() != before
    sheet.write_bytes(b"mine")
    assert scanned.save_group(scanned.groups()[0], out) != sheet


def test_a_scan_passes_over_copies_that_were_put_among_their_originals(scanned, party):
    scanned.sort(out=party / "sorted")
    scanned.blur(out=party / "public")
    scanned.tag(out=party / "tagged")
    assert (scanned.scan(party).new, scanned.count_faces()) == (0, 9)
    write_group(party / "sorted/P0/a.jpg", 3, photo=5)
    assert scanned.scan(party).new == 1


def test_copies_are_scanned_when_named_or_when_their_original_has_gone(scanned, party):
    scanned.sort(out=party / "sorted")
    assert scanned.scan(party / "sorted/P2").new == 1
    (party / "c.jpg").unlink()
    done = scanned.scan(party)
    assert (done.new, done.moved, done.missing) == (0, 1, 0)
