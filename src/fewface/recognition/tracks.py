"""Following faces through a video, so that each is judged once, by its best frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fewface.faces.face import Face
from fewface.images.encoded import from_pixels
from fewface.images.pixels import Box, likeness, overlap
from fewface.matching.descriptors import Vectors, best_pairs, compare
from fewface.matching.templates import pooled
from fewface.models.finding import detect
from fewface.recognition.recogniser import Recogniser
from fewface.runtime.threads import side_by_side, thread_count

if TYPE_CHECKING:
    from fewface.images.video import Video

# Seconds between the frames that are looked at, and for which a face may be lost.
STEP, PATIENCE = 0.5, 1.6
BEST_FRAMES = 4
# A face continues a track if it scores the first, or the second and is where the track was.
SAME_FACE, SAME_IN_PLACE = 6.0, 3.5
# Frames whose thumbnails correlate less than this are of different shots.
SAME_SHOT = 0.5
FRAMES_PER_CORE = 3


class Span(NamedTuple):
    """Seconds from the video's start: of a track's best frame, and of its first and its last."""

    time: float
    start: float
    end: float
    frames: tuple[Face, ...] = ()
    """Its other good frames."""

    def meets(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class _Sample(NamedTuple):
    """A frame, and the time that it stands for."""

    span: Span
    thumbnail: np.ndarray
    pixels: np.ndarray


class _View(NamedTuple):
    merit: float
    time: float
    face: Face
    descriptor: np.ndarray


@dataclass
class _Track:
    start: float
    end: float = 0
    box: Box = (0, 0, 0, 0)
    last: np.ndarray = field(default_factory=lambda: np.empty(0))
    best: list[_View] = field(default_factory=list)

    def extend(self, span: Span, face: Face, descriptor: np.ndarray) -> None:
        self.end, self.box, self.last = span.end, face.box, descriptor
        merit = Vectors.of(descriptor[None]).weight.item()
        views = [*self.best, _View(merit, span.time, face, descriptor)]
        self.best = sorted(views, key=lambda view: -view.merit)[:BEST_FRAMES]

    def finished(self, recogniser: Recogniser) -> tuple[Face, np.ndarray, Span]:
        _, times, faces, descriptors = zip(*self.best, strict=True)
        (descriptor,) = pooled(
            np.array(descriptors), np.zeros(len(faces), int), recogniser.fusion.spread
        )
        # New faces hold only their JPEGs, and not what was decoded from them.
        first, *others = (Face(face.jpeg, face.box) for face in faces)
        time, start, end = (round(own, 3) for own in (times[0], self.start, self.end))
        return first, descriptor, Span(time, start, end, tuple(others))


def follow_faces(
    video: "Video", recogniser: Recogniser, min_face: int | None
) -> Iterator[tuple[Face, np.ndarray, Span]]:
    """Each track, as it ends. Faces are compared at every step, so no cut joins two people."""

    def look(sample: _Sample) -> tuple[Sequence[Face], np.ndarray]:
        faces = detect(recogniser.models.detector, from_pixels(sample.pixels), min_face)
        return faces, recogniser.describe(faces)

    samples, previous = _samples(video), None
    tracks: list[_Track] = []
    while few := list(islice(samples, FRAMES_PER_CORE * thread_count())):
        for (span, thumbnail, _), (faces, descriptors) in zip(
            few, side_by_side(look, few), strict=True
        ):
            is_cut = previous is not None and likeness(previous, thumbnail) < SAME_SHOT
            ended = [is_cut or span.time - track.end > PATIENCE for track in tracks]
            yield from (
                track.finished(recogniser)
                for track, over in zip(tracks, ended, strict=True)
                if over
            )
            tracks = [track for track, over in zip(tracks, ended, strict=True) if not over]
            links, previous = _links(tracks, faces, descriptors), thumbnail
            for number, face in enumerate(faces):
                if number not in links:
                    tracks.append(_Track(span.start))
                tracks[links.get(number, -1)].extend(span, face, descriptors[number])
    yield from (track.finished(recogniser) for track in tracks)


def _samples(video: "Video") -> Iterator[_Sample]:
    """Each stands for the time up to halfway to its neighbours."""
    held, time = None, 0.0
    for frame in video:
        time = frame.time
        if held is None or time >= held.span.time + STEP - 1e-3:
            # A variable frame rate shows one frame until the next.
            edge = max((held.span.time + time) / 2, time - STEP) if held else time
            if held:
                yield held._replace(span=held.span._replace(end=edge))
            held = _Sample(Span(time, edge, time), frame.thumbnail(), frame.pixels())
    if held:
        yield held._replace(span=held.span._replace(end=time))


def _links(
    tracks: Sequence[_Track], faces: Sequence[Face], descriptors: np.ndarray
) -> dict[int, int]:
    """The track that each face continues, if any."""
    if not (tracks and faces):
        return {}
    scores = compare(
        Vectors.of(descriptors), Vectors.of(np.array([track.last for track in tracks]))
    )
    in_place = [[overlap(face.box, track.box) > 0.2 for track in tracks] for face in faces]
    return best_pairs(scores - np.where(in_place, SAME_IN_PLACE, SAME_FACE))
