"""Confirming, rejecting and ignoring faces and groups, and taking that back."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fewface import Gallery
from fewface.errors import GalleryError, InputError, NotEnrolledError
from fewface.gallery import Identified
from fewface.matching.matcher import Matcher
from fewface.storage.store import Store
from tests.gallery.helpers import (
    by_place,
    crop,
    encoded,
    face,
    name_of,
    save,
    scene,
    states,
    write_group,
)


def test_a_second_claim_in_one_photo_is_only_suggested(club, tmp_path):
    mirror = scene((crop(3, 4), 1.3), (crop(3, 5)[:, ::-1], 1.3), slot=200)
    club.scan(save(tmp_path / "mirror.jpg", encoded(mirror)))
    assert sorted(states(club).values()) == [("named", "P3"), ("suggested", None)]
    (doubted,) = club.scanned_faces(state="suggested", person="P3")
    assert doubted.candidates[0].name == "P3"
    club.confirm(doubted.id)
    assert club.scanned_face(doubted.id).name == "P3"


def test_one_confirmation_names_the_rest_and_teaches_identify(scanned):
    scanned.confirm(by_place(scanned)["a:2"].id, "Dee", person_id="7")
    faces = by_place(scanned, person="7")
    assert {place: (own.state, own.person_id) for place, own in faces.items()} == {
        "a:2": ("confirmed", "7"),
        "b:2": ("named", "7"),
        "d:0": ("named", "7"),
    }
    assert name_of(scanned, 15) == "Dee"


def test_a_rejected_name_is_never_offered_again_but_another_may_be(scanned, party, path):
    chosen = by_place(scanned)["a:0"].id
    scanned.reject(chosen)
    scanned.rebuild()
    scanned.scan(party)
    rejected = Gallery(path).scanned_face(chosen)
    assert (rejected.name, "P0" in [own.name for own in rejected.candidates]) == (None, False)
    scanned.move_photo(scanned.person("P0").photo_ids[0], "Twin")
    assert scanned.scanned_face(chosen).name == "Twin"


def test_a_group_has_a_lasting_id_and_is_named_at_once(scanned, party):
    (group,) = scanned.groups()
    assert (set(by_place(scanned, group=group.id)), group.likely) == ({"a:2", "b:2", "d:0"}, None)
    write_group(party / "0.jpg", 15, photo=1)
    scanned.scan(party)
    assert [(own.id, own.size) for own in scanned.groups()] == [(group.id, 4)]
    assert scanned.confirm(group.id, "Dee") == 4
    assert (scanned.groups(), scanned.person("Dee").photos) == ([], 4)
    scanned.undo()
    assert ([own.id for own in scanned.groups()], scanned.count_people("Dee")) == ([group.id], 0)


def test_a_group_of_near_misses_has_its_likely_person(club):
    unsure = (replace(club.identify(face(3, photo))[0], name=None) for photo in (3, 4, 5))
    (group,) = club.group_unknown(Identified(str(n), (own,)) for n, own in enumerate(unsure))
    assert group.likely.name == "P3"


@pytest.mark.parametrize("by_sheet", [False, True])
def test_naming_a_group_overrules_no_rejection(scanned, by_sheet):
    (group,), chosen = scanned.groups(), by_place(scanned)["d:0"].id
    scanned.reject(chosen, "P9")
    if by_sheet:
        assert scanned.name_groups([group], {group.id: "P9"}) == {group.id: 2}
    else:
        assert scanned.confirm(group.id, "P9") == 2
    assert scanned.scanned_face(chosen).name is None
    scanned.confirm(chosen, "P9")
    assert scanned.scanned_face(chosen).state == "confirmed"


def test_an_ignored_face_is_in_no_group_or_report(scanned):
    scanned.ignore([scanned.groups()[0].id, by_place(scanned)["b:1"].id])
    report = scanned.attendance()
    assert (scanned.groups(), scanned.find("P2").files, report.unknown) == ([], [], 1)


ACTS = ["confirm P0", "confirm P1", "confirm New", "reject P0", "ignore", "undo"]
STEPS = st.tuples(st.sampled_from(ACTS).map(str.split), st.integers(1, 9))


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=2, max_size=6))
def test_undo_retraces_any_steps(scanned, steps):
    def everything():
        return states(scanned), [(own.name, own.photos) for own in scanned.people()]

    before = []
    for (step, *name), chosen in steps:
        before.append(everything())
        getattr(scanned, step)(chosen, *name)
    for expected in reversed(before):
        scanned.undo()
        assert everything() == expected
    with pytest.raises(InputError, match="no decision"):
        scanned.undo()


def test_undo_brings_back_an_enrolled_photo_as_it_was(path, party):
    gallery = Gallery(path)
    gallery.enrol("Dee", party / "later/d.jpg", person_id="7", metadata={"team": "red"})
    gallery.scan(party)
    gallery.reject(by_place(gallery)["d:0"].id)
    assert gallery.people() == []
    gallery.undo()
    gallery.forget(party)
    assert (gallery.person("7").photos, gallery.person("7").metadata) == (1, {"team": "red"})


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda gallery: gallery.confirm([1, 99], "Ada"), NotEnrolledError),
        (lambda gallery: gallery.confirm("g99", "Ada"), NotEnrolledError),
        (lambda gallery: gallery.ignore([1, 10**30]), NotEnrolledError),
        (lambda gallery: gallery.ignore([1, "-1"]), NotEnrolledError),
        (lambda gallery: gallery.ignore("²"), NotEnrolledError),
        (lambda gallery: gallery.reject(1, "Nobody"), NotEnrolledError),
        (lambda gallery: gallery.confirm([1, 3]), InputError),
        (lambda gallery: gallery.confirm(1, " "), InputError),
        (lambda gallery: gallery.confirm([], "Ada"), InputError),
        (lambda gallery: gallery.scanned_faces(state="shy"), InputError),
        (lambda gallery: gallery.scanned_faces("elsewhere"), InputError),
        (lambda gallery: gallery.forget(""), InputError),
        (lambda gallery: gallery.forget([]), InputError),
    ],
)
def test_a_slip_changes_nothing(scanned, path, call, kind):
    before = path.read_bytes()
    with pytest.raises(kind):
        call(scanned)
    assert path.read_bytes() == before


def test_a_missed_face_can_be_added_and_outlasts_a_rescan(club, tmp_path):
    photo = write_group(tmp_path / "far.jpg", 3, 4)
    assert club.scan(photo, min_face=230).faces == 0
    added = club.add_face(photo, (45, 75, 95, 105))
    assert (added.state, added.name) == ("named", "P3")
    assert club.add_face(photo, (46, 74, 95, 105), "P3").id == added.id
    club.scan(photo, min_face=40)
    assert states(club) == {"far:0": ("confirmed", "P3"), "far:1": ("named", "P4")}


@pytest.mark.parametrize("box", [(1, 2, 3), (900, 0, 50, 50), (0, 0, -50, 50), (0, 0, 1e999, 9)])
def test_an_impossible_box_is_refused(scanned, party, box):
    with pytest.raises(InputError, match="600 x 240"):
        scanned.add_face(party / "a.jpg", box)


def test_a_full_disk_loses_no_decision(scanned, party, monkeypatch):
    def cap_size(self, options, open_=Store._open):
        connection = open_(self, options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    scanned.confirm(1)
    before = by_place(scanned)
    write_group(party / "e.jpg", 3, 4, 5, 6, 7)
    with monkeypatch.context() as patch:
        patch.setattr(Store, "_open", cap_size)
        with pytest.raises(GalleryError, match="disk is full"):
            scanned.scan(party)
    assert by_place(scanned) == before
    assert scanned.scan(party).faces == 5


def test_enrolling_a_face_outweighs_an_earlier_rejection(scanned, party):
    scanned.reject(by_place(scanned)["d:0"].id, "P9")
    scanned.enrol("Dee", party / "later/d.jpg")
    scanned.rename("P9", "Dee", merge=True)
    assert [own.candidates[0].name for own in scanned.scanned_faces(party / "later")] == ["Dee"]


def test_suggestions_start_with_the_answers_that_settle_most(scanned, monkeypatch):
    usual = scanned.threshold().threshold
    monkeypatch.setattr(Matcher, "threshold", lambda _, rate: 99 if rate <= 0.01 else usual)
    names = [own.candidates[0].name for own in scanned.scanned_faces(state="suggested")]
    assert (sorted(names[:2]), names[2], sorted(names[3:])) == (["P0", "P1"], "P2", ["P0", "P1"])


def test_an_id_without_a_name_confirms_nobody(scanned):
    with pytest.raises(InputError, match="needs a name"):
        scanned.confirm(by_place(scanned)["a:0"].id, person_id="7")
    assert not scanned.scanned_faces(state="confirmed")


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda club: club.confirm(club.scanned_faces()[0]), "id, not a ScannedFace"),
        (lambda club: club.ignore(club.groups()), "id, not a Group"),
        (lambda club: club.scanned_faces(offset=-1), "negative"),
        (lambda club: club.scanned_files(limit=-1), "negative"),
        (lambda club: club.groups(limit=-1), "negative"),
        (lambda club: club.people(offset=-1), "negative"),
        (lambda club: club.forget([]), "No file or folder was given"),
    ],
)
def test_a_programs_slip_is_named(scanned, slip, message):
    with pytest.raises(InputError, match=message):
        slip(scanned)
