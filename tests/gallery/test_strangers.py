"""Thresholds, the evidence behind them, and pretrained weights."""

import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.photo_kinds import imitate
from fewface import Gallery
from fewface.errors import InputError, UnavailableError
from fewface.gallery import calibration
from fewface.gallery.fusion import fuse
from fewface.gallery.priors import Traits, looks, prior_tail
from fewface.gallery.thresholds import Tail, estimate_tail, fit_tail, without_doubles
from fewface.images import read_photo, ready_face
from fewface.methods.default.texture import describe
from tests.gallery.helpers import PEOPLE, PHOTOS, enrol_people, face, name_of


@pytest.mark.parametrize("size", [20, 200])
@pytest.mark.parametrize("law", ["exponential", "gumbel", "normal"])
def test_on_average_a_fitted_tail_lets_in_no_more_than_was_asked(law, size):
    draw = getattr(np.random.default_rng(0), law)
    thresholds = [fit_tail(draw(size=size)).threshold(0.01) for _ in range(1000)]
    fresh = np.sort(draw(size=100_000))
    accepted = 1 - np.searchsorted(fresh, thresholds).mean() / len(fresh)
    assert 0.002 < accepted < 0.013


@given(st.integers(0, 99), st.floats(0.01, 100), st.floats(-100, 100))
def test_a_threshold_follows_the_units_of_the_scores_and_ignores_their_order(seed, scale, shift):
    best = np.random.default_rng(seed).gumbel(size=40)
    moved = fit_tail(scale * best[::-1] + shift).threshold(0.01)
    assert moved == pytest.approx(scale * fit_tail(best).threshold(0.01) + shift)


def test_the_prior_decides_alone_at_first_and_fades_with_evidence():
    prior, best = Tail(10.0, 1.0), np.random.default_rng(0).exponential(size=2000)
    assert estimate_tail([], best[:0], prior, 1) == prior
    assert estimate_tail([], best, prior, 1) == pytest.approx(fit_tail(best), rel=0.05)


def test_a_gallery_far_larger_than_any_fitted_follows_its_own_held_out_people():
    prior, people = Tail(10.0, 1.0), np.random.default_rng(0).exponential(size=(100, 2))
    tail = estimate_tail(list(people), np.empty(0), prior, 100_000)
    assert tail == pytest.approx(fit_tail(people.ravel()), rel=0.05)


@given(st.integers(0, 99), st.floats(-10, 10))
def test_held_out_people_can_raise_the_prior_but_not_lower_it(seed, shift):
    prior, people = Tail(0.0, 1.0), np.random.default_rng(seed).normal(shift, 1, (100, 2))
    threshold = estimate_tail(list(people), np.empty(0), prior, 100).threshold(0.01)
    assert threshold >= prior.threshold(0.01)
    # 3%, and the photos of the four who may be doubles.
    assert np.sum(people > threshold + 1e-9) <= 6 + 8


@pytest.mark.parametrize("method", ["fewface", "embedding"])
@pytest.mark.parametrize("people", [1, 2, 5, 20, 100])
@pytest.mark.parametrize("trait", ["sameness", "oddness", "harshness", "vagueness"])
def test_looks_beyond_any_that_were_fitted_never_loosen_the_prior(method, people, trait):
    def threshold(value):
        return prior_tail(method, Traits(people, 3, **{trait: value})).threshold(0.01)

    assert threshold(20) >= threshold(10)
    assert threshold(-20) >= threshold(-10)


def test_photos_odder_than_any_that_were_fitted_make_the_prior_stricter_still():
    odd, odder = (prior_tail("embedding", Traits(1, 3, oddness=each)) for each in (3, 4))
    assert odder.threshold(0.01) > odd.threshold(0.01)


def poor(kind, photos):
    rng = np.random.default_rng(0)
    return [ready_face(imitate(kind, read_photo(photo), rng)) for photo in photos]


@pytest.mark.parametrize("kind", ["blurred", "dark", "faded"])
def test_poor_photos_look_odder_and_more_alike(orl, kind):
    def seen(faces):
        crops = np.array([face.crop for face in faces])
        return np.array(looks(crops, describe(crops))[:2])

    assert np.all(seen(poor(kind, orl[:8, 0])) > seen(map(ready_face, orl[:8, 0])))


@pytest.mark.parametrize(("kind", "pretrained"), [("dark", False), ("blurred", True)])
def test_one_person_in_poor_photos_keeps_out_strangers_in_the_same(
    orl, tmp_path, request, kind, pretrained
):
    folder = pretrained and request.getfixturevalue("weights").folder
    strangers, named = poor(kind, orl[10:22, 0]), []
    for person in range(4):
        gallery = Gallery(tmp_path / f"{person}.db", weights=folder)
        gallery.enrol("Own", poor(kind, orl[person, :2]))
        named += [photo.matches[0].name for photo in gallery.identify_all(strangers)]
    assert named.count("Own") <= 0.05 * len(named)


def test_the_threshold_ignores_the_order_in_which_photos_came(tmp_path):
    photos = [(f"P{person}", face(person, photo)) for person in range(3) for photo in range(8)]
    thresholds = []
    for step in (1, -1):
        gallery = Gallery(tmp_path / f"{step}.db", weights=False)
        for name, photo in photos[::step]:
            gallery.enrol(name, photo)
        thresholds.append(gallery.threshold().threshold)
    assert thresholds[0] == pytest.approx(thresholds[1], rel=1e-4)


@pytest.mark.parametrize("method", ["fewface", "embedding"])
@pytest.mark.parametrize("people", [2, 3, 12, 30, 10_000])
def test_the_prior_is_stricter_where_people_are_more_alike(method, people):
    apart, alike = (prior_tail(method, Traits(people, 3, each)) for each in (-9, 9))
    assert apart.threshold(0.01) < alike.threshold(0.01)


def test_a_few_doubles_are_excused_but_not_a_gallery_of_look_alikes():
    prior, usual, double = Tail(1.0, 0.2), np.array([0.5, 1.0]), np.array([0.5, 9.0])
    assert np.concatenate(without_doubles([usual] * 9 + [double] * 2, prior)).max() == 1
    assert np.concatenate(without_doubles([double] * 9, prior)).max() == 9


def test_one_person_under_two_names_hardly_moves_the_threshold(orl, path):
    gallery = Gallery(path)
    for person in range(12):
        gallery.enrol(str(person), orl[person, :3], cropped=True)
    stricter = gallery.threshold(0.003).threshold
    gallery.enrol("Again", orl[0, 3:6], cropped=True)
    assert gallery.threshold(0.01).threshold < stricter


def test_an_enrolled_photo_is_named_however_strict_the_rate(club):
    club.enrol("P0", face(1, 5))
    (match,) = club.identify(face(1, 5), false_accept=1e-6)
    assert match.name == "P0"
    assert match.score > max(match.threshold, match.candidates[1].score)


def test_a_method_with_bounded_scores_still_names_people(orl, path):
    gallery = Gallery(path)
    for person in range(15):
        gallery.enrol(str(person), orl[person, :3], cropped=True)
    gallery.rebuild("uootf")
    names = [p.matches[0].name for p in gallery.identify_all(orl[:, 3], cropped=True)]
    assert sum(name == str(person) for person, name in enumerate(names)) >= 6
    assert sum(name is not None for name in names[15:]) <= 1


def test_either_recogniser_alone_can_carry_a_match():
    tails = [Tail(0.1, 0.02), Tail(-0.6, 0.03)]
    local, embedded = np.array([[0.5, 0.05, 0.05]]), np.array([[-0.7, -0.2, -0.7]])
    assert list(fuse([local, embedded], tails)[0] > Tail(0, 1).threshold(0.01)) == [1, 1, 0]


def test_the_rate_sets_the_threshold_and_can_be_stored(club, path):
    loose, strict = (club.identify(face(0, 9), false_accept=r)[0].threshold for r in (0.1, 0.001))
    assert loose < club.threshold().threshold < strict
    club.set_false_accept(0.1)
    assert Gallery(path).identify(face(0, 9))[0].threshold == loose


@pytest.mark.parametrize("rate", [0, -0.01, 1, 5, float("nan")])
def test_an_impossible_rate_is_refused(club, rate):
    with pytest.raises(InputError, match=r"0\.01 for 1%"):
        club.identify(face(0, 9), false_accept=rate)


def test_a_rate_counts_as_measured_only_with_enough_strangers(club):
    before = club.threshold(0.025)
    assert (before.strangers_tested, before.measured) == (PEOPLE * PHOTOS, False)
    club.add_strangers([face(person, 0) for person in range(100, 110)])
    after = club.threshold(0.025)
    assert (after.strangers_tested, after.measured) == (40, True)
    assert after.threshold != before.threshold
    assert (club.count_people(), name_of(club, 100)) == (PEOPLE, None)
    club.remove_strangers()
    assert club.threshold(0.025).threshold == pytest.approx(before.threshold, rel=1e-3)


def test_calibration_scores_a_bounded_number_of_photos(club, monkeypatch):
    monkeypatch.setattr(calibration, "MOST_HELD_OUT", 7)
    monkeypatch.setattr(calibration, "FOLDS", 2)
    enrol_people(club, [20])
    assert club.threshold().strangers_tested == 3 * PHOTOS


def test_many_photos_of_one_person_are_not_counted_as_many_strangers(path):
    gallery = Gallery(path)
    enrol_people(gallery, [0], photos=15)
    enrol_people(gallery, [1], photos=1)
    assert gallery.threshold().strangers_tested == calibration.MOST_A_PERSON + 1


@pytest.mark.parametrize("people", [1, 20])
def test_real_strangers_are_unknown_and_real_people_are_found(orl, path, people):
    gallery = Gallery(path)
    for person in range(people):
        gallery.enrol(str(person), orl[person, :3], cropped=True)

    def names(crops):
        photos = gallery.identify_all(crops.reshape(-1, 112, 92), cropped=True, false_accept=0.05)
        return np.array([photo.matches[0].name for photo in photos])

    assert np.mean([name is not None for name in names(orl[20:, :3])]) <= 0.15
    if people > 1:
        assert np.mean(names(orl[:people, 3]) == np.arange(people).astype(str)) >= 0.5
        missed = [each.missed for each in gallery.tradeoffs([0.2, 0.01, 1e-6])]
        assert missed == sorted(missed)
        assert missed[0] < missed[-1]


def test_a_newcomer_with_one_photo_is_known_by_it_among_people_with_three(orl, path):
    gallery = Gallery(path)
    for person in range(6):
        gallery.enrol(str(person), orl[person, :3], cropped=True)
    gallery.enrol("New", orl[20, 0], cropped=True)
    assert gallery.identify(orl[20, 0], cropped=True)[0].name == "New"


def test_a_gallery_keeps_to_its_weights_until_rebuilt(orl, path, tmp_path, weights):
    home = shutil.copytree(weights.folder, tmp_path / "weights", copy_function=os.symlink)
    with Gallery(path, weights=home) as gallery:
        for person in range(3):
            gallery.enrol(str(person), orl[person, :2], cropped=True)

    def best(**options):
        return Gallery(path, **options).identify(orl[1, 1], cropped=True)[0].name

    assert (Gallery(path).info().weights, best()) == (str(home), "1")
    assert Gallery(path).identify(orl[30, 0], cropped=True)[0].name is None
    with pytest.raises(InputError, match="rebuild GALLERY --no-weights"):
        Gallery(path, weights=False).enrol("3", orl[3, 0], cropped=True)

    moved = home.rename(tmp_path / "moved")
    with pytest.raises(UnavailableError, match="--weights DIR or --no-weights"):
        best()
    assert best(weights=moved) == "1"
    Gallery(path).remove("2")

    Gallery(path).rebuild(weights=False)
    assert Gallery(path).info().weights is None
    with pytest.raises(InputError, match="made without weights"):
        best(weights=moved)
    Gallery(path).rebuild(weights=moved)
    assert (Gallery(path).info().weights, best()) == (str(moved), "1")


def test_a_new_gallery_takes_the_installed_weights(path, tmp_path, weights, monkeypatch):
    monkeypatch.setenv("FEWFACE_WEIGHTS", str(weights.folder))
    for gallery, used in [(Gallery(path), True), (Gallery(tmp_path / "no", weights=False), False)]:
        gallery.create()
        assert (gallery.info().weights is not None) == used
