"""Audits, explanations and groups of unknown faces."""

import numpy as np
import pytest

from fewface import Gallery
from fewface.errors import InputError, NotEnrolledError
from fewface.images import Face
from fewface.matching import doubts, matcher
from tests.gallery.helpers import PEOPLE, PHOTOS, STRANGERS, face, face_of


def test_a_sound_gallery_has_no_findings(club):
    audit = club.audit()
    assert (audit.findings, audit.accuracy) == ((), 1)
    assert audit.tradeoff.people_tested == PEOPLE * PHOTOS


def test_each_kind_of_fault_is_found_and_its_fix_settles_it(club):
    club.enrol("Twin", [face(0, 4), face(0, 5)])
    (wrong,) = club.enrol("P1", face(2, 4))
    (copy,) = club.enrol("P3", face_of(face(3, 0).picture))
    (small,) = club.enrol("P4", Face(face(4, 4).jpeg, (0, 0, 20, 20)))
    (known,) = club.add_strangers(face(10, 4))
    club.enrol("P10", [face(10, photo) for photo in range(PHOTOS)])
    findings = club.audit().findings
    assert {(each.kind, each.names) for each in findings} == {
        ("same-person", ("Twin", "P0")),
        ("mislabelled", ("P1", "P2")),
        ("duplicate", ("P3",)),
        ("poor", ("P4",)),
        ("enrolled-stranger", ("P10",)),
    }
    blamed = {each.photo_ids[0] for each in findings if each.fix != "merge"}
    assert blamed == {each.photo_id for each in (wrong, copy, small, known)}
    for finding in findings:
        club.fix(finding)
    assert [person.photos for person in club.people()] == [5, 3, 3, 4, 3, 3, 3, 3, 3, 3, 3]
    assert club.audit().findings == ()


def test_a_misfiled_photo_is_not_answered_with_the_reverse_move(path):
    gallery = Gallery(path)
    for person in range(6):
        gallery.enrol(f"P{person}", [face(person, photo) for photo in range(2)])
    (wrong,) = gallery.enrol("P1", face(2, 4))
    found = [(each.fix, each.photo_ids[0], each.names) for each in gallery.audit().findings]
    assert found == [("move", wrong.photo_id, ("P1", "P2"))]


def test_a_strangers_photo_under_a_name_is_an_outlier(club):
    (wrong,) = club.enrol("P1", face(STRANGERS[0]))
    (finding,) = club.audit().findings
    assert (finding.kind, finding.photo_ids[0]) == ("outlier", wrong.photo_id)


@pytest.mark.parametrize(
    "change",
    [
        lambda club, _: club.remove("P2"),
        lambda club, _: club.remove("P1"),
        lambda club, _: club.rename("P2", "Ada"),
        lambda club, photo: club.move_photo(photo, "P3"),
    ],
)
def test_a_stale_fix_changes_nothing(club, path, change):
    (wrong,) = club.enrol("P1", face(2, 4))
    (finding,) = club.audit().findings
    change(club, wrong.photo_id)
    before = path.read_bytes()
    with pytest.raises(NotEnrolledError, match="Audit it again"):
        club.fix(finding)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["P1", "Twin"])
def test_a_dismissed_finding_stays_away_and_hides_no_other(club, path, name):
    club.enrol(name, face(2, 4))
    (finding,) = club.audit().findings
    club.dismiss(club.finding(finding.key))
    club.rename(name, "Ada")
    club.enrol("P2", face(2, 5))
    club.enrol("P4", face(5, 4))
    assert [each.names for each in Gallery(path).audit().findings] == [("P4", "P5")]


@pytest.mark.parametrize("key", ["", "poor", "magic:1", "poor:1:2:3", f"poor:{10**30}"])
def test_a_mistyped_key_is_refused(club, key):
    with pytest.raises(InputError, match="not the key"):
        club.finding(key)


def test_the_size_of_batches_changes_no_audit(club, monkeypatch):
    club.enrol("Twin", [face(0, 4), face(0, 5)])
    whole = club.audit()
    monkeypatch.setattr(matcher, "SCORES_AT_ONCE", 25)
    monkeypatch.setattr(doubts, "PEOPLE_AT_ONCE", 2)
    assert club.audit() == whole


def test_an_audit_claims_no_accuracy_without_evidence(path):
    gallery = Gallery(path)
    gallery.enrol("Ada", face(0, 0))
    audit = gallery.audit()
    assert (audit.accuracy, audit.tradeoff.missed, audit.tradeoff.measured) == (None, None, False)


@pytest.mark.parametrize("method", ["fewface", "crc"])
def test_an_explanation_credits_each_half_of_a_face_to_its_owner(club, method):
    if method != "fewface":
        club.rebuild(method)
    first, second = (np.array_split(face(person).picture, 2) for person in (0, 1))
    halves = np.concatenate([first[0], second[1]])
    (explanation,) = club.explain(face_of(halves))
    regions = {each.photo.name: each.regions for each in explanation.evidence}
    upper = {name: own[: len(own) // 2].sum() / own.sum() for name, own in regions.items()}
    assert upper["P0"] > upper["P1"] + 0.15
    assert explanation.overlay(1).size == explanation.match.face.portrait.shape[1::-1]


def test_unknown_faces_that_recur_are_grouped(club):
    counts = {0: 3, 15: 4, 12: 3} | dict.fromkeys(STRANGERS[2:], 1)
    photos = {f"{p}/{n}": face(p, n) for p, count in counts.items() for n in range(count)}
    groups = club.group_unknown(club.identify_all(photos | {"copy": face(16, 0)}))
    assert [[seen.file for seen in group.sightings] for group in groups] == [
        ["15/0", "15/1", "15/2", "15/3"],
        ["12/0", "12/1", "12/2"],
    ]
