"""Galleries of every released format open whole.

The files of format 1 were made by its release, from `pattern`. That of format 2 is from
scripts/make_test_gallery.py.
"""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from fewface import Gallery
from fewface.errors import GalleryError, WeightsWarning
from fewface.storage import migrations, schema
from fewface.storage.store import Store
from tests.gallery.helpers import face, face_of, name_of, sql, states, tree

DATA = Path(__file__).with_name("data")
NAMES = ("Pattern A", "Pattern B", "Pattern Ç", "Pattern Δ", "Pattern 五")


def pattern(person, photo):
    """A texture that is the person's own, under a weaker one that is the photo's."""

    def texture(*seed):
        noise = np.random.RandomState(seed).standard_normal((26, 22))
        return cv2.resize(noise, (192, 224), interpolation=cv2.INTER_CUBIC)

    grey = 128 + 35 * texture(person) + 8 * texture(person, photo)
    return face_of(grey.clip(0, 255).astype(np.uint8))


def best(gallery):
    return tuple(gallery.identify(pattern(n, 9))[0].candidates[0].name for n in range(len(NAMES)))


@pytest.fixture
def old(path):
    return shutil.copyfile(DATA / "format-1.sqlite", path)


@pytest.fixture
def made_with_dlib(path):
    return shutil.copyfile(DATA / "format-1-dlib.sqlite", path)


@pytest.mark.parametrize("file", ["old", "made_with_dlib"])
def test_format_1_keeps_every_person_photo_and_setting(request, path, file):
    rows = sql(
        request.getfixturevalue(file),
        "SELECT photos.id, name, file, jpeg FROM photos JOIN pictures ON photo = photos.id "
        "LEFT JOIN people ON people.id = person",
    )
    gallery = Gallery(path, weights=False)
    photos = (gallery.photo(row[0]) for row in rows)
    assert [(own.id, own.name, own.file, own.face.jpeg) for own in photos] == rows
    assert (len(rows), gallery.info().strangers, gallery.info().false_accept) == (13, 3, 0.02)
    assert best(gallery) == NAMES
    gallery.remove(NAMES[0])
    assert gallery.enrol("New", face(0, 0))[0].photo_id == 14
    assert name_of(gallery, 0) == "New"


def test_a_migrated_gallery_has_the_tables_of_a_new_one(old, built_once):
    Gallery(old).people()
    layout = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert sql(old, layout) == sql(built_once, layout)
    assert sql(old, "PRAGMA user_version") == [(schema.FORMAT_VERSION,)]


def test_dlibs_gallery_says_that_it_answers_without_until_the_new_weights_come(
    made_with_dlib, weights, monkeypatch
):
    [(embedding,)] = sql(made_with_dlib, "SELECT array FROM embeddings WHERE photo = 1")
    gallery = Gallery(made_with_dlib)
    with pytest.warns(WeightsWarning, match="answers without weights"):
        assert best(gallery) == NAMES
    assert embedding[200:260] not in made_with_dlib.read_bytes()
    monkeypatch.setenv("FEWFACE_WEIGHTS", str(weights))
    assert best(gallery) == NAMES
    assert (gallery.info().weights, gallery.info().awaits_weights) == (str(weights), False)


def test_a_migration_that_fails_changes_nothing(old, monkeypatch):
    def fail_at_the_end(connection, step=migrations.MIGRATIONS[1]):
        step(connection)
        raise MemoryError

    before = tree(old.parent)
    monkeypatch.setitem(migrations.MIGRATIONS, 1, fail_at_the_end)
    with pytest.raises(MemoryError):
        Gallery(old).people()
    assert tree(old.parent) == before


def test_a_read_only_gallery_is_migrated_in_memory(old, monkeypatch):
    def read_only(self, options, open_=Store._open):
        return open_(self, options.replace("mode=rw", "mode=ro"))

    before, gallery = tree(old.parent), Gallery(old)
    monkeypatch.setattr(Store, "_open", read_only)
    assert best(gallery) == NAMES
    with pytest.raises(GalleryError, match="read-only"):
        gallery.remove(NAMES[0])
    assert tree(old.parent) == before


def test_names_that_only_invisible_characters_parted_stay_apart(old):
    for person, name in (1, "Pattern B\u200b"), (3, "\u200b"):
        sql(old, "UPDATE people SET name = ?1, key = ?1 WHERE id = ?2", name, person)
    people = {own.name: own.photo_ids for own in Gallery(old).people()}
    assert [people[name] for name in ("Pattern B (2)", "Pattern B", "Unnamed")] == [
        (1, 2),
        (3, 4),
        (5, 6),
    ]


def test_merging_an_old_gallery_in_leaves_it_as_it_was(old, tmp_path):
    before = tree(old.parent)
    assert (new := Gallery(tmp_path / "new.db")).import_from(old).people == len(NAMES)
    assert (best(new), tree(old.parent)) == (NAMES, before)


def test_format_2_keeps_its_people_faces_and_decisions(path):
    gallery = Gallery(shutil.copyfile(DATA / "format-2.sqlite", path))
    assert [(own.name, own.person_id, own.photos) for own in gallery.people()] == [
        ("Anna Smith", "aB3x", 1),
        ("Anna Smith", "Ab3X", 1),
        ("Zoë", None, 3),
    ]
    assert (gallery.person("aB3x").metadata, gallery.info().strangers) == ({"class": "4b"}, 1)
    assert states(gallery) == {
        **{"1:0": ("confirmed", "Zoë"), "1:1": ("named", "Anna Smith"), "1:2": ("unknown", None)},
        **{"1:4": ("ignored", None), "1:5": ("unknown", None)},
        **{"2:0": ("named", "Zoë"), "2:1": ("unknown", None)},
    }
    stored = gallery.identify(face(0))[0].score
    gallery.undo()
    assert states(gallery)["1:4"] == ("unknown", None)
    gallery.rebuild()
    assert gallery.identify(face(0))[0].score == pytest.approx(stored, abs=0.2), (
        "raise DESCRIPTOR_VERSION"
    )
