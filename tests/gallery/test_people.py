"""Enrolling, naming, changing and removing people."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewface import Gallery
from fewface.collection.copies import folder_name
from fewface.errors import GalleryError, InputError, NotEnrolledError
from fewface.matching.estimators import EstimatorMatcher
from fewface.methods.registry import CLASS_NAMES, DEFAULT_METHOD
from fewface.names import clean_name, name_key
from fewface.spelling import tidy
from tests.gallery.helpers import (
    PEOPLE,
    answers,
    enrol_people,
    face,
    name_of,
    write,
)


def test_several_photos_give_one_score_a_person(club):
    (match,) = club.identify(face(2))
    names, scores = zip(*((each.name, each.score) for each in match.candidates), strict=True)
    assert match.name == names[0] == "P2"
    assert len(set(names)) == len(names) == 5
    assert list(scores) == sorted(scores, reverse=True)
    assert match.score == scores[0] > match.threshold


def test_enrolling_the_same_photo_again_changes_no_byte(club, path):
    before = path.read_bytes()
    (again,) = club.enrol("p0", face(0, 0))
    (stolen,) = club.enrol("Ada", face(0, 0))
    club.close()
    assert (again.status, again.name) == ("already", "P0")
    assert (stolen.status, stolen.photo_id) == ("skipped", again.photo_id)
    assert "P0" in stolen.reason
    assert path.read_bytes() == before


@pytest.mark.parametrize("method", ["fewface", "uootf"])
def test_after_a_removal_answers_are_those_of_a_gallery_that_never_held_the_person(
    club, path, tmp_path, method
):
    club.rebuild(method)
    club.remove("P1")
    never = Gallery(tmp_path / "never.db")
    enrol_people(never, [person for person in reversed(range(PEOPLE)) if person != 1])
    never.rebuild(method)
    expected = pytest.approx(answers(never), rel=1e-3, abs=1e-7)
    assert answers(club) == expected
    assert answers(Gallery(path)) == expected


CHANGES = st.tuples(st.sampled_from(["add", "drop", "move", "close"]), st.integers(0, 11))


@settings(max_examples=3)
@given(st.lists(CHANGES, min_size=4, max_size=5, unique=True))
def test_after_any_changes_answers_equal_those_of_a_rebuilt_gallery(
    built_once, tmp_path_factory, changes
):
    path = tmp_path_factory.mktemp("changes") / "club.db"
    path.write_bytes(built_once.read_bytes())
    gallery = Gallery(path)
    for change, number in changes:
        photo = gallery.people()[number % 8].photo_ids[0]
        {
            "add": lambda n, _: gallery.enrol(f"P{n}", face(n, 4)),
            "drop": lambda _, photo: gallery.remove_photo(photo),
            "move": lambda n, photo: gallery.move_photo(photo, f"P{n + 3}"),
            "close": lambda *_: gallery.close(),
        }[change](number, photo)
        name_of(gallery, 0)
    kept = answers(gallery)
    Gallery(path).rebuild()
    assert kept == pytest.approx(answers(Gallery(path)), abs=0.2)


def test_removing_the_last_photo_removes_the_person_and_an_empty_gallery_says_so(path):
    gallery = Gallery(path)
    (added,) = gallery.enrol("Ada", face(0, 0))
    gallery.remove_photo(added.photo_id)
    assert gallery.people() == []
    with pytest.raises(GalleryError, match="Nobody is enrolled"):
        gallery.identify(face(0, 0))
    assert gallery.enrol("Bob", face(1, 0))[0].photo_id != added.photo_id


def test_renaming_merges_only_when_told_to(club):
    with pytest.raises(InputError, match="merge"):
        club.rename("P0", "p1")
    club.rename("P0", "p0")
    club.rename("P1", "P0", merge=True)
    assert (club.person("P0").name, club.person("P0").photos) == ("p0", 6)
    assert club.count_people() == PEOPLE - 1


@pytest.mark.parametrize(
    "call",
    [
        lambda club: club.remove("P"),
        lambda club: club.remove("%"),
        lambda club: club.rename("nobody", "Ada"),
        lambda club: club.photo(10**30),
        lambda club: club.remove_photo(-1),
        lambda club: club.move_photo(999, "Ada"),
    ],
)
def test_an_absent_person_or_photo_is_an_error_that_changes_nothing(club, path, call):
    before = path.read_bytes()
    with pytest.raises(NotEnrolledError):
        call(club)
    assert path.read_bytes() == before


def test_spellings_of_one_name_are_one_person(path):
    gallery = Gallery(path)
    for photo, name in enumerate([unicodedata.normalize("NFD", "Zoë Ng"), "Zoë Ng", " ZOË  ng"]):
        gallery.enrol(name, face(0, photo))
    gallery.enrol("Zoe Ng", face(1, 0))
    assert {person.name: person.photos for person in gallery.people()} == {"Zoë Ng": 3, "Zoe Ng": 1}


@pytest.mark.parametrize(
    "name", ["", " \n", "\u200b", "\ufeff \u200d", "a\x1b[2J", "caf\udce9", "x" * 201, None]
)
def test_an_unusable_name_is_refused(path, name):
    with pytest.raises(InputError, match="name"):
        Gallery(path).enrol(name, face(0, 0))


@given(st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=60).filter(tidy))
def test_any_name_has_one_key_and_one_safe_folder(text):
    name = clean_name(text)
    assert name_key(unicodedata.normalize("NFD", text)) == name_key(name)
    folder = folder_name(name)
    assert not folder.startswith(".")
    assert not set(folder) & set("/\\:")
    assert len(folder.encode()) < 255


def test_people_are_searched_and_paged_in_order_of_name(path):
    gallery = Gallery(path)
    for person, name in enumerate(["zed", "Émile", "Ada", "100%", "emma"]):
        gallery.enrol(name, face(person, 0))

    def names(*search, **page):
        return [person.name for person in gallery.people(*search, **page)]

    assert names() == ["100%", "Ada", "Émile", "emma", "zed"]
    assert names(offset=1, limit=2) == ["Ada", "Émile"]
    assert names("EM") == ["Émile", "emma"]
    assert (names("%"), gallery.count_people("em")) == (["100%"], 2)


def test_one_person_with_one_photo_is_told_from_a_stranger(path):
    gallery = Gallery(path)
    gallery.enrol("Ada", face(0, 0))
    assert [name_of(gallery, person) for person in range(11)] == ["Ada"] + [None] * 10


def test_a_newcomer_with_one_photo_is_known_by_another_among_people_with_three(club):
    assert name_of(club, 13) is None
    club.enrol("New", face(13, 0))
    assert name_of(club, 13) == "New"


def test_invisible_characters_make_nobody_new(path):
    gallery = Gallery(path)
    for photo, name in enumerate(["\ufeffAda", "Ada\u200b", "A\u00adda", "Ada"]):
        gallery.enrol(name, face(0, photo))
    assert [(person.name, person.photos) for person in gallery.people()] == [("Ada", 4)]


@pytest.mark.parametrize(("typed", "name"), [("Al Gore", "Al_Gore"), ("soren", "Søren")])
def test_a_name_is_found_as_people_type_it(club, typed, name):
    club.rename("P0", name)
    assert [person.name for person in club.people(typed)] == [name]


def test_numbered_files_are_one_person_only_if_their_faces_match(path, tmp_path):
    files = {
        "ada-1": (0, 0),
        "ada-2": (0, 1),
        "Ada (3)": (0, 2),
        "guest1": (1, 0),
        "guest2": (2, 0),
    }
    for name, shown in files.items():
        write(tmp_path / f"in/{name}.jpg", *shown)
    done = (gallery := Gallery(path)).enrol_folder(tmp_path / "in", by_file_name=True)
    people = {person.name: person.photos for person in gallery.people()}
    assert people == {"Ada": 3, "guest1": 1, "guest2": 1}
    assert all(each.reason for each in done)


def test_what_is_no_face_is_neither_enrolled_nor_named(club):
    blank = np.zeros((112, 92), np.uint8)
    sky = np.linspace(40, 250, 112, dtype=np.uint8)[:, None] + blank
    noise = np.random.default_rng(0).integers(256, size=blank.shape, dtype=np.uint8)
    others = [blank, blank + 128, blank + 255, sky, noise]
    for done in club.enrol("Wall", others, cropped=True), club.add_strangers(others, cropped=True):
        assert {(each.status, each.cause) for each in done} == {("skipped", "not-a-face")}
    for photo in club.identify_all(others, cropped=True):
        assert photo.matches[0].name is None
        assert np.isfinite(photo.matches[0].score)


@pytest.mark.parametrize("method", sorted(set(CLASS_NAMES) - {DEFAULT_METHOD}))
def test_every_method_ranks_people_in_a_gallery(path, method):
    gallery = Gallery(path)
    enrol_people(gallery, [4, 1, 3, 0, 2], photos=2)
    gallery.rebuild(method)
    best = [gallery.identify(face(person))[0].candidates[0].name for person in range(5)]
    assert sum(name == f"P{person}" for person, name in enumerate(best)) >= 4


def test_another_method_yields_to_the_default_among_too_few_people(path):
    gallery = Gallery(path)
    enrol_people(gallery, range(4), photos=2)
    gallery.rebuild("UOOTF")
    assert (gallery.info().method, gallery.info().method_in_use) == ("uootf", "fewface")
    enrol_people(gallery, [4], photos=2)
    assert gallery.info().method_in_use == "uootf"
    assert gallery.identify(face(4))[0].candidates[0].name == "P4"


def test_a_rebuild_that_fails_changes_nothing(club, path, monkeypatch):
    before = path.read_bytes()
    with pytest.raises(InputError, match="Unknown method"):
        club.rebuild("magic")
    monkeypatch.delattr(EstimatorMatcher, "_fit")
    with pytest.raises(AttributeError):
        club.rebuild("uootf")
    assert path.read_bytes() == before
    assert name_of(club, 0) == "P0"


def test_another_device_gives_the_same_answers(club, path, strict_device):
    club.rebuild("crc")
    on_device = answers(Gallery(path, device=strict_device))
    assert on_device == pytest.approx(answers(club), abs=0.01)


def test_an_empty_path_is_not_the_working_folder(path):
    with pytest.raises(InputError, match="No such file"):
        Gallery(path).enrol_folder("")
