"""Gathering the faces of one person, whoever that is.

Each cluster joins the one that its template is most like, if strangers would seldom score as well
among so many. Templates improve as clusters grow, so this repeats until nothing joins.
"""

from collections.abc import Sequence

import numpy as np

from fewface.matching.cohort import MARK, TABLE_PAIRS, USUAL_SHARE, scale_for, shuffled
from fewface.matching.descriptors import N_EXTRAS, Vectors, compare, compare_rows
from fewface.matching.fusion import Fusion
from fewface.matching.neighbours import highest_products
from fewface.matching.templates import pooled
from fewface.runtime.batching import batches, groups, rows_by_key, slices
from fewface.runtime.threads import side_by_side

# The share of strangers that may join a cluster; a few clusters count as this many.
LINK_RATE, FEWEST_RIVALS = 0.03, 30
# A link passes by these shares of a true match's lead: between two faces, and two large clusters.
MARGINS = (0.1, 0.45)
# Neighbours are sought by a descriptor's most telling values: as many as this many products allow.
PRODUCTS, FEWEST_VALUES = 2 * 10**11, 128
FACES_AT_ONCE = 4096
SAMPLE, MOST_SCALE = 400, 1.6
MOST_ROUNDS = 12


def cluster(
    fusion: Fusion,
    descriptors: np.ndarray,
    photos: np.ndarray,
    labels: np.ndarray,
    is_new: np.ndarray,
) -> np.ndarray:
    """Each face's label, after the new ones have been sorted in.

    Faces start together where they share a label. When clusters join, the larger one's label
    stays. Faces with the same number in `photos` never join: nobody is in a photo twice.
    """
    members = rows_by_key(labels)
    templates = np.concatenate(
        [
            _templates(fusion, descriptors, few)
            for few in groups(list(members.values()), FACES_AT_ONCE)
        ]
    )
    names, rows = np.array(list(members)), list(members.values())
    seen_in = [set(photos[own].tolist()) for own in rows]
    is_alive, restless = (
        np.ones(len(rows), bool),
        np.flatnonzero([is_new[own].any() for own in rows]),
    )
    scale = _scale(fusion, descriptors)
    for _ in range(MOST_ROUNDS):
        alive = np.flatnonzero(is_alive)
        if len(alive) < 2 or not len(restless):
            break
        bar = scale * fusion.pair_threshold(LINK_RATE / max(len(alive), FEWEST_RIVALS))
        nearest, scores = _nearest(fusion, templates, restless, alive)
        bars = bar + _margins(bar, templates, rows, restless, nearest)
        home, grown = np.arange(len(rows)), set[int]()
        passing = np.flatnonzero(scores > bars)
        for place in passing[np.argsort(-scores[passing])].tolist():
            pair = (_root(home, own) for own in (restless[place], nearest[place]))
            larger, smaller = sorted(pair, key=lambda own: (-len(rows[own]), own))
            # Two that have both just grown wait for their new templates, which stops chains.
            if seen_in[larger].isdisjoint(seen_in[smaller]) and not grown >= {larger, smaller}:
                home[smaller], is_alive[smaller] = larger, False
                rows[larger] = np.append(rows[larger], rows[smaller])
                seen_in[larger] |= seen_in[smaller]
                grown.discard(smaller)
                grown.add(larger)
        restless = np.array(sorted(grown), int)
        for few in batches(restless, FACES_AT_ONCE // 8):
            templates[few] = _templates(fusion, descriptors, [rows[own] for own in few])
    labels = labels.copy()
    for own in np.flatnonzero(is_alive):
        labels[rows[own]] = names[own]
    return labels


def _margins(
    bar: float, templates: np.ndarray, rows: Sequence[np.ndarray], *pairs: np.ndarray
) -> np.ndarray:
    """Where one person's clusters would pass the bar easily, a narrow pass is a look-alike's."""
    sizes = np.array(list(map(len, rows)))
    strength = np.mean([Vectors.of(templates[own, -N_EXTRAS:]).weight for own in pairs], axis=0)
    pooling = np.mean([1 - 1 / sizes[own] for own in pairs], axis=0)
    return np.interp(pooling, (0, 1), MARGINS) * (strength - bar).clip(0)


def _root(home: np.ndarray, own: int) -> int:
    while home[own] != own:
        own = home[own]
    return int(own)


def _templates(
    fusion: Fusion, descriptors: np.ndarray, clusters: Sequence[np.ndarray]
) -> np.ndarray:
    sizes = np.array(list(map(len, clusters)))
    templates = descriptors[[own[0] for own in clusters]]
    if several := [own for own in clusters if len(own) > 1]:
        owner = np.repeat(np.arange(len(several)), sizes[sizes > 1])
        templates[sizes > 1] = pooled(descriptors[np.concatenate(several)], owner, fusion.spread)
    return templates


def _scale(fusion: Fusion, descriptors: np.ndarray) -> float:
    """How many times too high strangers score here, by the pairs that may be two people."""
    sample = Vectors.of(descriptors[shuffled(descriptors)[:SAMPLE]])
    scores = compare(sample, sample)[np.triu_indices(sample.size, 1)]
    scores = scores[scores < fusion.pair_threshold(1e-3)]
    share = (np.sum(scores > MARK) + TABLE_PAIRS * USUAL_SHARE) / (len(scores) + TABLE_PAIRS)
    return float(np.clip(scale_for(share), 1, MOST_SCALE))


def _nearest(
    fusion: Fusion, templates: np.ndarray, asking: np.ndarray, alive: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each of the rows `asking`, the likest other among those `alive`, and its score."""
    count = max(PRODUCTS // len(templates) ** 2, FEWEST_VALUES)
    telling = np.sort(np.argsort(-fusion.spread)[:count])
    rows = np.append(asking, np.setdiff1d(alive, asking, assume_unique=True))
    # Faces in one odd condition would otherwise be everyone's nearest.
    gains = np.exp(-Vectors.of(templates[rows, -N_EXTRAS:]).bias / 2)[:, None]
    values = np.empty((len(rows), len(telling)), np.float32)
    for few in slices(len(rows), FACES_AT_ONCE):
        values[few] = templates[rows[few]].take(telling, axis=1) * gains[few]
    nearest = rows[highest_products(values, len(asking))]

    def score(few: slice) -> np.ndarray:
        return compare_rows(*(Vectors.of(templates[own[few]]) for own in (asking, nearest)))

    return nearest, np.concatenate(side_by_side(score, slices(len(asking), FACES_AT_ONCE // 16)))
