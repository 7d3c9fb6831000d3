"""The false-accept rate, and the user's own strangers."""

import numpy as np
import pytest

from fewface import Gallery
from fewface.errors import InputError
from tests.gallery.helpers import PEOPLE, STRANGERS, enrol_people, face, group_photo, name_of

PASSERS_BY = [(person, photo) for person in STRANGERS for photo in range(5)]


def test_the_threshold_and_scores_ignore_the_order_in_which_photos_came(tmp_path):
    photos = [(f"P{person}", face(person, photo)) for person in range(3) for photo in range(6)]
    found = []
    for step in (1, -1):
        gallery = Gallery(tmp_path / f"{step}.db")
        for name, photo in photos[::step]:
            gallery.enrol(name, photo)
        (match,) = gallery.identify(face(0))
        found.append((match.threshold, match.score))
    assert found[0] == pytest.approx(found[1], rel=1e-4)


def test_an_enrolled_photo_is_named_with_its_true_score(club):
    club.enrol("P0", face(1, 5))
    (match,) = club.identify(face(1, 5), false_accept=1e-6)
    assert (match.name, match.enrolled) == ("P0", True)
    assert match.score < match.candidates[1].score
    assert not club.identify(face(0))[0].enrolled


def test_a_method_with_bounded_scores_still_names_people(club):
    club.rebuild("uootf")
    assert sum(name_of(club, person) == f"P{person}" for person in range(PEOPLE)) >= 4
    assert sum(name_of(club, person) is not None for person in STRANGERS) <= 1


def test_the_rate_sets_the_threshold_and_can_be_stored(club, path):
    loose, strict = (club.identify(face(0), false_accept=r)[0].threshold for r in (0.1, 0.001))
    assert loose < club.threshold().threshold < strict
    club.set_false_accept(0.1)
    assert Gallery(path).identify(face(0))[0].threshold == loose


@pytest.mark.parametrize("rate", [0, -0.01, 1, 5, float("nan")])
def test_an_impossible_rate_is_refused(club, rate):
    for call in (lambda: club.identify(face(0), false_accept=rate), lambda: club.threshold(rate)):
        with pytest.raises(InputError, match=r"0\.01 for 1%"):
            call()


def test_a_rate_counts_as_measured_only_with_enough_strangers(club):
    before = club.threshold(0.05)
    assert (before.strangers_tested, before.measured) == (0, False)
    club.add_strangers([face(*shown) for shown in PASSERS_BY])
    after = club.threshold(0.05)
    assert after.strangers_tested >= len(PASSERS_BY) - 1
    assert (after.measured, club.threshold(0.001).measured) == (True, False)
    assert (club.count_people(), name_of(club, STRANGERS[0])) == (PEOPLE, None)
    club.remove_strangers()
    assert club.threshold(0.05) == before


def test_enrolled_people_are_not_taken_as_strangers(club):
    (refused,) = club.add_strangers(face(3))
    assert (refused.status, "P3" in refused.reason) == ("skipped", True)
    club.add_strangers(group_photo(1, STRANGERS[0], 2))
    assert club.info().strangers == 1


def test_a_stranger_who_was_enrolled_later_goes_with_the_person(club):
    club.add_strangers([face(10, 4), face(11, 4)])
    enrol_people(club, [10])
    club.remove("P10")
    assert club.info().strangers == 1


def test_the_strangers_go_with_the_last_person(path):
    enrol_people(gallery := Gallery(path), [0])
    gallery.add_strangers(face(1))
    gallery.remove("P0")
    assert gallery.info().strangers == 0
    assert face(1).jpeg[700:900] not in path.read_bytes()


@pytest.mark.parametrize("people", [1, 12])
def test_real_strangers_are_unknown_and_real_people_are_found(path, people):
    enrol_people(gallery := Gallery(path), range(people))
    photos = gallery.identify_all([face(*shown) for shown in PASSERS_BY])
    assert np.mean([photo.matches[0].name is not None for photo in photos]) <= 0.05
    assert [name_of(gallery, own) for own in range(people)] == [f"P{own}" for own in range(people)]


def test_a_stricter_rate_misses_more(club):
    club.enrol("P0", face(STRANGERS[0]))
    missed = [each.missed for each in club.tradeoffs([0.5, 0.01, 1e-6])]
    assert missed == sorted(missed)
    assert 0 < missed[-1] < 0.5
