"""Removed means gone: from the file, from beside it, and after a rescan."""

import re
import shutil
import sqlite3
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewface import Gallery
from fewface.images import Face
from fewface.names import Identity
from fewface.storage.store import Store
from tests.gallery.helpers import (
    by_place,
    encoded,
    face,
    group_photo,
    save,
    sql,
    states,
    tree,
    write_video,
)


def traces_of(path):
    """Pieces of every stored picture, digest and descriptor, by picture."""
    query = (
        "SELECT id, digest, jpegs.bytes, descriptors.bytes FROM pictures "
        "JOIN jpegs ON jpegs.picture = id JOIN descriptors ON descriptors.picture = id"
    )
    return {
        picture: {digest, descriptor[:40], descriptor[-40:], jpeg[-60:]}
        | {jpeg[start : start + 40] for start in range(2000, len(jpeg) - 2000, 1499)}
        for picture, digest, jpeg, descriptor in sql(path, query)
    }


def left_of(before, path):
    """Of the pictures that have gone since. The gallery must be alone in its folder."""
    (held,), kept = tree(path.parent).values(), traces_of(path)
    gone = set().union(*before.values()).difference(*kept.values())
    assert gone
    return [trace for trace in gone if trace in held]


def test_a_person_goes_with_their_scanned_faces_and_no_rescan_brings_them_back(club, path, party):
    write_video(party / "clip.mp4", [(group_photo(0), 2)])
    club.scan(party)
    club.rename("P0", "Zyxwv Old")
    club.update_person("Zyxwv Old", person_id="Zyxwv-id", metadata={"note": "Zyxwv note"})
    faces = by_place(club)
    club.confirm(faces["a:0"].id)
    club.reject(faces["c:1"].id, "Zyxwv-id")
    club.ignore(faces["b:0"].id)
    club.rename("Zyxwv Old", "Zyxwv Qut")
    club.enrol("P1", {"P1 and zyxwv_qut.jpg": face(1, 4)})
    club.sort(out=party.with_name("sorted"))
    before = traces_of(path)

    assert club.remove("Zyxwv Qut").faces == 3
    assert len(before) - len(traces_of(path)) > 6
    assert left_of(before, path) == []
    assert b"zyxwv" not in path.read_bytes().lower()
    shutil.copy(party / "a.jpg", party / "copy.jpg")
    club.scan(party)
    club.scan(party, min_face=40)
    assert not {"a:0", "b:0", "clip:0", "copy:0"} & set(states(club))
    assert states(club)["a:1"] == ("named", "P1")


def noise(seed):
    """Of many sizes, so that rows fall across pages in many ways."""
    rng = np.random.default_rng(seed)
    picture = rng.integers(256, size=(224, 192), dtype=np.uint8)
    return Face(encoded(picture, quality=int(rng.integers(10, 80))), (0, 0, 99, 99))


ACTS = st.sampled_from(["enrol", "enrol", "rename", "merge", "remove", "rebuild"])


@settings(max_examples=4)
@given(st.lists(st.tuples(ACTS, st.integers(0, 999)), min_size=8, max_size=14))
def test_after_any_history_no_byte_of_a_removed_person_stays(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("history") / "club.db"
    gallery, names = Gallery(path), {}
    start = [("enrol", number) for number in range(8)]
    for turn, (act, number) in enumerate([*start, *steps, ("remove", 0), ("remove", 1)]):
        new, old = f"Zq{turn}x" * (number % 30 + 1), [*names, None][number % max(len(names), 1)]
        if act == "enrol" or len(names) < 2:
            metadata = {"note": new * (number % 60)}
            gallery.enrol(new, {new: noise(2 * turn), "1": noise(2 * turn + 1)}, metadata=metadata)
            names[new] = {f"Zq{turn}x"}
        elif act == "rename":
            gallery.rename(old, new)
            names[new] = names.pop(old) | {f"Zq{turn}x"}
        elif act == "merge":
            words = names.pop(old)
            gallery.rename(old, into := next(iter(names)), merge=True)
            names[into] |= words
        elif act == "rebuild":
            gallery.rebuild()
        else:
            before = traces_of(path)
            gallery.remove(old)
            assert left_of(before, path) == []
            held = path.read_bytes().lower()
            assert [word for word in names.pop(old) if word.lower().encode() in held] == []


def test_copies_that_sqlite_left_in_rearranged_pages_go_too(path):
    (gallery := Gallery(path)).create()
    rng = np.random.default_rng(0)
    names = [f"zq{number}x" * int(rng.integers(1, 20)) for number in rng.permutation(3000)]
    with gallery._store.write() as stored:
        for name in names:
            stored.people.add(Identity(name, None, {}))
    # A name is in three columns and one index, so any more are left over.
    held = Counter(re.findall(rb"zq\d+x", path.read_bytes()))
    words = {name: name[: name.index("x") + 1].encode() for name in names}
    strewn = [name for name, word in words.items() if held[word] > 4 * len(name) // len(word)][:5]
    assert strewn
    for name in strewn:
        gallery.remove(name)
        assert words[name] not in path.read_bytes()


def test_a_removal_opens_no_temporary_file(club, monkeypatch):
    def refuse_other_files(self, options, open_=Store._open):
        (connection := open_(self, options)).setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        return connection

    monkeypatch.setattr(Store, "_open", refuse_other_files)
    club.remove("P0")
    with club._store._connect() as connection:
        assert connection.execute("PRAGMA temp_store").fetchone() == (2,)


def test_our_pictures_of_them_are_deleted_and_the_users_files_listed(scanned, party, tmp_path):
    out, photo = tmp_path / "out", party / "a.jpg"
    ours = {
        scanned.save_group(scanned.groups()[0], out),
        scanned.save_explanations(scanned.explain(photo), out / "why.png"),
        scanned.save_with_names(next(scanned.identify_all(photo)), out),
    }
    edited = save(scanned.save_with_names(next(scanned.identify_all(party / "b.jpg")), out), b"x")
    others = scanned.save_with_names(next(scanned.identify_all(party / "c.jpg")), out)
    scanned.find("P0", copy_to=out / "found")
    scanned.export(out / "export")
    scanned.tag()
    scanned.scan(save(party / "P0 asleep.jpg", (party / "wall.jpg").read_bytes()))
    removal = scanned.remove("P0")
    assert (set(removal.deleted), any(own.exists() for own in ours)) == (ours, False)
    assert (set(removal.copies), others.exists()) == ({edited, out / "found", out / "export"}, True)
    assert [own.name for own in removal.sidecars] == ["a.jpg.xmp", "b.jpg.xmp"]
    assert removal.mentions == (party / "P0 asleep.jpg",)


def test_damage_stops_no_removal_but_is_reported(scanned, path):
    sql(path, "UPDATE descriptors SET bytes = x'00' WHERE picture = 35")
    assert "only those confirmed" in Gallery(path).remove("P0").warning
    assert scanned.count_people("P0") == 0


def test_undo_cannot_bring_back_someone_who_was_removed(scanned):
    scanned.confirm(1)
    scanned.reject(1)
    scanned.remove("P0")
    with pytest.raises(ValueError, match="no decision"):
        scanned.undo()


def test_forgetting_files_erases_their_faces_paths_and_whoever_was_only_in_them(
    scanned, path, party
):
    scanned.confirm(by_place(scanned)["d:0"].id, "Zyxwv")
    scanned.sort(out=party.with_name("sorted"))
    picture = scanned.save_with_names(next(scanned.identify_all(party / "later")), party.parent)
    before = traces_of(path)
    shutil.rmtree(party / "later")
    assert scanned.forget(party / "later") == 1
    assert (left_of(before, path), picture.exists()) == ([], False)
    assert [word for word in (b"zyxwv", b"d.jpg") if word in path.read_bytes().lower()] == []
    assert (scanned.count_faces(), states(scanned)["a:2"]) == (8, ("unknown", None))
    scanned.forget(party)
    assert bytes(party) not in path.read_bytes()


def test_deleted_files_alone_can_be_forgotten(scanned, party):
    assert scanned.forget(party, missing=True) == 0
    (party / "a.jpg").unlink()
    assert scanned.forget(party, missing=True) == 1
    assert (scanned.count_faces(), scanned.scanned_roots()) == (6, [str(party)])


def test_removing_a_photo_says_if_its_face_stays_in_the_collection(scanned):
    scanned.confirm(1)
    enrolled, *_, confirmed = scanned.person("P0").photo_ids
    assert scanned.remove_photo(enrolled).warning is None
    assert "stays" in scanned.remove_photo(confirmed).warning
