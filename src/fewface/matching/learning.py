"""Naming a collection's faces, with the help of its own sure matches.

Each round adds the surest faces to their people's templates and scores everything again. A face
is always scored by a template that leaves it out. A person's scores are kept for as long as their
template stands, so a confirmation costs one person's work and not everyone's.
"""

from collections.abc import Mapping, Sequence
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from fewface.matching.cohort import Cohort, Correction
from fewface.matching.descriptors import N_EXTRAS, VALUE_STEPS, Vectors, compare, shared_bias
from fewface.matching.fusion import Fusion
from fewface.matching.templates import Sums
from fewface.runtime.batching import batches, rows_by_key, slices
from fewface.runtime.threads import side_by_side

ROUNDS = 2
# A sure match passes the threshold for this rate, and this share of a person's may be wrong.
SURE_RATE, FALSE_DISCOVERIES = 0.005, 0.02
# It passes by this share of a true match's usual lead. Where that is large, a face that only just
# passes is often a look-alike's, and would bring all their other faces in.
MARGIN = 0.25
MOST_LEARNT = 100
# Of what a score has above its ceiling: enough to rank the faces that reach it.
KEPT_EXCESS = 0.01
# Scores are kept if this share of strangers would reach them against anyone.
KEPT_RATE = 0.6
FACES_AT_ONCE, PEOPLE_AT_ONCE = 1024, 1024
_NONE = np.empty(0, int)


class Claims(NamedTuple):
    """A face's row, a person's column and their score."""

    face: np.ndarray
    person: np.ndarray
    score: np.ndarray

    def take(self, kept: np.ndarray) -> "Claims":
        return Claims(*(part[kept] for part in self))

    def best(self) -> "Claims":
        """Each face's highest, or the first of equals, in the order in which they stand."""
        highest = np.full(self.face.max(initial=0) + 1, -np.inf, self.score.dtype)
        np.maximum.at(highest, self.face, self.score)
        tops = np.flatnonzero(self.score == highest[self.face])
        first = np.full(len(highest), len(self.face))
        np.minimum.at(first, self.face[tops], tops)
        return self.take(tops[first[self.face[tops]] == tops])

    def by_face(self) -> "Claims":
        return self.take(np.argsort(self.face))


class Learnt(NamedTuple):
    """`claims` are in order of person."""

    claims: Claims
    templates: Vectors
    correction: Correction

    def scores(self, descriptors: np.ndarray) -> np.ndarray:
        """Against everyone. A face that was learnt from scores truly only in `claims`."""
        return self.correction.scores(Vectors.of(descriptors), self.templates)


class Enrolled(NamedTuple):
    """The gallery's side. `keys` change with a person's faces; `rejected` holds rows of faces."""

    descriptors: np.ndarray
    owner: np.ndarray
    strangers: np.ndarray
    keys: Sequence[bytes]
    rejected: Mapping[int, np.ndarray]


class _Column(NamedTuple):
    """One template, and its products with the faces that come near it."""

    template: Vectors
    faces: np.ndarray
    products: np.ndarray


class Learner:
    """For one set of faces. It is not for threads to share."""

    def __init__(self, fusion: Fusion, descriptors: np.ndarray) -> None:
        self._fusion, self._descriptors = fusion, descriptors
        self._bias = Vectors.of(descriptors[:, -N_EXTRAS:]).bias
        self._columns: dict[tuple[object, ...], _Column] = {}

    def learn(self, enrolled: Enrolled, is_open: np.ndarray) -> Learnt:
        """`is_open` marks the faces that are neither confirmed nor ignored."""
        cohort = Cohort(enrolled.descriptors, enrolled.owner, enrolled.strangers)
        people = rows_by_key(enrolled.owner)
        used: dict[tuple[object, ...], _Column] = {}
        # In steps, so that one more person seldom changes it.
        floor = self._fusion.pair_threshold(KEPT_RATE / 2 ** ceil(log2(len(people) + 1)))
        sure: dict[int, np.ndarray] = {}
        for round_ in range(ROUNDS + 1):
            keys = [
                (
                    floor,
                    key,
                    sure.get(person, _NONE).tobytes(),
                    enrolled.rejected.get(person, _NONE).tobytes(),
                )
                for person, key in enumerate(enrolled.keys)
            ]
            missing = [person for person, key in enumerate(keys) if key not in self._columns]
            for few in batches(missing, PEOPLE_AT_ONCE):
                members = [(enrolled.descriptors[people[one]], sure.get(one, _NONE)) for one in few]
                for person, column in zip(few, self._score(members, floor), strict=True):
                    self._columns[keys[person]] = self._sifted(
                        column, enrolled.rejected.get(person)
                    )
            used |= {key: self._columns[key] for key in keys}
            learnt = self._gathered([used[key] for key in keys], cohort, is_open)
            if not round_:
                direct = learnt.claims
            if round_ < ROUNDS:
                sure = self._sure(learnt.claims.best(), len(people))
        self._columns = used
        return learnt._replace(claims=self._capped(learnt.claims, direct, len(people)))

    def _capped(self, claims: Claims, direct: Claims, people: int) -> Claims:
        """Cut each face's best claim to about the best match with that person's enrolled photos.

        A look-alike who was learnt by mistake matches their own other faces well, which proves
        nothing of who they are. All of a face's claims fall alike, so that they keep their order.
        """
        ceilings, cuts = np.zeros(people, np.float32), np.zeros(len(self._descriptors), np.float32)
        np.maximum.at(ceilings, direct.person, direct.score)
        best = claims.best()
        cuts[best.face] = (best.score - ceilings[best.person]).clip(0) * (1 - KEPT_EXCESS)
        return claims._replace(score=claims.score - cuts[claims.face])

    def _score(
        self, members: Sequence[tuple[np.ndarray, np.ndarray]], floor: float
    ) -> list[_Column]:
        """From each person's enrolled descriptors and the rows of their sure faces."""
        spread, descriptors = self._fusion.spread, self._descriptors
        faces = [np.concatenate([own, descriptors[rows]]) for own, rows in members]
        owner = np.repeat(np.arange(len(faces)), list(map(len, faces)))
        sums = Sums.by_owner(np.concatenate(faces), owner)
        templates = sums.templates(spread)

        def near(rows: slice) -> tuple[np.ndarray, ...]:
            values = descriptors[rows, : len(spread)]
            scores = np.empty((len(values), templates.size), np.float32)
            for few in slices(len(values), FACES_AT_ONCE):
                np.matmul(values[few].astype(np.float32), templates.values.T, out=scores[few])
            places = np.flatnonzero(scores > floor * VALUE_STEPS**2)
            face, person = np.divmod(places, templates.size)
            return face + rows.start, person, scores.take(places) / VALUE_STEPS**2

        pieces = side_by_side(near, slices(len(descriptors), 4 * FACES_AT_ONCE))
        face, person, found = map(np.concatenate, zip(*pieces, strict=True))
        # The gallery may take back some of the bias, but seldom half.
        kept = found * np.exp(-shared_bias(self._bias[face], templates.bias[person]) / 2) > floor
        face, found, by_person = face[kept], found[kept], rows_by_key(person[kept])
        columns = []
        for number, (_, sure) in enumerate(members):
            own = by_person.get(number, _NONE)
            scored = face[own], found[own]
            if len(sure):
                own, learnt = own[~np.isin(face[own], sure)], Vectors.of(descriptors[sure])
                rest = sums.take([number]).less(Sums.each(learnt)).templates(spread)
                held_out = np.vecdot(learnt.values, rest.values) / VALUE_STEPS**2
                scored = np.append(face[own], sure), np.append(found[own], held_out)
            columns.append(_Column(templates.take([number]), *scored))
        return columns

    def _sifted(self, column: _Column, rejected: np.ndarray | None) -> _Column:
        """Without the rejected faces, and those that are more like one of them than the person."""
        if rejected is None:
            return column
        kept, others = ~np.isin(column.faces, rejected), Vectors.of(self._descriptors[rejected])
        for rows in slices(len(kept), FACES_AT_ONCE):
            faces = Vectors.of(self._descriptors[column.faces[rows]])
            own = column.products[rows] * np.exp(-shared_bias(faces.bias, column.template.bias))
            kept[rows] &= own > compare(faces, others).max(axis=1)
        return _Column(column.template, column.faces[kept], column.products[kept])

    def _gathered(self, columns: Sequence[_Column], cohort: Cohort, is_open: np.ndarray) -> Learnt:
        templates = Vectors(
            *map(np.concatenate, zip(*(own.template for own in columns), strict=True))
        )
        correction = cohort.correction(templates)
        person = np.repeat(np.arange(len(columns)), [len(own.faces) for own in columns])
        face, found = (np.concatenate([own[part] for own in columns]) for part in (1, 2))
        own = correction.take(person)
        scores = found * own.gains(self._bias[face], templates.bias[person]) / own.scale
        return Learnt(Claims(face, person, scores).take(is_open[face]), templates, correction)

    def _sure(self, best: Claims, people: int) -> dict[int, np.ndarray]:
        """By Benjamini and Hochberg's rule: among many faces, some stranger always scores well."""
        least = self._fusion.threshold(SURE_RATE, people)
        best = best.take(best.score > least)
        # In steps, so that one confirmation seldom changes it.
        usual = round(2 * np.median(best.score)) / 2 if len(best.score) else 0
        best = best.take(best.score > least + MARGIN * (max(usual, self._fusion.strength) - least))
        ranks, counts = np.arange(np.bincount(best.person).max(initial=0)) + 1, 2.0 ** np.arange(24)
        rates = (FALSE_DISCOVERIES * counts / len(self._descriptors)).clip(max=0.01)
        bars = np.interp(
            np.log(ranks), np.log(counts), list(map(self._fusion.pair_threshold, rates))
        )
        sure = {}
        for person, rows in rows_by_key(best.person).items():
            scores = best.score[rows]
            ranked = np.sort(scores)[::-1]
            if len(passing := ranked[ranked > bars[: len(rows)]]):
                faces = np.sort(best.face[rows[scores >= passing[-1]]])
                # Spread over all of them: the very best are often copies of one photo.
                sure[person] = faces[:: ceil(len(faces) / MOST_LEARNT)]
        return sure
