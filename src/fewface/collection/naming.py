"""The state of every face of a collection, given the gallery and the user's decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from fewface.collection.index import Index
from fewface.collection.results import ScannedFace, State
from fewface.matching.learning import Claims, Enrolled, Learnt
from fewface.matching.matcher import Matcher
from fewface.names import Identity
from fewface.recognition.results import CANDIDATES, Candidate
from fewface.runtime.batching import batches, ranks_within, rows_by_key
from fewface.storage.people import PhotoRow

STATES: tuple[State, ...] = get_args(State)
CONFIRMED, NAMED, SUGGESTED, UNKNOWN, IGNORED = range(len(STATES))
# A near miss passes the threshold for so many times the gallery's rate.
SUGGESTING = 5
# A group may be the person to whom this share of its cluster points.
LIKELY_SHARE = 1 / 3
FACES_AT_ONCE = 1024


@dataclass(frozen=True)
class Known:
    """The gallery's side. `numbers` and `identities` are in the order of the matcher's columns."""

    matcher: Matcher | None
    numbers: np.ndarray
    identities: Sequence[Identity]
    photos: Sequence[PhotoRow]
    """Those of people, in the order of the matcher's rows."""
    rate: float


class Naming:
    """`person` is the column of whom each face is confirmed, named or suggested as, or else -1."""

    def __init__(
        self,
        index: Index,
        known: Known,
        rejections: Sequence[tuple[int, int]],
        ignored: Sequence[int],
        *,
        may_name: bool = True,
    ) -> None:
        self.index, self.known, count = index, known, len(index.faces)
        self.state = np.where(np.isin(index.pictures, ignored), IGNORED, UNKNOWN).astype(np.int8)
        self.person, self.score = np.full(count, -1), np.full(count, -np.inf, np.float32)
        self._rejected: dict[int, np.ndarray] = {}
        self._learnt: Learnt | None = None
        if known.matcher and count:
            self._apply_decisions(known.matcher, np.array(rejections, int).reshape(-1, 2))
            self._name(known.matcher)
            if not may_name:
                self.state[self.state == NAMED] = SUGGESTED

    def _apply_decisions(self, matcher: Matcher, rejections: np.ndarray) -> None:
        pictures, enrolled = (
            self.index.pictures,
            np.array([photo.picture for photo in self.known.photos]),
        )
        rows = np.flatnonzero(np.isin(pictures, enrolled))
        self.state[rows], self.person[rows] = (
            CONFIRMED,
            matcher.owner[np.searchsorted(enrolled, pictures[rows])],
        )
        rows = np.flatnonzero(np.isin(pictures, rejections[:, 0]))
        for column, own in rows_by_key(
            np.searchsorted(self.known.numbers, rejections[:, 1])
        ).items():
            if len(faces := rows[np.isin(pictures[rows], rejections[own, 0])]):
                self._rejected[column] = faces

    def _name(self, matcher: Matcher) -> None:
        photos = self.known.photos
        keys = [
            b"".join(photos[row].digest for row in own)
            for own in rows_by_key(matcher.owner).values()
        ]
        enrolled = Enrolled(
            matcher.descriptors, matcher.owner, matcher.strangers, keys, self._rejected
        )
        self._learnt = self.index.learner.learn(enrolled, self.state == UNKNOWN)
        best, rate = self._learnt.claims.best(), self.known.rate
        self.score[best.face] = best.score
        best = best.take(best.score > matcher.threshold(min(SUGGESTING * rate, 0.5)))
        self.person[best.face] = best.person
        self.state[best.face] = np.where(best.score > matcher.threshold(rate), NAMED, SUGGESTED)
        self._doubt_second_claims()

    def _doubt_second_claims(self) -> None:
        """Nobody is in a photo twice, unless in a mirror: the user must say."""
        rows, faces = np.flatnonzero(self.state <= NAMED), self.index.faces
        keys = self.index.file_ids[rows] * len(self.known.numbers) + self.person[rows]
        ordered = np.sort(keys)
        shared = np.flatnonzero(np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]))
        for own in rows_by_key(keys[shared]).values():
            kept: list[int] = []
            for row in sorted(
                rows[shared[own]].tolist(), key=lambda row: (self.state[row], -self.score[row])
            ):
                if self.state[row] == NAMED and any(
                    faces[row].meets(faces[other]) for other in kept
                ):
                    self.state[row] = SUGGESTED
                else:
                    kept.append(row)

    @cached_property
    def groups(self) -> dict[int, np.ndarray]:
        """The rows of each cluster's undecided faces, if two or more differ. Largest first."""
        rows = np.flatnonzero((self.state == SUGGESTED) | (self.state == UNKNOWN))
        clusters, pictures = self.index.clusters, self.index.pictures
        distinct, counts = np.unique(
            clusters[rows[ranks_within(pictures[rows]) == 0]], return_counts=True
        )
        rows = rows[np.isin(clusters[rows], distinct[counts > 1])]
        groups = {label: rows[own] for label, own in rows_by_key(clusters[rows]).items()}
        return dict(sorted(groups.items(), key=lambda item: -len(item[1])))

    @cached_property
    def _clusters(self) -> dict[int, np.ndarray]:
        rows = np.flatnonzero(
            np.isin(self.index.clusters, list(self.groups)) & (self.state != IGNORED)
        )
        return {label: rows[own] for label, own in rows_by_key(self.index.clusters[rows]).items()}

    def likely(self, label: int) -> tuple[int, float] | None:
        """The column of whom a group may be, and its faces' mean score for them."""
        if not self._learnt or not self.known.matcher:
            return None
        rows, votes = self.groups[label], self.person[self._clusters[label]]
        scores = self.scores(rows[:: len(rows) // 32 + 1]).mean(axis=0)
        counts = np.bincount(votes[votes >= 0], minlength=len(scores)) * np.isfinite(scores)
        if counts.max() >= LIKELY_SHARE * len(votes):
            return int(counts.argmax()), float(scores[counts.argmax()])
        return None

    def by_teaching(self, rows: np.ndarray) -> np.ndarray:
        """Suggestions, first those whose answer settles most faces of the least known people."""
        if not self.known.matcher:
            return rows
        rows, clusters = rows[np.argsort(-self.score[rows], kind="stable")], self.index.clusters
        settled = np.array([len(self.groups.get(label, (0,))) for label in clusters[rows].tolist()])
        # One answer tells most of what there is to know of a cluster.
        repeats = ranks_within(clusters[rows] * len(self.known.numbers) + self.person[rows])
        worth = settled / np.sqrt(self.known.matcher.counts[self.person[rows]])
        return rows[np.lexsort([-worth, repeats])]

    @cached_property
    def _claims(self) -> Claims:
        assert self._learnt
        return self._learnt.claims.by_face()

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """(n_rows, n_people); -inf for whom a face was rejected."""
        if not self._learnt:
            return np.empty((len(rows), 0), np.float32)
        scores, claims = self._learnt.scores(self.index.descriptors[rows]), self._claims
        starts, stops = (np.searchsorted(claims.face, rows, side) for side in ("left", "right"))
        for place, (start, stop) in enumerate(zip(starts.tolist(), stops.tolist(), strict=True)):
            scores[place, claims.person[start:stop]] = claims.score[start:stop]
        for column, faces in self._rejected.items():
            scores[np.isin(rows, faces), column] = -np.inf
        return scores

    def identity(self, row: int, up_to: int = NAMED) -> Identity | None:
        return self.known.identities[self.person[row]] if self.state[row] <= up_to else None

    def describe(self, rows: np.ndarray) -> list[ScannedFace]:
        described: list[ScannedFace] = []
        for few in batches(rows, FACES_AT_ONCE):
            scores = self.scores(few)
            # Whom a face is taken for comes first, whatever it scores.
            taken = self.person[few, None] == np.arange(scores.shape[1])
            ranked = np.argsort(np.where(taken, -np.inf, -scores), axis=1)[:, :CANDIDATES]
            best = np.take_along_axis(scores, ranked, axis=1)
            described += map(self._described, few.tolist(), ranked.tolist(), best.tolist())
        return described

    def _described(self, row: int, columns: list[int], scores: list[float]) -> ScannedFace:
        face, who, label = self.index.faces[row], self.identity(row), int(self.index.clusters[row])
        state, people = STATES[self.state[row]], self.known.identities
        ranked = zip(columns, scores, strict=True)
        is_grouped = state in ("suggested", "unknown") and label in self.groups and label > 0
        return ScannedFace(
            face.id if face.id > 0 else None,
            self.index.files[face.file].path,
            face.box,
            face.time,
            state,
            who and who.name,
            group_id(label) if is_grouped else None,
            tuple(
                Candidate.of(people[column], score) for column, score in ranked if score > -np.inf
            ),
            who and who.id,
            who.metadata if who else {},
            None if who else face.fault,
            face.start,
            face.stop,
            face.file if face.file > 0 else None,
        )


def group_id(label: int) -> str:
    return f"g{label}"
