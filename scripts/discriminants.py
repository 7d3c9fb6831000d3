"""The directions that tell people apart, whatever kind of photo they are in.

As in Tang et al., a kind's mean direction is variation that belongs to nobody.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from fewface.methods.default.windows import TIERS, with_mirror
from fewface.models import texture
from fewface.runtime.batching import batches

FILTERS_A_WINDOW = {"fine": 56, "coarse": 56, "broad": 112}
# An imitated photo's weight, beside 1 for a real one.
IMITATED = 0.15
# A person's weight stops growing at so many photos.
MOST_A_PERSON = 12
# Beside 1 for how a person's photos differ: each real kind's direction, and all imitated ones'.
REAL_KIND, IMITATED_KINDS = 1.0, 1.5
# The length of how the halves of a face differ, beside that of what they share.
SIDED_SHARE = 0.45


class Labels(NamedTuple):
    person: np.ndarray
    kind: np.ndarray
    is_real: np.ndarray

    def take(self, rows: np.ndarray) -> "Labels":
        return Labels(*(part[rows] for part in self))


def _means(rows: np.ndarray, keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each key's weighted mean and weight, and each row's key as a number."""
    owner = np.unique(keys, return_inverse=True)[1]
    totals = np.bincount(owner, weights)
    members = sparse.csr_array((weights / totals[owner], (owner, np.arange(len(owner)))))
    return members.astype(np.float32) @ rows, totals, owner


def _scatter(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scaled = rows * np.sqrt(weights / weights.sum(), dtype=np.float32)[:, None]
    return scaled.T @ scaled


def discriminants(
    rows: np.ndarray, labels: Labels, count: int, ridge: float, evening: float, kinds: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and the best `count` directions, as columns.

    With an `evening` of 0 a person's photos vary alike along each; with 1, all photos do.
    `kinds` scales the weight of the kinds' own directions.
    """
    weights = np.where(labels.is_real, 1, IMITATED)
    mean = np.average(rows, axis=0, weights=weights).astype(np.float32)
    rows = rows - mean
    people, photos, owner = _means(rows, labels.person, weights)
    within = _scatter(rows - people[owner], weights)
    if kinds:
        centres, _, kind = _means(rows, labels.kind, weights)
        is_real = np.bincount(kind, labels.is_real) > 0
        shares = kinds * np.where(is_real, REAL_KIND, IMITATED_KINDS / np.sum(~is_real))
        within += shares.sum() * _scatter(centres, shares)
        people = _means(rows - centres[kind], labels.person, weights)[0]
    within += ridge * np.trace(within) / len(within) * np.eye(len(within), dtype=np.float32)
    ratios, directions = linalg.eigh(_scatter(people, photos.clip(max=MOST_A_PERSON)), within)
    directions = directions / np.sqrt(1 + evening * ratios.clip(0))
    return mean, np.ascontiguousarray(directions[:, : -count - 1 : -1], np.float32)


def whitening(rows: np.ndarray, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """Gently, since a pretrained embedder has seen far more people than are here."""
    return discriminants(rows, labels, rows.shape[1], ridge=2, evening=0.3, kinds=2)


def design_texture(
    cells: np.ndarray, labels: Labels
) -> tuple[texture.Filters, Callable[[np.ndarray], np.ndarray]]:
    """The texture embedder's filters, and a function that applies them to cells."""
    filters = {}
    both_halves = Labels(*(np.tile(part, 2) for part in labels))
    for name, tier in TIERS.items():
        parts = [
            tier.view(with_mirror(few, np), np)
            .astype(np.uint8)
            .reshape(tier.n_windows, 2, len(few), -1)
            for few in batches(cells, 512)
        ]
        centres, matrices = [], []
        for window in np.concatenate(parts, axis=2):
            rows = window.reshape(-1, tier.depth).astype(np.float32)
            centre, matrix = discriminants(rows, both_halves, FILTERS_A_WINDOW[name], 1, 1, 0)
            centres.append(centre[None])
            matrices.append(matrix / np.median(np.linalg.norm((rows - centre) @ matrix, axis=1)))
        filters |= {f"{name}.centre": np.array(centres), f"{name}.filters": np.array(matrices)}

    def halves(cells: np.ndarray) -> list[np.ndarray]:
        parts = (
            texture.sum_and_difference(texture.responses(few, filters))
            for few in batches(cells, 512)
        )
        return list(map(np.concatenate, zip(*parts, strict=True)))

    shared, sided = halves(cells)
    filters["mean"], filters["shared"] = discriminants(shared, labels, texture.SHARED_AXES, 1, 1, 1)
    _, axes = discriminants(sided, labels, texture.SIDED_AXES, 1, 1, 1)
    lengths = [
        np.median(np.linalg.norm(rows, axis=1))
        for rows in ((shared - filters["mean"]) @ filters["shared"], sided @ axes)
    ]
    filters["sided"] = axes * (SIDED_SHARE * lengths[0] / lengths[1])
    return filters, lambda cells: texture.project(*halves(cells), filters)
