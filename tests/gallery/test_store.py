"""The file: what it survives, what it refuses and what it forgets."""

import os
import shutil
import signal
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from fewface import Gallery
from fewface.errors import GalleryError
from fewface.gallery import fit, store
from fewface.gallery.tables import face_digest, pack, unpack
from fewface.methods.default.bank import WindowBank
from scripts import make_format_1_gallery as format_1
from tests.gallery.helpers import PEOPLE, answers, enrol_people, face, name_of, python


def sql(path, statement, *parameters):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


def folder_contents(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


@pytest.mark.parametrize(
    "call",
    [
        lambda gallery: gallery.people(),
        lambda gallery: gallery.identify(face(0, 0)),
        lambda gallery: gallery.audit(),
        lambda gallery: gallery.remove("P0"),
        lambda gallery: gallery.rebuild(),
        lambda gallery: gallery.add_strangers(face(0, 0)),
    ],
)
def test_a_mistyped_path_creates_nothing(path, call):
    with Gallery(path) as gallery, pytest.raises(GalleryError, match="no gallery at"):
        call(gallery)
    assert not folder_contents(path)


def test_an_enrolment_of_nothing_usable_creates_nothing(path):
    assert Gallery(path).enrol("Ada", b"not a photo")[0].status == "skipped"
    assert not folder_contents(path)


@pytest.mark.parametrize("made_before", [False, True])
def test_the_gallery_is_one_file_for_its_owner_alone(tmp_path, made_before):
    path = tmp_path / "clüb ?#%20.db"
    if made_before:
        path.touch(0o644)
    enrol_people(Gallery(path), [0])
    assert list(tmp_path.iterdir()) == [path]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def _foreign_database_with_a_log(path):
    other = path.parents[1] / "other.db"
    with closing(sqlite3.connect(other)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE people (name)")
        shutil.copy(other, path)
        shutil.copy(f"{other}-wal", f"{path}-wal")


def _overwrite(path, offset, contents):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(contents)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("Dear diary\n" * 99), "not a fewface gallery"),
        (lambda path: path.write_text("x"), "not a fewface gallery"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "not a fewface gallery"),
        (_foreign_database_with_a_log, "not a fewface gallery"),
        (lambda path: sql(path, "PRAGMA user_version = 2"), "newer fewface"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: _overwrite(path, 4096, b"\xff" * 40_000), "damaged"),
    ],
)
def test_a_foreign_newer_or_damaged_file_is_refused_and_left_alone(club, path, spoil, message):
    spoil(path)
    before = folder_contents(path)
    for call in (club.people, lambda: enrol_people(club, [20]), lambda: club.remove("P0")):
        with pytest.raises(GalleryError, match=message):
            call()
    club.close()
    assert folder_contents(path) == before


def test_a_damaged_fit_is_noticed_and_rebuilt(club, path):
    [(blob,)] = sql(path, "SELECT array FROM derived WHERE name = '1'")
    sql(path, "UPDATE derived SET array = ? WHERE name = '1'", blob[:200] + b"bad" + blob[203:])
    with pytest.raises(GalleryError, match="rebuild"):
        name_of(club, 0)
    club.rebuild()
    assert name_of(club, 0) == "P0"


def test_a_damaged_photo_is_named_and_can_be_removed(club, path):
    sql(path, "UPDATE pictures SET jpeg = x'00' WHERE photo = 2")
    with pytest.raises(GalleryError, match="--photo 2"):
        club.rebuild()
    club.remove_photo(2)
    assert name_of(club, 0) == "P0"


def test_arrays_are_never_pickled():
    with pytest.raises(ValueError, match="pickle"):
        pack(np.array([{}]))


def test_a_fresh_process_neither_refits_nor_writes(club, path, monkeypatch):
    before = folder_contents(path)
    for refitting in ("add", "without", "stranger_scores"):
        monkeypatch.delattr(WindowBank, refitting)
    assert name_of(club, 3) == "P3"
    club.close()
    assert folder_contents(path) == before


def test_a_fit_from_another_release_is_made_anew_from_the_faces(club, path, monkeypatch):
    expected = answers(club)
    sql(path, "UPDATE derived SET array = ?", pack(np.zeros(3)))
    monkeypatch.setattr(fit, "FIT_VERSION", fit.FIT_VERSION + 1)
    assert answers(Gallery(path)) == pytest.approx(expected, rel=1e-3)


def test_a_gallery_of_format_1_opens(path):
    shutil.copy(format_1.FILE, path)
    with Gallery(path) as gallery:
        assert {person.name: person.photos for person in gallery.people()} == dict.fromkeys(
            format_1.NAMES, 2
        )
        assert (gallery.info().strangers, gallery.info().false_accept) == (3, 0.02)
        assert gallery.identify(face(4, 9))[0].candidates[0].name == format_1.NAMES[4]
        stored = gallery.threshold().threshold
        gallery.rebuild()
        assert gallery.threshold().threshold == pytest.approx(stored, rel=0.02), "raise FIT_VERSION"
        gallery.remove(format_1.NAMES[0])
        assert gallery.enrol("New", face(50, 0))[0].status == "added"


def _pieces(blob, size=48):
    pieces = (blob[start : start + size] for start in range(0, len(blob) - size, 997))
    return {piece for piece in pieces if len(set(piece)) > 12}


@pytest.mark.parametrize("method", ["fewface", "eigenface"])
def test_no_byte_of_a_removed_person_stays(club, path, method):
    faces = [face(77, photo) for photo in range(3)]
    club.enrol("Zyxwv Old", {f"Zyxwv Qut {i}.jpg": each for i, each in enumerate(faces)})
    club.rename("Zyxwv Old", "Zyxwv Qut")
    club.enrol("P1", {"P1 and zyxwv_qut.jpg": face(1, 5)})
    club.rebuild(method)
    [(template,)] = sql(path, "SELECT array FROM derived WHERE name = ?", str(PEOPLE + 1))
    shared = sql(
        path, "SELECT max(length(array)), array FROM derived WHERE section LIKE '%.shared'"
    )
    traces = {b"Zyxwv", b"zyxwv", *(face_digest(each.jpeg) for each in faces)}
    traces |= _pieces(template[128:]) | _pieces(shared[0][1][128:20_000])
    traces = traces.union(*(_pieces(each.jpeg[700:]) for each in faces))
    held = path.read_bytes()
    assert sum(trace in held for trace in traces) > 0.9 * len(traces)

    club.remove("Zyxwv Qut")
    assert list(folder_contents(path)) == [path.name]
    left = path.read_bytes()
    assert not [trace for trace in traces if trace in left]


def test_removal_refits_if_this_machine_would_subtract_other_features(club, path, built_once):
    enrol_people(club, [77])
    club.rebuild()
    key = str(PEOPLE + 1)
    [(blob,)] = sql(path, "SELECT array FROM derived WHERE name = ?", key)
    sql(path, "UPDATE derived SET array = ? WHERE name = ?", pack(unpack(blob) + 1), key)
    club.remove("P77")
    assert answers(club) == pytest.approx(answers(Gallery(built_once)), rel=1e-3)


def test_a_scrub_that_fails_is_reported_and_finished_by_the_next_change(club, path, monkeypatch):
    def refuse_vacuum(self, options, open_=store.Store._open):
        connection = open_(self, options)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(store.Store, "_open", refuse_vacuum)
        with pytest.raises(GalleryError, match="last traces"):
            club.remove("P0")
    assert club.count_people() == PEOPLE - 1
    assert sql(path, "PRAGMA freelist_count") != [(0,)]
    club.set_false_accept(0.02)
    assert sql(path, "PRAGMA freelist_count") == [(0,)]
    assert not sql(path, "SELECT 1 FROM settings WHERE key = 'unscrubbed'")


def test_a_full_disk_loses_nothing(club, path, monkeypatch):
    def cap_size(self, options, open_=store.Store._open):
        connection = open_(self, options)
        if options == "mode=rw":
            connection.execute("PRAGMA max_page_count = 1")
        return connection

    expected = answers(club)
    sql(path, "VACUUM")
    monkeypatch.setattr(store.Store, "_open", cap_size)
    with pytest.raises(GalleryError, match="disk is full"):
        enrol_people(club, [20], photos=6)
    assert club.count_people("P20") == 0
    assert answers(Gallery(path)) == expected


def test_a_write_that_the_system_cuts_short_loses_nothing(club, path):
    writer = python(
        "import resource; from fewface.errors import GalleryError\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))\n"
        "try: Gallery(sys.argv[1]).remove('P0')\n"
        "except GalleryError as error: print(error)",
        path,
    )
    assert "disk may be full" in writer.communicate()[0]
    assert name_of(club, 0) == "P0"


CHURN = """
gallery = Gallery(sys.argv[1])
for person in range(int(sys.argv[2]), 999):
    enrol_people(gallery, [person])
    print(person, flush=True)
    gallery.remove_photo(gallery.person(f"P{person}").photo_ids[0])
    gallery.close()
"""


def test_a_kill_at_any_moment_loses_nothing_that_was_committed(club, path, tmp_path):
    journal, committed = path.with_name(f"{path.name}-journal"), set()
    for turn, delay in enumerate((0, 0.02, 0.3)):
        writer = python(CHURN, path, 100 * (turn + 1))
        committed.add(writer.stdout.readline().strip())
        while not journal.exists() and writer.poll() is None:
            time.sleep(0.0005)
        time.sleep(delay)
        writer.kill()
        committed.update(writer.communicate()[0].split())
        assert writer.returncode == -signal.SIGKILL
        assert all(club.person(f"P{person}").photos >= 2 for person in committed)
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    survived = answers(club)
    club.rebuild()
    assert survived == pytest.approx(answers(club), rel=1e-3)


def test_two_writers_that_both_start_the_gallery_lose_nothing(path):
    code = "with Gallery(sys.argv[1]) as g: enrol_people(g, range(int(sys.argv[2]), 12, 2))"
    writers = [python(code, path, first) for first in (0, 1)]
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0, 0]
    gallery = Gallery(path)
    assert [person.photos for person in gallery.people()] == [3] * 12
    assert [name_of(gallery, person) for person in (0, 11)] == ["P0", "P11"]


def test_a_lock_that_is_never_released_is_an_error(club, path, monkeypatch):
    monkeypatch.setattr(store, "LOCK_SECONDS", 0.01)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(GalleryError, match="locked"):
            club.rename("P0", "Ada")


def test_changes_made_elsewhere_show_in_the_next_answer(club, path):
    other = Gallery(path)
    assert name_of(club, 20) is None
    enrol_people(other, [20])
    assert name_of(club, 20) == "P20"
    other.rename("P20", "Ada")
    assert name_of(club, 20) == "Ada"
    other.remove("Ada")
    assert name_of(club, 20) is None


def test_sixteen_threads_identify_while_one_changes_the_gallery(club):
    def change():
        enrol_people(club, [20, 21])
        club.remove("P20")

    def identify(person):
        names = {name_of(club, person)}
        while not changing.done():
            time.sleep(0.05)
            names.add(name_of(club, person))
        return names

    with ThreadPoolExecutor(17) as pool:
        changing = pool.submit(change)
        seen = list(pool.map(identify, [person % PEOPLE for person in range(16)]))
    changing.result()
    assert seen == [{f"P{person % PEOPLE}"} for person in range(16)]
    assert (name_of(club, 20), name_of(club, 21)) == (None, "P21")
