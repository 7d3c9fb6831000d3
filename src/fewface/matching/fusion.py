"""Any number of embedders as one, with one scale of scores."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, starmap
from numbers import Real
from statistics import NormalDist

import numpy as np

from fewface.errors import InputError
from fewface.matching.descriptors import VALUE_STEPS, Vectors
from fewface.matching.impostors import ImpostorTable

DEFAULT_RATE = 0.01
RATE_LIMITS = (1e-6, 0.5)
# An embedder's share in a face's scores grows as these powers of its strength on that face and of
# its usual strength: one that is weak in everyday photos also fails worst on the hard ones.
SHARPNESS, TRUST = 3, 1.5
# Between two embedders' scores for impostors.
CORRELATION = 0.25
# The tables' scale is exact for this share of impostors.
ANCHOR = NormalDist().inv_cdf(0.99)
# A few people say little about their kind of photo, so they are treated as a few more: the more,
# the less that costs a recogniser of that strength.
STRENGTHS, EXTRA_PEOPLE = (3.5, 6), (1, 5)


def check_rate(rate: float | None) -> None:
    lowest, highest = RATE_LIMITS
    if rate is not None and not (isinstance(rate, Real) and lowest <= float(rate) <= highest):
        raise InputError(
            f"A false-accept rate is a share from {lowest:f} to {highest}, "
            f"as in 0.01 for 1%; {rate!r} is not."
        )


class Fusion:
    """Joins each face's rows into one descriptor, whose products are weighted sums of scores.

    `spread` is the variance of each of a descriptor's values, over everyday photos.
    """

    def __init__(self, tables: Sequence[ImpostorTable]) -> None:
        self._tables = tables
        self._usual = np.array([table.usual_strength for table in tables])
        (shares,) = _shares(self._usual[None], self._usual)
        parts = [
            share * own.spread / own.deviation for share, own in zip(shares, tables, strict=True)
        ]
        self.spread = np.concatenate(parts).astype(np.float32)
        self.strength = float(shares @ self._usual)
        self._tail = float(np.average([table.tail for table in tables], weights=shares**2))
        self._extra_people = float(np.interp(self.strength, STRENGTHS, EXTRA_PEOPLE))

    def parts(self) -> list[tuple[ImpostorTable, slice]]:
        """Each embedder's table, and its place among a descriptor's values."""
        edges = accumulate((len(table.spread) for table in self._tables), initial=0)
        return list(zip(self._tables, starmap(slice, pairwise(edges)), strict=True))

    def describe(self, embedded: Sequence[np.ndarray], appearance: np.ndarray) -> np.ndarray:
        """From each embedder's rows, in the order of the tables, to descriptors."""
        judged = [
            own.judge(rows, appearance) for own, rows in zip(self._tables, embedded, strict=True)
        ]
        strengths = np.column_stack([own.strength for own in judged])
        shares = _shares(strengths, self._usual)
        values = np.hstack([own.rows * np.sqrt(shares[:, [n]]) for n, own in enumerate(judged)])
        bias = np.average(np.column_stack([own.bias for own in judged]), axis=1, weights=shares)
        norm = np.sqrt(values**2 @ self.spread)
        return Vectors(values * VALUE_STEPS, bias, np.vecdot(shares, strengths), norm).descriptors()

    def threshold(self, rate: float, people: float) -> float:
        """The score that a `rate` of strangers pass against any of so many people."""
        return self.pair_threshold(rate / (people + self._extra_people))

    def pair_threshold(self, rate: float) -> float:
        """The score that a `rate` of pairs of different people pass."""
        normal = -NormalDist().inv_cdf(rate)
        return normal if normal < ANCHOR else ANCHOR * (normal / ANCHOR) ** self._tail


def _shares(strengths: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Scaled so that the weighted sum of impostors' scores has a variance of 1."""
    shares = strengths**SHARPNESS * usual**TRUST
    apart, together = np.sum(shares**2, axis=1), np.sum(shares, axis=1) ** 2
    return shares / np.sqrt((1 - CORRELATION) * apart + CORRELATION * together)[:, None]
