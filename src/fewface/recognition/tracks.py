"""Following faces through a video, so that each is judged once, by its best frames.

Several glances a second tell where each face went and where a shot ends. Only some frames are
searched for faces, and a face that is found continues a track only if it also matches it.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fewface.faces.face import Face
from fewface.images.encoded import from_pixels
from fewface.images.motion import Glance, Place
from fewface.matching.descriptors import Vectors, best_pairs, compare
from fewface.matching.templates import pooled
from fewface.models.finding import detect
from fewface.recognition.recogniser import Recogniser
from fewface.runtime.threads import borrow_cores

if TYPE_CHECKING:
    from fewface.images.video import Video

# Seconds between glances, between searches, and between those while a face is in doubt.
GLANCE_EVERY, SEARCH_EVERY, SEARCH_SOON = 0.12, 0.95, 0.45
GLANCE_SIDE = 960
# New faces under this share of the frame's shorter side, which cost most to seek, are sought by
# only one search in so many.
SMALL_SHARE, SMALL_EVERY = 1 / 16, 3
# Seconds for which a face may be gone, and for which a steady one is not described again.
PATIENCE, TRUST = 4.0, 2.5
# A face's likeness from glance to glance: below the first it is lost, above the second steady.
LOST, STEADY = 0.5, 0.88
# A face is at a track's place within this distance, in sides.
IN_PLACE = 0.5
BEST_FRAMES = 4
# The score that continues a track anywhere.
SAME_FACE = 5.0
# In its place, these shares of the face's strength and of the track's last score will do, up to a
# ceiling, and from a floor if the face was lost on the way.
OF_STRENGTH, OF_LAST_SCORE, FLOOR, CEILING = 0.4, 0.5, 3.0, 4.0
# What only one search finds, with under this share of the usual strength, is a hand or a shadow.
FAINT = 0.7


class Span(NamedTuple):
    """Seconds from the video's start: of a track's best frame, and of its first and its last."""

    time: float
    start: float
    end: float
    frames: tuple[Face, ...] = ()
    """Its other good frames."""

    def meets(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Track(NamedTuple):
    """A face's best frame, and one descriptor for its best few."""

    face: Face
    descriptor: np.ndarray
    span: Span


class _View(NamedTuple):
    strength: float
    time: float
    face: Face
    descriptor: np.ndarray


class _Trail:
    """Where a face went, forwards or backwards, from a glance in which it was found."""

    def __init__(self, place: Place) -> None:
        self.place, self.likeness = place, 1.0
        # The time of the greatest change on the way, where the face most likely came or went.
        self.edge: float | None = None

    @property
    def is_lost(self) -> bool:
        return self.likeness < LOST

    def step(self, source: Glance, target: Glance) -> None:
        if self.is_lost:
            return
        place, likeness = target.find(source, self.place)
        if likeness < self.likeness or self.edge is None:
            self.likeness, self.edge = likeness, max(source.time, target.time)
        if not self.is_lost:
            self.place = place


class _OpenTrack:
    def __init__(self, start: float, view: _View) -> None:
        self.start = start
        self.end: float | None = None
        self.best, self.last = [view], view
        self.last_score = 1.5 * view.strength
        self.found_at, self.times_found = view.time, 1
        self.trail = _Trail(Place.of(view.face.box))

    def found(self, time: float, face: Face) -> None:
        self.found_at, self.times_found, self.end = time, self.times_found + 1, None
        self.trail = _Trail(Place.of(face.box))

    def missed(self) -> None:
        self.end = self.end or self.trail.edge

    def add(self, view: _View, score: float) -> None:
        self.last, self.last_score = view, score
        self.best = sorted([*self.best, view], key=lambda own: -own.strength)[:BEST_FRAMES]

    def is_at(self, face: Face) -> bool:
        return self.trail.place.distance(Place.of(face.box)) < IN_PLACE

    def is_steady(self, time: float) -> bool:
        is_fresh = len(self.best) > 1 and time - self.last.time < TRUST
        return is_fresh and self.end is None and self.trail.likeness > STEADY

    def is_in_doubt(self, searched: float) -> bool:
        """Whether, since the last search, it was lost, or it is new and has changed."""
        is_new = (self.times_found, self.found_at) == (1, searched)
        return self.end is None and self.trail.likeness < (STEADY if is_new else LOST)

    def score_needed(self, view: _View) -> float:
        if not self.is_at(view.face):
            return SAME_FACE
        floor = FLOOR if self.trail.is_lost else 0
        strength = min(view.strength, self.last.strength)
        return min(max(floor, OF_STRENGTH * strength, OF_LAST_SCORE * self.last_score), CEILING)


class _Shot:
    """The faces between two cuts."""

    def __init__(self, recogniser: Recogniser, first: Glance) -> None:
        self._recogniser = recogniser
        # Since the last search, which was of the first.
        self.glances = [first]
        self._tracks: list[_OpenTrack] = []
        self._searches = 0

    def ends_before(self, glance: Glance) -> bool:
        """Someone who passes the lens changes as much as a cut, but leaves a face as it was."""
        last = self.glances[-1]
        places = (track.trail.place for track in self._tracks if not track.trail.is_lost)
        return glance.is_cut_from(last) and all(
            glance.find(last, own)[1] < STEADY for own in places
        )

    def follow(self, glance: Glance) -> None:
        for track in self._tracks:
            track.trail.step(self.glances[-1], glance)
        self.glances.append(glance)

    @property
    def needs_search(self) -> bool:
        searched = self.glances[0].time
        in_doubt = any(track.is_in_doubt(searched) for track in self._tracks)
        waited = self.glances[-1].time - searched
        return waited >= (SEARCH_SOON if in_doubt else SEARCH_EVERY)

    def seeks_under(self, width: float) -> bool:
        is_due = self._searches % SMALL_EVERY == 0
        return is_due or any(track.last.face.box[2] < width for track in self._tracks)

    def take(self, faces: Sequence[Face]) -> list[Track]:
        """Take the faces of the last glance, and give the tracks that have ended."""
        time = self.glances[-1].time
        self._link(self._views(self._unexpected(faces, time), time))
        for track in self._tracks:
            # A detector can overlook a face that has not changed.
            is_overlooked = track.trail.likeness > STEADY and not any(map(track.is_at, faces))
            if track.found_at < time and not is_overlooked:
                track.missed()
        self.glances, self._searches = self.glances[-1:], self._searches + 1
        over = [track for track in self._tracks if time - (track.end or time) > PATIENCE]
        self._tracks = [track for track in self._tracks if track not in over]
        return self._finished(over, time)

    def finish(self, time: float) -> list[Track]:
        for track in self._tracks:
            if track.trail.is_lost:
                track.missed()
        return self._finished(self._tracks, time)

    def _unexpected(self, faces: Sequence[Face], time: float) -> Iterator[Face]:
        """Describing costs most, so a face that has hardly changed is spared it for a while."""
        for face in faces:
            there = [track for track in self._tracks if track.end is None and track.is_at(face)]
            if len(there) == 1 and there[0].found_at < time and there[0].is_steady(time):
                there[0].found(time, face)
            else:
                yield face

    def _views(self, unexpected: Iterator[Face], time: float) -> list[_View]:
        faces = list(unexpected)
        descriptors = self._recogniser.describe(faces)
        strengths = Vectors.of(descriptors).weight.tolist()
        # New faces hold only their JPEGs, and not what was decoded from them.
        return [
            _View(strength, time, Face(face.jpeg, face.box), descriptor)
            for strength, face, descriptor in zip(strengths, faces, descriptors, strict=True)
        ]

    def _link(self, views: Sequence[_View]) -> None:
        tracks = [track for track in self._tracks if track.found_at < self.glances[-1].time]
        links: dict[int, int] = {}
        if tracks and views:
            # Not the last frame alone: halfway through a dissolve, it would match both people.
            known = np.array([self._pooled([*track.best, track.last]) for track in tracks])
            seen = np.array([view.descriptor for view in views])
            scores = compare(Vectors.of(seen), Vectors.of(known))
            links = best_pairs(scores - [[own.score_needed(v) for own in tracks] for v in views])
        for row, view in enumerate(views):
            if row in links:
                tracks[links[row]].found(view.time, view.face)
                tracks[links[row]].add(view, float(scores[row, links[row]]))
            else:
                self._tracks.append(_OpenTrack(self._entrance(view), view))
        # What was found once, and leads to an older track's face, was a poor view of that face.
        for track in tracks:
            older = (views[row] for row, own in links.items() if tracks[own].start < track.start)
            is_glimpse = track.times_found == 1 and not track.trail.is_lost
            if is_glimpse and any(track.is_at(view.face) for view in older):
                self._tracks.remove(track)

    def _entrance(self, view: _View) -> float:
        trail = _Trail(Place.of(view.face.box))
        for later, earlier in pairwise(reversed(self.glances)):
            trail.step(later, earlier)
        return trail.edge or view.time

    def _pooled(self, views: Sequence[_View]) -> np.ndarray:
        descriptors = np.array([view.descriptor for view in views])
        return pooled(descriptors, np.zeros(len(views), int), self._recogniser.fusion.spread)[0]

    def _finished(self, tracks: Sequence[_OpenTrack], time: float) -> list[Track]:
        finished, faint = [], FAINT * self._recogniser.fusion.strength
        for track in tracks:
            best, *others = track.best
            if track.times_found > 1 or self._searches == 1 or best.strength > faint:
                at, start, end = (
                    round(own, 3) for own in (best.time, track.start, track.end or time)
                )
                span = Span(at, start, end, tuple(view.face for view in others))
                finished.append(Track(best.face, self._pooled(track.best), span))
        return finished


def follow_faces(video: "Video", recogniser: Recogniser, min_face: int | None) -> Iterator[Track]:
    """Each track, as it ends. A face can be missed that stays under 1 s, or 3 s if small."""
    reduction = ceil(max(video.size) / GLANCE_SIDE)
    detector = recogniser.models.detector
    large = max(SMALL_SHARE * min(video.size), detector.usual_min_face(*video.size))
    shot, time = None, 0.0
    for frame in video:
        time = frame.time
        if shot and time < shot.glances[-1].time + GLANCE_EVERY:
            continue
        glance = Glance(time, frame.grey(reduction), 1 / reduction)
        if shot and not shot.ends_before(glance):
            shot.follow(glance)
            if not shot.needs_search:
                continue
        else:
            yield from shot.finish(time) if shot else ()
            shot = _Shot(recogniser, glance)
        smallest = min_face or (None if shot.seeks_under(large) else large)
        # BLAS's threads gain nothing here, and would spin on through what follows.
        with borrow_cores():
            faces = detect(detector, from_pixels(frame.pixels()), smallest)
        yield from shot.take(faces)
    yield from shot.finish(time) if shot else ()
