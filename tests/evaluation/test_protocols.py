import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewface.errors import InputError
from fewface.evaluation import (
    Split,
    ar_occlusion,
    ar_unbalanced,
    first_shots,
    random_shots,
    unseen_people,
    with_strangers,
)
from fewface.evaluation.protocols import AR_CLEAN_FIRST, AR_CLEAN_SECOND

AR_NAMES, AR_NUMBERS = np.repeat(np.arange(100), 26), np.tile(np.arange(1, 27), 100)


def counts(rows):
    return np.bincount(AR_NAMES[rows], minlength=100)


@given(st.lists(st.integers(1, 8), max_size=8), st.integers(1, 4), st.integers(0, 99))
def test_random_shots_partition_the_people_who_have_enough(sizes, shots, seed):
    sizes = np.array([*sizes, 5])
    names = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    for split in random_shots(names, shots, 2, seed):
        enrolled = np.bincount(names[split.gallery], minlength=len(sizes))
        np.testing.assert_array_equal(enrolled, np.where(sizes > shots, shots, 0))
        assert sorted([*split.gallery, *split.probes]) == list(np.flatnonzero(sizes[names] > shots))


def test_splits_follow_the_seed_alone():
    def galleries(*arguments):
        return [tuple(split.gallery) for split in random_shots(AR_NAMES, 2, *arguments)]

    assert galleries(2, 0) == galleries(5, 0)[:2]
    assert len(set(galleries(5, 0) + galleries(5, 1))) == 10


def test_a_range_of_shots_from_eligible_photos():
    [split] = random_shots(AR_NAMES, (2, 5), 1, eligible=AR_NUMBERS <= 7)
    assert set(counts(split.gallery)) == {2, 3, 4, 5}
    assert set(AR_NUMBERS[split.gallery]) == set(AR_CLEAN_FIRST)


def test_first_shots():
    [split] = first_shots(list("ababacb"), 2)
    assert (list(split.gallery), list(split.probes)) == ([0, 1, 2, 3], [4, 6])


def test_unbalanced():
    [split] = ar_unbalanced(AR_NAMES, AR_NUMBERS, 40, 1)
    assert sorted(counts(split.gallery)) == [1] * 60 + [7] * 40
    assert set(AR_NUMBERS[split.gallery]) == set(AR_CLEAN_FIRST)
    assert list(AR_NUMBERS[split.probes]) == list(AR_CLEAN_SECOND) * 100


@pytest.mark.parametrize(
    ("disguises", "enrollable"),
    [
        (["sunglasses"], {8, 9, 10}),
        (["scarf"], {11, 12, 13}),
        (["sunglasses", "scarf"], set(range(8, 14))),
    ],
)
def test_occlusion(disguises, enrollable):
    [split] = ar_occlusion(AR_NAMES, AR_NUMBERS, disguises, 30, 1)
    n = len(disguises)
    assert sorted(counts(split.gallery)) == [7] * 70 + [7 + n] * 30
    assert set(AR_NUMBERS[split.gallery]) == set(AR_CLEAN_FIRST) | enrollable
    assert set(counts(split.gallery) + counts(split.probes)) == {14 + 6 * n}


def test_unseen_people_are_never_trained_on():
    for split in unseen_people(AR_NAMES, 1, 3):
        trained, enrolled = set(AR_NAMES[split.training]), set(AR_NAMES[split.gallery])
        assert (len(trained), len(split.gallery), trained & enrolled) == (50, 50, set())
        assert set(AR_NAMES[split.probes]) == enrolled


def test_strangers_are_neither_enrolled_nor_trained_on():
    [split] = with_strangers(AR_NAMES, random_shots(AR_NAMES, 2, 1))
    assert len(set(AR_NAMES[split.probes]) - set(AR_NAMES[[*split.gallery, *split.training]])) == 25


def test_impossible_splits_are_refused():
    with pytest.raises(InputError, match="cannot also be"):
        Split(np.array([0, 2]), np.array([1]), np.array([2]))
    with pytest.raises(InputError, match="nobody has more than 26"):
        random_shots(AR_NAMES, 26)
    with pytest.raises(InputError, match="at least one photo"):
        random_shots(AR_NAMES, 0)
