"""From photos and videos to their described faces: a few at a time, on every core or a cluster."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from fewface.errors import Cause, PhotoError, none_found
from fewface.faces.face import Face
from fewface.images.decoding import Bytes, Source, open_photo
from fewface.images.encoded import EncodedPhoto
from fewface.images.formats import is_photo, is_video
from fewface.images.signatures import HEADER_BYTES, VIDEOS, format_of
from fewface.models.finding import align_crop, check_min_face, detect, no_face
from fewface.recognition.recogniser import Recogniser
from fewface.recognition.sources import Labelled, label
from fewface.recognition.tracks import Span, follow_faces
from fewface.runtime.batching import batches
from fewface.runtime.threads import borrow_cores, side_by_side, thread_count

Result = TypeVar("Result")

PHOTOS_PER_CORE = 16
CUT_SHORT = "The video is damaged or cut short; what could be read of it was used."


@dataclass(frozen=True)
class Seen:
    """A file's faces, left to right, or the reason that it has none.

    A video has a face and a span for each track. `origin` is a digest of a photo's pixels.
    """

    file: str
    faces: Sequence[Face] = ()
    descriptors: Sequence[np.ndarray] | np.ndarray = ()
    spans: Sequence[Span | None] = ()
    size: tuple[int, int] = (0, 0)
    origin: bytes | None = None
    error: str | None = None
    cause: Cause | None = None
    warning: str | None = None

    def only(self, *kept: int) -> "Seen":
        return replace(
            self,
            faces=[self.faces[n] for n in kept],
            descriptors=[self.descriptors[n] for n in kept],
            spans=[self.spans[n] for n in kept],
        )

    def required(self) -> "Seen":
        if self.error is not None:
            raise PhotoError(f"{self.file}: {self.error}" if self.file else self.error, self.cause)
        return self


@dataclass(frozen=True)
class Looker:
    """How to look at files. What is `to_keep` is described with more care, and must be a face."""

    recogniser: Recogniser
    cropped: bool = False
    min_face: int | None = None
    to_keep: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        check_min_face(self.min_face)

    def __call__(self, photo: Labelled) -> Seen:
        try:
            if isinstance(photo.source, Face):
                return self._described(Seen(photo.file, [photo.source]))
            if shows_video(photo.source) and not self.to_keep:
                return self._video(photo)
            return self.in_photo(photo.file, open_photo(photo.source))
        except PhotoError as error:
            return Seen(photo.file, error=str(error), cause=error.cause)

    def one(self, photo: Source | Face) -> Seen:
        """Look at a photo that must have a face."""
        return self(label(photo, "")).required()

    def many(
        self, photos: Sequence[Labelled], scheduler: str | None = None
    ) -> Iterator[list[Seen]]:
        return in_batches(self, photos, scheduler)

    def in_photo(self, file: str, photo: EncodedPhoto) -> Seen:
        seen = Seen(file, size=photo.size)
        if not (faces := self.find(photo)):
            error = no_face(self.recogniser.models.detector, photo, self.min_face)
            return replace(seen, error=str(error), cause=error.cause)
        if self.to_keep:
            pixels = np.ascontiguousarray(photo.pixels())
            seen = replace(seen, origin=hashlib.sha256(pixels.data).digest()[:16])
        return self._described(replace(seen, faces=faces))

    def find(self, photo: EncodedPhoto) -> list[Face]:
        detector = self.recogniser.models.detector
        # BLAS's threads gain nothing here, and would spin on through what follows.
        with borrow_cores():
            if not self.cropped:
                return sorted(detect(detector, photo, self.min_face), key=lambda face: face.box)
            face, is_a_face = align_crop(detector, photo.pixels())
        if self.to_keep and not is_a_face:
            raise PhotoError("No face can be made out in it.", "not-a-face")
        return [face]

    def _described(self, seen: Seen) -> Seen:
        descriptors = self.recogniser.describe(seen.faces, mirror=self.to_keep)
        return replace(seen, descriptors=descriptors, spans=[None] * len(descriptors))

    def _video(self, video: Labelled) -> Seen:
        from fewface.images.video import Video

        assert isinstance(video.source, Path | Bytes)
        with Video(video.source, skim=True) as opened:
            tracks = list(follow_faces(opened, self.recogniser, self.min_face))
        seen = Seen(video.file, size=opened.size, warning=CUT_SHORT if opened.damaged else None)
        if not tracks:
            error = f"{none_found(self.min_face)} in the video."
            return replace(seen, error=error, cause="no-face")
        tracks.sort(key=lambda track: (track[2].start, track[0].box))
        faces, descriptors, spans = zip(*tracks, strict=True)
        return replace(seen, faces=faces, descriptors=descriptors, spans=spans)


def shows_video(source: object) -> bool:
    if isinstance(source, Bytes):
        return format_of(bytes(source[:HEADER_BYTES])) in VIDEOS
    return isinstance(source, Path) and is_video(source)


def in_batches(
    look: Callable[[Labelled], Result], photos: Sequence[Labelled], scheduler: str | None = None
) -> Iterator[list[Result]]:
    """In order. No core is busy while the caller handles a batch."""
    size = PHOTOS_PER_CORE * thread_count()
    if scheduler is not None:
        from fewface.runtime.cluster import run_jobs

        results = run_jobs(look, map(_with_contents, photos), scheduler)
        yield from iter(lambda: list(islice(results, size)), [])
        return
    for batch in batches(photos, size):
        # A video shares out its own frames.
        for are_videos, run in groupby(batch, lambda photo: shows_video(photo.source)):
            for alike in batches(list(run), 1 if are_videos else size):
                yield side_by_side(look, alike)


def _with_contents(photo: Labelled) -> Labelled:
    """Workers need not share a disk with the caller. They report a file that is not a photo."""
    source = photo.source
    if isinstance(source, os.PathLike) and (is_photo(source) or is_video(source)):
        return Labelled(photo.file, Path(source).read_bytes())
    if hasattr(source, "read") and hasattr(source, "seek"):
        source.seek(0)
        return Labelled(photo.file, source.read())
    return photo
