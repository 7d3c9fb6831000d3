"""Audits, explanations and groups of unknown faces."""

import io
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fewface import Gallery
from fewface.gallery import holdout
from fewface.gallery.holdout import person_folds, photo_folds
from fewface.images import Face
from tests.gallery.helpers import PEOPLE, PHOTOS, face


def face_of(picture):
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "JPEG", quality=95)
    return Face(buffer.getvalue(), (0, 0, 112, 112))


def test_a_sound_gallery_has_no_findings(club):
    audit = club.audit()
    assert (audit.findings, audit.accuracy) == ((), 1)
    assert audit.tradeoff.people_tested == PEOPLE * PHOTOS


def test_each_kind_of_fault_is_found_and_its_fix_settles_it(club):
    club.enrol("Twin", [face(0, 4), face(0, 5)])
    (wrong,) = club.enrol("P1", face(2, 4))
    (copy,) = club.enrol("P3", face_of(face(3, 0).picture))
    (small,) = club.enrol("P4", Face(face(4, 4).jpeg, (0, 0, 20, 20)))
    (known,) = club.add_strangers(face(5, 4))
    findings = club.audit().findings
    assert {(each.kind, each.names) for each in findings} == {
        ("same-person", ("Twin", "P0")),
        ("mislabelled", ("P1", "P2")),
        ("duplicate", ("P3",)),
        ("poor", ("P4",)),
        ("enrolled-stranger", ("P5",)),
    }
    blamed = {each.photo_ids[0] for each in findings if each.fix != "merge"}
    assert blamed == {each.photo_id for each in (wrong, copy, small, known)}
    for finding in findings:
        club.fix(finding)
    assert [person.photos for person in club.people()] == [5, 3, 4, 3, 3, 3, 3, 3, 3, 3]
    assert club.audit().findings == ()


def test_a_large_gallery_finds_two_names_for_one_person_without_refitting(club, monkeypatch):
    monkeypatch.setattr(holdout, "person_folds", None)
    for person in range(PEOPLE, holdout.MOST_FOR_REFITTING):
        club.enrol(f"P{person}", face(person, 0))
    club.enrol("Twin", [face(0, 4), face(0, 5)])
    assert [each.names for each in club.audit().findings] == [("Twin", "P0")]


def test_the_size_of_batches_changes_no_audit(club, monkeypatch):
    club.enrol("Twin", [face(0, 4), face(0, 5)])
    whole = club.audit()
    monkeypatch.setattr(holdout, "BATCH", 2)
    assert club.audit() == whole


def test_an_audit_claims_no_accuracy_without_evidence(path):
    gallery = Gallery(path)
    gallery.enrol("Ada", face(0, 0))
    audit = gallery.audit()
    assert (audit.accuracy, audit.tradeoff.missed, audit.tradeoff.measured) == (None, None, False)


@given(st.lists(st.integers(1, 7), min_size=2, max_size=60))
def test_folds_part_every_pair_of_people_and_never_take_all_of_ones_photos(counts):
    people = np.split(np.arange(sum(counts)), np.cumsum(counts)[:-1])
    folds = [set(fold) for fold in person_folds(people)]
    for first, second in combinations(people, 2):
        assert any(first[0] in fold and second[0] not in fold for fold in folds)
    held = [set(fold) for fold in photo_folds(people)]
    assert not any(set(rows) <= fold for rows in people for fold in held)
    assert sum(map(len, held)) == sum(count for count in counts if count > 1)


@pytest.mark.parametrize("method", ["fewface", "crc"])
def test_an_explanation_credits_each_half_of_a_face_to_its_owner(club, method):
    if method != "fewface":
        club.rebuild(method)
    first, second = (np.array_split(face(person, 9).picture, 2) for person in (0, 1))
    halves = np.concatenate([first[0], second[1]])
    (explanation,) = club.explain(face_of(halves))
    regions = {each.photo.name: each.regions for each in explanation.evidence}
    upper = {name: own[: len(own) // 2].sum() / own.sum() for name, own in regions.items()}
    assert upper["P0"] > upper["P1"] + 0.15
    assert explanation.overlay(1).size == explanation.match.face.portrait.shape[1::-1]


def test_unknown_faces_that_recur_are_grouped(club):
    counts = {0: 3, 50: 4, 51: 2} | dict.fromkeys(range(60, 68), 1)
    photos = {f"{p}/{n}": face(p, 5 + n) for p, count in counts.items() for n in range(count)}
    groups = club.group_unknown(club.identify_all(photos | {"copy": face(60, 5)}))
    assert [[seen.file for seen in group.sightings] for group in groups] == [
        ["50/0", "50/1", "50/2", "50/3"],
        ["51/0", "51/1"],
    ]
