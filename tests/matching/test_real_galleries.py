"""Galleries as people build them, on real photos that no table was fitted on."""

import numpy as np
import pytest

from benchmarks.face_sets import WITH, WITHOUT, Draw, FaceSet, describer, draw
from benchmarks.galleries import findings, with_second_names
from benchmarks.photo_kinds import imitate
from benchmarks.scans import after_scan, f_score
from benchmarks.trials import fusion_for, mean, trial
from fewface.images import read_photo
from fewface.matching.clustering import cluster
from fewface.matching.descriptors import Vectors, compare

PEOPLE, STRANGERS = 40, 100
# The least percentage named of a gallery of 8 people with 2 photos each.
NAMED = {WITHOUT: 50, WITH: 96}


@pytest.fixture(scope="module", params=[WITHOUT, WITH])
def system(request):
    if request.param == WITH:
        request.getfixturevalue("weights")
    return request.param


@pytest.fixture(scope="module")
def photos(shared_data):
    people = sorted((shared_data / "lfw-sample/known").iterdir())[:PEOPLE]
    strangers = sorted((shared_data / "lfw-sample/strangers").rglob("*.jpg"))[:STRANGERS]
    return [photo for person in people for photo in sorted(person.iterdir())] + strangers


def described(system, photos, kind=None):
    describe, rng = describer(system, cropped=False, mirrors=[False]), np.random.default_rng(0)
    pixels = (imitate(kind, read_photo(own), rng) if kind else read_photo(own) for own in photos)
    rows = {system: np.array([describe(own)[0] for own in pixels])}
    return FaceSet(np.array([photo.stem.rpartition("_")[0] for photo in photos]), rows, rows)


@pytest.fixture(scope="module")
def everyday(system, photos):
    return described(system, photos)


def draws(faces, people, photos, repeats=20):
    rng = np.random.default_rng(0)
    return [draw(faces, people, photos, rng) for _ in range(repeats)]


@pytest.mark.parametrize("people", [1, 8, 30])
def test_a_gallery_of_any_size_names_its_people_and_few_strangers(system, everyday, people):
    trials = [trial(system, own) for own in draws(everyday, people, 2, 40)]
    assert mean(trials, "accepted") <= 2
    assert mean(trials, "named") >= NAMED[system]
    assert mean(trials, "named") >= mean(trials, "in_hindsight") - 20


@pytest.mark.parametrize("kind", ["masked", "surveillance"])
def test_a_person_photographed_unlike_the_rest_attracts_no_strangers(
    system, photos, everyday, kind
):
    odd, rng, trials = (
        described(system, photos[:30] + photos[-30:], kind),
        np.random.default_rng(0),
        [],
    )
    others = everyday.take(~np.isin(everyday.people, odd.people))
    for rest in draws(others, 20, 2):
        drawn = draw(odd, 1, 2, rng)
        trials.append(trial(system, drawn._replace(enrolled=drawn.enrolled.join(rest.enrolled))))
    assert mean(trials, "accepted") <= 5
    assert mean(trials, "named") >= {WITHOUT: 10, WITH: 50}[system]


def test_more_photos_of_a_person_never_lose_them(system, everyday):
    def named(drawn, count):
        """Copies add nothing but their number."""
        first = drawn.enrolled.people[0]
        own, rest = (
            np.flatnonzero((drawn.enrolled.people == first) == is_own) for is_own in (1, 0)
        )
        enrolled = drawn.enrolled.take(np.append(np.resize(own, count), rest))
        return trial(
            system, Draw(enrolled, drawn.known.take(drawn.known.people == first), drawn.strangers)
        ).named

    galleries = draws(everyday, 9, 4, 40)
    one, four, hundred = (np.mean([named(own, n) for own in galleries]) for n in (1, 4, 100))
    assert four >= max(one, NAMED[system])
    assert hundred >= four - 3


def test_second_names_do_not_silence_the_others(system, everyday):
    clean = draws(everyday, 30, 4)
    twice = [with_second_names(own, 9) for own in clean]
    clean = [own._replace(known=other.known) for own, other in zip(clean, twice, strict=True)]
    before, after = (mean([trial(system, one) for one in own], "named") for own in (clean, twice))
    assert after >= max(before - 4, NAMED[system])


def test_the_audit_finds_a_misfiled_photo_and_seldom_invents_one(system, everyday):
    found, invented = [], []
    for drawn in draws(everyday, 30, 3, 150):
        merges, moves, _ = findings(system, drawn.enrolled)
        invented.append(len(merges) + len(moves))
        others = np.flatnonzero(drawn.known.people != drawn.enrolled.people[-1])
        photo = drawn.known.take([others[len(found) % len(others)]])
        misfiled = FaceSet(drawn.enrolled.people[-1:], photo.probes, photo.enrolled)
        _, moves, outliers = findings(system, drawn.enrolled.join(misfiled))
        found.append(len(drawn.enrolled.people) in outliers | {row for row, _ in moves})
    assert np.mean(found) >= {WITHOUT: 0.8, WITH: 0.95}[system]
    assert np.mean(invented) <= 0.3


def test_a_collection_teaches_what_one_portrait_does_not(system, everyday):
    galleries = draws(everyday, 25, 1)
    before, after = ([judge(system, own) for own in galleries] for judge in (trial, after_scan))
    assert mean(after, "named") > mean(before, "named")
    assert mean(after, "accepted") <= 2


def test_verification_holds_its_rate(system, everyday):
    faces = Vectors.of(everyday.probes[system])
    passed = compare(faces, faces) > fusion_for(system).threshold(0.01, 1)
    same = everyday.people[:, None] == everyday.people
    assert passed[~same].mean() <= 0.02
    assert 100 * passed[same & ~np.eye(len(same), dtype=bool)].mean() >= NAMED[system]


def test_groups_are_people(system, everyday):
    rows = np.arange(len(everyday.people))
    labels = cluster(fusion_for(system), everyday.probes[system], rows, rows, rows >= 0)
    assert f_score(everyday.people, labels) >= {WITHOUT: 0.4, WITH: 0.95}[system]
