"""One face against another, or against one enrolled person."""

import numpy as np
import pytest

from fewface import verify
from fewface.errors import InputError, NotEnrolledError, PhotoError
from fewface.images import Face
from tests.gallery.helpers import STRANGERS, crop, face, group_photo


@pytest.mark.parametrize("pretrained", [False, True])
def test_true_pairs_pass_and_false_ones_do_not(request, pretrained):
    weights = pretrained and request.getfixturevalue("weights")
    same, other = (
        [verify(face(n, 0), face(n + step), weights=weights).same for n in range(8)]
        for step in (0, 1)
    )
    assert (sum(same) >= 7, sum(other)) == (True, 0)


def test_the_order_does_not_count_and_the_rate_sets_the_threshold():
    usual = verify(crop(0, 0), crop(0))
    strict = verify(crop(0), crop(0, 0), false_accept=1e-4)
    assert usual.score == strict.score > strict.threshold > usual.threshold


def test_several_faces_or_none_are_never_picked_from():
    pair = group_photo(1, 0)
    for photo, cause in (pair, "several-faces"), (np.zeros((99, 99)), "no-face"):
        with pytest.raises(PhotoError, match="second photo") as caught:
            verify(crop(0, 0), photo)
        assert caught.value.cause == cause
    assert [verify(crop(0, 0), pair, faces=(None, n)).same for n in (1, 2)] == [False, True]
    with pytest.raises(PhotoError, match="no face 3"):
        verify(crop(0, 0), pair, faces=(1, 3))


def test_two_blank_crops_are_not_one_person():
    with pytest.raises(PhotoError, match="No face can be made out"):
        verify(*np.full((2, 112, 92), 128, np.uint8), cropped=True)


def test_a_face_too_small_to_judge_gets_no_firm_no():
    assert verify(face(0), Face(face(1).jpeg, (0, 0, 20, 20))).fault == "small"
    assert verify(face(0), face(1)).fault is None


def test_one_photo_is_checked_against_one_enrolled_person(club):
    assert [club.verify("P3", face(n)).same for n in (3, 4, STRANGERS[0])] == [True, False, False]
    with pytest.raises(NotEnrolledError):
        club.verify("Nobody", face(3))


@pytest.mark.parametrize("faces", [2, (2,)])
def test_faces_are_picked_for_both_photos(faces):
    with pytest.raises(InputError, match="for each photo"):
        verify(face(0, 0), face(0), faces=faces)
