"""The arithmetic of one tier's filter banks, on any array-API device.

In each window, a person's filter answers to their mean half face and as little as it can to
anything in the gallery's scatter: Yan et al.'s origin output filter, with one matrix for everyone.
How people differ from their own mean counts extra there, so that, like Tang et al.'s dictionary
of variation, everyone's photos teach every filter what to ignore.
"""

from functools import cache
from importlib.resources import files
from math import sqrt
from typing import NamedTuple

import numpy as np

from fewface.methods.default.texture import CHANNELS, UNIT
from fewface.methods.default.windows import Tier, with_mirror
from fewface.runtime.devices import Array
from fewface.solvers.inverses import triangular_whitener

# Weights in the scatter, beside 1 for differences between people.
OWN_VARIATION = 3.0
RIDGE = 0.0023
# The shipped background counts as so many half faces in the mean, and in the scatter.
BACKGROUND_IN_MEAN = 8
BACKGROUND_IN_SCATTER = 40
# A window's usual distance from the mean face, and the scale of a stranger's cosine with a filter.
TYPICAL_LENGTH = 0.18
TYPICAL_COSINE = 0.08
# Without a floor, a face very like the mean would match everyone.
LEAST_DISTANCE = 0.5


class Moments(NamedTuple):
    """Sums over half faces, (window, 1, depth), and of their outer products."""

    first: Array
    second: Array


class Metric(NamedTuple):
    """The mean face, (window, 1, depth), and the inverse of the scatter around it."""

    centre: Array
    inverse: Array


def moments(tier: Tier, cells: Array, means: Array, xp: Array) -> Moments:
    """What photos add to the scatter.

    `cells` are the photos' and `means` their people's, row for row, both `with_mirror`.
    """
    rows = xp.astype(_scattered(tier, cells, means, xp), xp.float64)
    return Moments(xp.sum(rows, axis=1, keepdims=True), rows.mT @ rows)


def metric(tier: Tier, sums: Moments, n_photos: int, xp: Array) -> Metric:
    mean_face, variation = _background(tier, xp)
    total = sums.first + BACKGROUND_IN_MEAN * mean_face
    centre = total / (2 * n_photos + BACKGROUND_IN_MEAN)
    # One product adds the background and the centring.
    left = [BACKGROUND_IN_MEAN * mean_face, BACKGROUND_IN_SCATTER * variation, -total]
    scatter = xp.concat(left, axis=1).mT @ xp.concat([mean_face, variation, centre], axis=1)
    scatter += sums.second
    scatter += RIDGE * _unit(tier) ** 2 * xp.eye(tier.depth, dtype=xp.float64)
    root = xp.astype(triangular_whitener(scatter, xp), xp.float32)
    return Metric(xp.astype(centre, xp.float32), root @ root.mT)


def design(tier: Tier, space: Metric, means: Array, counts: np.ndarray, xp: Array) -> Array:
    """Filters from people's mean cells and photo counts: (window, half, depth, person)."""
    halves = tier.view(means, xp)
    halves -= space.centre
    halves = xp.reshape(halves, (tier.n_windows, 2, -1, tier.depth))
    # People go last, the layout that BLAS reads fastest when there is one probe.
    filters = space.inverse[:, None, ...] @ halves.mT
    gains = np.where(counts == 1, tier.lone_photo_gain, 1) / TYPICAL_COSINE
    lengths = xp.sqrt(xp.sum(filters * filters, axis=2, keepdims=True))
    discounts = lengths * _distance_from_mean(tier, halves, xp).mT ** tier.person_discount
    filters *= xp.asarray(gains, dtype=xp.float32) / (discounts + 1e-20)
    return filters


def probe_windows(tier: Tier, space: Metric, cells: Array, xp: Array) -> Array:
    """Centred and scaled for `votes`: (window, half, shift x probe, depth)."""
    windows = tier.view(cells, xp, tier.shifts)
    windows -= space.centre
    discounts = _distance_from_mean(tier, windows, xp) ** (1 + tier.probe_discount)
    windows *= 1 / (TYPICAL_LENGTH * _unit(tier) * discounts)
    return xp.reshape(windows, (tier.n_windows, 2, -1, tier.depth))


def votes(tier: Tier, windows: Array, filters: Array, xp: Array) -> Array:
    """Each window's vote, near 1 for an unrelated face: (window x half, probe, person)."""
    n_people = filters.shape[3]
    if tier.either_half:
        both = _in_fours(xp.reshape(windows, (tier.n_windows, 1, -1, tier.depth)), filters, xp)
        outputs = xp.maximum(both[:, 0, ...], both[:, 1, ...])
    else:
        outputs = windows @ filters
    by_shift = xp.reshape(outputs, (2 * tier.n_windows, len(tier.shifts), -1, n_people))
    best = xp.maximum(by_shift[:, 0, ...], -1.0)
    for shift in range(1, len(tier.shifts)):
        best = xp.maximum(best, by_shift[:, shift, ...])
    best += 1
    best *= best
    return best


def _in_fours(rows: Array, filters: Array, xp: Array) -> Array:
    """rows @ filters. BLAS takes four rows at a time, and one probe's six cost more than eight."""
    n_rows = rows.shape[-2]
    if n_rows % 4:
        rows = xp.concat([rows, rows[..., : -n_rows % 4, :]], axis=-2)
    return (rows @ filters)[..., :n_rows, :]


def _scattered(tier: Tier, cells: Array, means: Array, xp: Array) -> Array:
    """Half faces, moved further from their people's means: (window, half x photo, depth)."""
    by_half = (tier.n_windows, 2, -1, tier.depth)
    own = xp.mean(xp.reshape(tier.view(means, xp), by_half), axis=1, keepdims=True)
    halves = xp.reshape(tier.view(cells, xp), by_half)
    stretched = own + sqrt(OWN_VARIATION) * (halves - own)
    return xp.reshape(stretched, (tier.n_windows, -1, tier.depth))


def tally(tier: Tier, windows: Array, filters: Array, xp: Array) -> Array:
    """The tier's weighted votes: (probe, person)."""
    cast = votes(tier, windows, filters, xp)
    total = xp.asarray(tier.weights) @ xp.reshape(cast, (cast.shape[0], -1))
    return xp.reshape(total, cast.shape[1:])


def _unit(tier: Tier) -> float:
    """The length of a window whose cells each have unit length."""
    return UNIT * sqrt(tier.depth / CHANNELS)


def _distance_from_mean(tier: Tier, centred: Array, xp: Array) -> Array:
    lengths = xp.sqrt(xp.vecdot(centred, centred))[..., None]
    return xp.maximum(lengths / (TYPICAL_LENGTH * _unit(tier)), LEAST_DISTANCE)


@cache
def background_cells() -> tuple[np.ndarray, np.ndarray]:
    """The shipped mean face, (1, CELLS, CHANNELS), and its variations, a row each."""
    with files(__package__).joinpath("background.npz").open("rb") as file:
        table = np.load(file)
        return table["mean"][None], table["directions"] * table["steps"]


@cache
def _background(tier: Tier, xp: Array) -> tuple[Array, Array]:
    """A mean face and the main ways in which faces differ from it.

    They stand in for other people in a gallery of one or two. See scripts/fit_background.py.
    """
    mean_face, variation = (
        xp.astype(tier.view(with_mirror(xp.asarray(cells), xp), xp), xp.float64)
        for cells in background_cells()
    )
    return xp.mean(mean_face, axis=1, keepdims=True), variation / sqrt(2)
