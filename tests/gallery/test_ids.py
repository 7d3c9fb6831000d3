"""People's own IDs and metadata, and rosters."""

import pytest

from fewface import Gallery
from fewface.errors import InputError
from tests.gallery.helpers import face, tree, write, write_group


@pytest.fixture
def school(path):
    gallery = Gallery(path)
    gallery.enrol("Anna Smith", face(0, 0), person_id="aB3x", metadata={"class": "4b"})
    gallery.enrol("Anna Smith", face(1, 0), person_id="Ab3X")
    return gallery


def test_namesakes_are_two_people_in_every_result(school, tmp_path):
    photo = write_group(tmp_path / "in/both.jpg", 0, 1)
    school.scan(photo)
    expected = [("Anna Smith", "aB3x", {"class": "4b"}), ("Anna Smith", "Ab3X", {})]
    matches = school.identify(photo)
    for found in matches, [own.candidates[0] for own in matches], school.scanned_faces():
        assert [(own.name, own.person_id, own.metadata) for own in found] == expected
    assert [own.person for own in school.attendance().people] == expected
    assert [own.evidence[0].photo.person_id for own in school.explain(photo)] == ["aB3x", "Ab3X"]
    school.sort(out=tmp_path / "sorted")
    assert len({folder.name.casefold() for folder in (tmp_path / "sorted").iterdir()}) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda school: school.remove("anna smith"), "Give an ID"),
        (lambda school: school.enrol("Anna Smith", face(0, 1)), "Give an ID"),
        (lambda school: school.enrol("Bob", face(2, 0), person_id="aB3x"), "Anna Smith's"),
        (lambda school: school.update_person("aB3x", person_id="Ab3X"), "Someone else"),
        (lambda school: school.enrol("Bob", face(2, 0), person_id=" "), "An ID is"),
        (lambda school: school.update_person("aB3x", person_id=""), "An ID is"),
        (lambda school: school.update_person("aB3x", metadata={"at": {1}}), "JSON"),
        (lambda school: school.update_person("aB3x", metadata={"a": "x" * 70_000}), "65,536"),
    ],
)
def test_nothing_is_guessed(school, path, call, message):
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        call(school)
    assert path.read_bytes() == before


def test_an_id_that_is_another_persons_name_hides_nobody(school):
    school.enrol("17", face(2, 0))
    for give in (
        lambda: school.enrol("Bob", face(3, 0), person_id=17),
        lambda: school.update_person("aB3x", person_id="17"),
    ):
        with pytest.raises(InputError, match="17 is"):
            give()


def test_an_id_outlasts_a_rename_and_finds_its_person(school):
    school.rename("aB3x", "Anna Jones")
    school.enrol("aB3x", face(0, 1), metadata={"house": "red"})
    school.update_person("Anna Smith", person_id=17)
    assert (school.person("aB3x").photos, school.person(17).name) == (2, "Anna Smith")
    assert school.person("Anna Jones").metadata == {"class": "4b", "house": "red"}
    assert [own.name for own in school.people("17")] == ["Anna Smith"]


@pytest.fixture
def roster(tmp_path):
    for number, shown in enumerate([(0, 0), (0, 1), (1, 0)]):
        write(tmp_path / f"class/photos/{number}.jpg", *shown)
    return tmp_path / "class/roster.csv"


ROSTER = """Photo;Person ID;Name;Class
photos/0.jpg;007;Anna Smith;4b
photos/1.jpg;007;Anna Smith;4b
photos/2.jpg;12;Anna Smith;
"""


def test_a_roster_enrols_a_class_and_can_be_run_again(path, roster):
    roster.write_text(ROSTER, "utf-8-sig")
    gallery = Gallery(path)
    for status in ("added", "already"):
        assert [own.status for own in gallery.enrol_roster(roster)] == [status] * 3
    people = [(own.person_id, own.photos, own.metadata) for own in gallery.people()]
    assert people == [("007", 2, {"Class": "4b"}), ("12", 1, {})]
    assert gallery.identify(face(1))[0].person_id == "12"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("photos/9.jpg;8;Bob;", "9.jpg"),
        ("photos/2.jpg;007;Bob;", "007"),
        (f"photos/2.jpg;8;{'x' * 201};", "line 4"),
        ("photos/2.jpg;aB3x;Bob;", "Anna Smith's"),
    ],
)
def test_a_wrong_roster_names_the_cause_and_changes_nothing(school, path, roster, row, message):
    roster.write_text("\n".join([*ROSTER.splitlines()[:3], row]))
    before = tree(path.parent)
    with pytest.raises(InputError, match=message):
        school.enrol_roster(roster)
    assert tree(path.parent) == before
