"""What holds of matching for any descriptors. These are made up, and of the fused size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.crowds import descriptors
from fewface.matching.clustering import cluster
from fewface.matching.descriptors import Vectors, best_pairs, compare, compare_rows
from fewface.matching.fusion import Fusion
from fewface.matching.impostors import impostor_table
from fewface.matching.learning import Claims, Enrolled, Learner
from fewface.matching.matcher import Matcher
from fewface.matching.templates import Sums
from fewface.recognition.recogniser import fusion_of, model_id

FUSION = fusion_of(model_id(pretrained=True))
seeds = st.integers(0, 2**16)
owners = st.lists(st.integers(1, 5), min_size=1, max_size=12).map(
    lambda counts: np.repeat(np.arange(len(counts)), counts)
)


def learn(learner, faces, enrolled, owner, rejected=None):
    keys = [enrolled[owner == person].tobytes() for person in range(owner.max() + 1)]
    gallery = Enrolled(enrolled, owner, enrolled[:0], keys, rejected or {})
    return learner.learn(gallery, np.ones(len(faces), bool)).claims


@given(owners, seeds)
def test_the_order_of_enrolment_changes_no_score(owner, seed):
    enrolled, probes = descriptors(FUSION, owner, seed), descriptors(FUSION, np.arange(8), seed + 1)
    order = np.random.default_rng(seed).permutation(len(owner))
    scores = [Matcher(FUSION, enrolled[own], owner[own]).scores(probes) for own in (order, ...)]
    np.testing.assert_allclose(*scores, atol=1e-3)
    assert scores[0][0].argmax() == 0


@given(owners, seeds)
def test_a_probe_scores_the_same_in_any_batch(owner, seed):
    matcher = Matcher(FUSION, descriptors(FUSION, owner, seed), owner)
    probes = descriptors(FUSION, np.arange(5), seed + 1)
    alone = np.concatenate([matcher.scores(probe[None]) for probe in probes])
    np.testing.assert_allclose(matcher.scores(probes), alone, atol=1e-4)


@given(owners, seeds)
def test_a_held_out_face_scores_as_if_it_were_not_enrolled(owner, seed):
    owner = np.append(0, owner)
    enrolled = descriptors(FUSION, owner, seed)
    _, held_out = next(Matcher(FUSION, enrolled, owner).held_out(np.array([0])))
    without = Matcher(FUSION, enrolled[1:], owner[1:]).scores(enrolled[:1])
    # The cohort still holds it.
    np.testing.assert_allclose(held_out[:, 0], without[:, 0], rtol=0.1)


@given(seeds)
def test_a_pair_scores_the_same_either_way_round(seed):
    faces = Vectors.of(descriptors(FUSION, np.array([0, 0, 1]), seed))
    scores = compare(faces, faces)
    np.testing.assert_allclose(scores, scores.T, atol=1e-5)
    np.testing.assert_allclose(compare_rows(faces, faces), scores.diagonal(), rtol=1e-5)


@given(st.floats(1e-6, 0.25), st.integers(1, 10_000))
def test_a_lower_rate_or_more_people_raise_the_threshold(rate, people):
    assert FUSION.threshold(2 * rate, people) < FUSION.threshold(rate, people)
    assert FUSION.threshold(rate, people) < FUSION.threshold(rate, people + 1)


@pytest.mark.parametrize("sizes", [(512,), (128, 512, 64)])
def test_any_number_of_new_embedders_are_fused_on_one_scale(sizes):
    fusion, rng = Fusion([impostor_table("new", size) for size in sizes]), np.random.default_rng(0)
    faces = Vectors.of(
        fusion.describe([rng.normal(size=(300, n)) for n in sizes], np.empty((300, 0)))
    )
    impostors = compare(faces, faces)[np.triu_indices(300, 1)]
    assert abs(impostors.mean()) < 0.05
    assert 0.75 < impostors.std() < 1.05


@given(st.integers(1, 6), st.integers(1, 6), seeds)
def test_pairs_are_one_to_one_and_leave_no_match_unmade(rows, columns, seed):
    margins = np.random.default_rng(seed).normal(size=(rows, columns))
    pairs = best_pairs(margins)
    assert len(set(pairs.values())) == len(pairs)
    assert all(margins[pair] > 0 for pair in pairs.items())
    left = np.delete(np.delete(margins, list(pairs), 0), list(pairs.values()), 1)
    assert not (left > 0).any()


@given(owners, seeds)
def test_learning_after_a_change_equals_learning_anew(owner, seed):
    faces = descriptors(FUSION, np.arange(60) % 20, seed + 1)
    enrolled, kept = descriptors(FUSION, owner, seed), Learner(FUSION, faces)
    learn(kept, faces, enrolled, owner)
    enrolled, owner = np.concatenate([faces[:1], enrolled]), np.append(0, owner)
    updated, anew = (learn(own, faces, enrolled, owner) for own in (kept, Learner(FUSION, faces)))
    assert len(anew.face)
    for own, theirs in zip(updated, anew, strict=True):
        np.testing.assert_allclose(own, theirs, atol=1e-3)


def test_a_look_alike_s_faces_do_not_vouch_for_each_other():
    first, second = (Vectors.of(descriptors(FUSION, np.full(12, own), own)) for own in (0, 1))
    faces = second._replace(values=0.6 * first.values + 0.8 * second.values).descriptors()
    enrolled, owner = descriptors(FUSION, np.zeros(2, int), 6), np.zeros(2, int)
    direct = Matcher(FUSION, enrolled, owner).scores(faces)
    scores = learn(Learner(FUSION, faces), faces, enrolled, owner).score
    assert direct.mean() < scores.mean()
    assert scores.max() < 1.02 * direct.max()
    assert len(set(scores)) == len(faces)


def test_a_rejection_frees_the_look_alike_s_other_faces():
    # The second person is half the first.
    first, second = (Vectors.of(descriptors(FUSION, np.full(12, own), own)) for own in (0, 1))
    look_alike = second._replace(values=0.6 * first.values + 0.8 * second.values).descriptors()
    faces = np.concatenate([descriptors(FUSION, np.zeros(6, int), 5), look_alike])
    enrolled, owner = descriptors(FUSION, np.zeros(2, int), 6), np.zeros(2, int)

    def claimed(rejected):
        claims = learn(Learner(FUSION, faces), faces, enrolled, owner, rejected)
        return set(claims.face[claims.score > FUSION.threshold(0.01, 1)].tolist())

    assert len(claimed(None)) > 12
    assert claimed({0: np.array([6])}) == set(range(6))


@given(seeds)
def test_faces_of_one_photo_never_share_a_group(seed):
    people, photos = np.arange(24) % 4, np.random.default_rng(seed).integers(12, size=24)
    rows = np.arange(24)
    labels = cluster(FUSION, descriptors(FUSION, people, seed), photos, rows, rows >= 0)
    assert len(set(zip(labels, photos, strict=True))) == 24
    assert len(set(labels)) < 16


def test_a_group_keeps_its_label_as_faces_join_it():
    people, rows = np.array([0, 0, 0, 1, 1, 0, 1]), np.arange(7)
    labels = np.array([50, 50, 50, 60, 60, 5, 6])
    joined = cluster(FUSION, descriptors(FUSION, people), rows, labels, rows > 4)
    assert joined.tolist() == [50, 50, 50, 60, 60, 50, 60]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3))))
def test_a_face_s_best_claim_is_the_first_of_its_highest(claimed):
    face, score = np.array(claimed, int).reshape(-1, 2).T
    best = Claims(face, np.arange(len(face)), score.astype(np.float32)).best()
    firsts = [np.where(face == own, score, -1).argmax() for own in set(face)]
    assert best.person.tolist() == sorted(firsts)


def test_a_template_is_of_all_its_person_s_faces_however_many():
    owner = np.random.default_rng(0).permutation(np.repeat(np.arange(4), [1, 600, 3, 3]))
    enrolled = descriptors(FUSION, owner)
    each, matcher = Sums.each(Vectors.of(enrolled)), Matcher(FUSION, enrolled, owner)
    sums = Sums(*(np.array([part[owner == own].sum(axis=0) for own in range(4)]) for part in each))
    found, wanted = (*matcher.sums, *matcher.templates), (*sums, *sums.templates(FUSION.spread))
    for own, theirs in zip(found, wanted, strict=True):
        np.testing.assert_allclose(own, theirs, atol=1e-4 * np.abs(theirs).max())
