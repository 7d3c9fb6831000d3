"""The file: what it survives and what it refuses."""

import os
import shutil
import signal
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from fewface import Gallery
from fewface.errors import GalleryError
from fewface.recognition import recogniser
from fewface.storage import schema, store
from tests.gallery.helpers import PEOPLE, answers, enrol_people, face, name_of, python, sql, tree


@pytest.mark.parametrize(
    "call",
    [
        lambda gallery: gallery.people(),
        lambda gallery: gallery.identify(face(0, 0)),
        lambda gallery: gallery.audit(),
        lambda gallery: gallery.scanned_faces(),
        lambda gallery: gallery.confirm(1, "Ada"),
        lambda gallery: gallery.export(gallery.path.with_name("out")),
        lambda gallery: gallery.remove("P0"),
        lambda gallery: gallery.rebuild(),
        lambda gallery: gallery.add_strangers(face(0, 0)),
    ],
)
def test_a_mistyped_path_creates_nothing(path, call):
    with Gallery(path) as gallery, pytest.raises(GalleryError, match="no gallery at"):
        call(gallery)
    assert not tree(path.parent)


def test_an_enrolment_of_nothing_usable_creates_nothing(path):
    assert Gallery(path).enrol("Ada", b"not a photo")[0].status == "skipped"
    assert not tree(path.parent)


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
        (
            lambda path: sql(path, f"PRAGMA user_version = {schema.FORMAT_VERSION + 1}"),
            "newer fewface",
        ),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: _overwrite(path, 4096, b"\xff" * 200_000), "damaged"),
    ],
)
def test_a_foreign_newer_or_damaged_file_is_refused_and_left_alone(club, path, spoil, message):
    spoil(path)
    before = tree(path.parent)
    for call in (club.people, lambda: enrol_people(club, [20]), lambda: club.remove("P0")):
        with pytest.raises(GalleryError, match=message):
            call()
    club.close()
    assert tree(path.parent) == before


def test_damaged_descriptors_are_noticed_and_rebuilt(club, path):
    [(blob,)] = sql(path, "SELECT bytes FROM descriptors WHERE picture = 1")
    sql(path, "UPDATE descriptors SET bytes = ? WHERE picture = 1", b"bad" + blob[3:])
    with pytest.raises(GalleryError, match="damaged") as caught:
        name_of(club, 0)
    assert caught.value.cause == "damaged-descriptors"
    club.rebuild()
    assert name_of(club, 0) == "P0"


def test_a_damaged_photo_is_named_and_can_be_removed(club, path):
    sql(path, "UPDATE jpegs SET bytes = x'00' WHERE picture = 2")
    with pytest.raises(GalleryError, match="photo number 2"):
        club.rebuild()
    club.remove_photo(2)
    assert name_of(club, 0) == "P0"


def test_a_gallery_in_memory_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    enrol_people(gallery := Gallery(":memory:"), range(3))
    gallery.remove("P1")
    assert [name_of(gallery, person) for person in range(3)] == ["P0", None, "P2"]
    assert not gallery.audit().findings
    assert not Gallery(":memory:").exists()
    assert not tree(tmp_path)


def test_a_network_path_gives_sqlite_no_authority():
    uri = store.file_uri(PureWindowsPath(r"\\server\share\my club.db"))
    assert uri == "file:////server/share/my%20club.db"
    assert store.file_uri(PureWindowsPath("C:/club.db")) == "file:///C:/club.db"


def test_an_sqlite_that_lacks_something_does_not_call_the_gallery_damaged(club, monkeypatch):
    monkeypatch.setattr("fewface.storage.people._PHOTOS", "SELECT from_the_future()")
    with pytest.raises(GalleryError, match="cannot be used with SQLite"):
        name_of(club, 0)


def test_a_fresh_process_describes_only_the_probe_and_writes_nothing(club, path, monkeypatch):
    before = tree(path.parent)
    monkeypatch.delattr("fewface.storage.pictures.Pictures.jpeg")
    assert name_of(club, 3) == "P3"
    club.close()
    assert tree(path.parent) == before


def test_descriptors_from_another_release_are_made_anew_from_the_faces(club, path, monkeypatch):
    expected = answers(club)
    sql(path, "UPDATE descriptors SET bytes = x'00'")
    monkeypatch.setattr(recogniser, "DESCRIPTOR_VERSION", recogniser.DESCRIPTOR_VERSION + 1)
    assert answers(Gallery(path)) == pytest.approx(expected, rel=1e-3)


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
for person in range(int(sys.argv[2]), int(sys.argv[2]) + 20):
    noise = [face_of(face(0).picture ^ np.uint8(n) ^ np.uint8(person % 64 * 4)) for n in range(3)]
    gallery.enrol(f"P{person}", noise)
    print(person, flush=True)
    gallery.remove_photo(gallery.person(f"P{person}").photo_ids[0])
    gallery.close()
"""


def test_a_kill_at_any_moment_loses_nothing_that_was_committed(club, path):
    journal, committed = path.with_name(f"{path.name}-journal"), set()
    for turn, delay in enumerate((0, 0.02, 0.05)):
        writer = python(CHURN, path, 64 + 20 * turn)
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


def test_a_gallery_that_is_being_started_is_never_taken_for_a_foreign_file(path, monkeypatch):
    seen, starting = [], store.Store(path)

    def look(_):
        try:
            seen.append(store.Store(path).exists())
        except GalleryError as error:
            seen.append(error)

    def watched(options, open_=starting._open):
        (connection := open_(options)).set_trace_callback(look)
        return connection

    monkeypatch.setattr(starting, "_open", watched)
    starting.create({})
    assert (set(seen), store.Store(path).exists()) == ({False}, True)
    assert sql(path, "SELECT * FROM pragma_auto_vacuum, pragma_page_size") == [
        (1, store.PAGE_BYTES)
    ]
