"""Export, import and merge."""

import base64
import json
import shutil
import zipfile

import pytest

from fewface import FewFaceError, Gallery
from fewface.errors import InputError
from tests.gallery.helpers import STRANGERS, answers, crop, encoded, face, name_of, save, tree


@pytest.fixture
def export(tmp_path):
    gallery = Gallery(":memory:")
    gallery.enrol("Zoë", face(10, 0), person_id="7", metadata={"class": "4b"})
    gallery.enrol("Bob", face(11, 0))
    gallery.export(tmp_path / "export")
    return tmp_path / "export"


@pytest.mark.parametrize("form", ["folder", "zip", "manifest", "gallery"])
def test_an_import_gives_the_same_answers(scanned, path, tmp_path, form):
    scanned.confirm(1)
    scanned.add_strangers(face(STRANGERS[-1]))
    scanned.set_false_accept(0.002)
    for person, name in enumerate(["../Zoë", "manifest.json", "(strangers)", "CON"]):
        scanned.rename(f"P{person}", name)
    folder = tmp_path / "out/export"
    assert scanned.export(folder) == 32
    assert all(name.startswith("export/") for name in tree(folder.parent))
    source = {"folder": folder, "manifest": folder / "manifest.json", "gallery": path}.get(form)
    source = source or shutil.make_archive(tmp_path / "packed", "zip", folder.parent)
    new = Gallery(tmp_path / "new.db")
    done, again = new.import_from(source), new.import_from(source)
    assert (done.photos, done.strangers, again.already) == (31, 1, 32)
    assert answers(new) == pytest.approx(answers(scanned), abs=1e-4)


def test_a_new_gallery_follows_the_export_unless_told_to_use_weights(
    export, path, weights, monkeypatch
):
    monkeypatch.setenv("FEWFACE_WEIGHTS", str(weights))
    for gallery, used in (Gallery(path), None), (Gallery(":memory:", weights=True), str(weights)):
        gallery.import_from(export)
        assert (gallery.info().weights, name_of(gallery, 10)) == (used, "Zoë")


def test_one_persons_export_is_readable_and_holds_nobody_else(scanned, party, tmp_path):
    scanned.rename("P0", "Zoë")
    scanned.export(tmp_path / "own", person="zoë")
    files = tree(tmp_path / "own")
    assert set(files) == {"manifest.json", "Zoë/1.jpg", "Zoë/2.jpg", "Zoë/3.jpg"}
    assert '"name": "Zoë"' in files["manifest.json"].decode()
    (person,) = json.loads(files["manifest.json"])["people"]
    assert [own["file"] for own in person["seen_in"]] == [
        str(party / "a.jpg"),
        str(party / "b.jpg"),
    ]
    assert b'"P1"' not in files["manifest.json"]


def test_an_export_overwrites_nothing(club, export):
    before = tree(export.parent)
    with pytest.raises(InputError, match="there already"):
        club.export(export)
    assert tree(export.parent) == before


@pytest.mark.parametrize(
    ("name", "shown", "own", "message"),
    [
        ("bob", (12, 0), {}, "may be two people"),
        ("Ada", (12, 0), {"person_id": "7"}, "ID 7 is Ada's here, and Zoë's there"),
        ("Zoë", (10, 1), {}, "an ID in only one"),
        ("Zoë", (10, 1), {"person_id": "7", "metadata": {"class": "5a"}}, "another 'class'"),
        ("Robert", (11, 0), {}, "enrolled here as Robert"),
    ],
)
def test_a_clash_is_reported_and_nothing_guessed(club, path, export, name, shown, own, message):
    club.enrol(name, face(*shown), **own)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message) as caught:
        club.import_from(export)
    assert (caught.value.cause, path.read_bytes()) == ("clash", before)


def test_people_join_by_id_or_when_told_to(club, export):
    club.enrol("Zoë", face(10, 1), person_id="7")
    club.enrol("Bob", face(11, 1))
    assert club.import_from(export, join=True).people == 0
    assert (club.person("7").metadata, club.person("Bob").photos) == ({"class": "4b"}, 2)


def edit(export, change):
    manifest = json.loads((export / "manifest.json").read_bytes())
    change(manifest, manifest["people"][1], manifest["people"][1]["photos"][0])
    (export / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _, __, photo: photo.update(picture="../outside.jpg"), "outside"),
        (lambda _, __, photo: photo.update(picture="Bob/9.jpg"), "9.jpg"),
        (lambda _, __, photo: photo.update(picture="\x1b[2J"), "cannot be imported"),
        (lambda _, __, photo: photo.update(picture="crop.jpg"), "not a picture as"),
        (lambda _, __, photo: photo.update(picture="huge.jpg"), "larger than"),
        (lambda _, __, photo: photo.update(box=[1e999, 0, 0, 0]), "damaged"),
        (lambda _, __, photo: photo.update(origin=[1]), "damaged"),
        (lambda _, person, photo: person["photos"].append(photo), "twice"),
        (lambda _, person, __: person.update(name="\x1b[2J"), "control code"),
        (lambda _, person, __: person.update(person_id="7"), "listed twice"),
        (lambda _, person, __: person.pop("name"), "'name' is missing"),
        (lambda whole, *_: whole.update(people=7), "damaged"),
        (lambda whole, *_: whole.update(false_accept=1), "false-accept"),
        (lambda whole, *_: whole.update(format="fewface-export-9"), "export-9"),
    ],
)
def test_a_wrong_archive_names_the_cause_and_makes_nothing(path, export, change, message, packed):
    save(export.parent / "outside.jpg", face(12, 0).jpeg)
    save(export / "crop.jpg", encoded(crop(0)))
    save(export / "huge.jpg", bytes(10**6))
    edit(export, change)
    source = shutil.make_archive(export, "zip", export) if packed else export
    with pytest.raises(InputError, match=message) as caught:
        Gallery(path).import_from(source)
    assert (str(caught.value).isprintable(), path.exists()) == (True, False)


def test_a_link_out_of_the_folder_is_not_followed(club, export):
    (export / "Bob/1.jpg").rename(export.parent / "outside.jpg")
    (export / "Bob/1.jpg").symlink_to(export.parent / "outside.jpg")
    with pytest.raises(InputError, match="leads outside"):
        club.import_from(export)


def test_a_zip_file_is_never_unpacked(club, export, tmp_path, monkeypatch):
    packed = shutil.make_archive(export, "zip", export)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr("../escaped.txt", "out")
    monkeypatch.chdir(export)
    before = set(tree(tmp_path))
    assert club.import_from(packed).people == 2
    assert set(tree(tmp_path)) == before


@pytest.mark.parametrize("value", [0, 128])
def test_an_edited_descriptor_is_made_anew(club, export, value):
    def spoil(_, __, photo):
        size = len(base64.b64decode(photo["descriptor"]))
        photo["descriptor"] = base64.b64encode(bytes([value]) * size).decode()

    edit(export, spoil)
    club.import_from(export)
    assert [name_of(club, person) for person in (0, 11)] == ["P0", "Bob"]


@pytest.mark.parametrize("name", ["notes.txt", "notes.zip", "absent", "."])
def test_what_is_no_export_is_refused(path, tmp_path, name):
    for file in ("notes.txt", "notes.zip"):
        save(tmp_path / file, b"hello")
    with pytest.raises(FewFaceError, match=r"cannot be imported|not a fewface"):
        Gallery(path).import_from(tmp_path / name)
    assert not path.exists()
