"""Looking at one file of a collection."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fewface.errors import PhotoError
from fewface.faces.face import Face
from fewface.images.containers.data import TagError
from fewface.images.decoding import open_photo, read_photo
from fewface.images.encoded import EncodedPhoto
from fewface.images.pixels import Box, overlap
from fewface.images.tags.dates import taken_at
from fewface.images.tags.reading import read_regions
from fewface.images.tags.regions import Region
from fewface.models.finding import face_in_box
from fewface.recognition.photos import Looker, Seen, shows_video
from fewface.recognition.sources import Labelled
from fewface.storage.collection import FaceRow

THUMBNAIL_SIDE = 16
SKETCH_BITS, MOST_DIFFERING = 128, 16
# Programs draw a face tighter or looser than one another.
SAME_PLACE = 0.2


class Looked(NamedTuple):
    seen: Seen
    faults: Sequence[str | None] = ()
    sketch: bytes | None = None

    @property
    def failure(self) -> str | None:
        """A photo without faces is none."""
        return None if self.seen.cause == "no-face" else self.seen.error

    def rows(self, file: int) -> Iterator[FaceRow]:
        """Not yet numbered, and with no pictures."""
        for face, span, fault in zip(self.seen.faces, self.seen.spans, self.faults, strict=True):
            yield FaceRow(0, file, None, face.box, fault, False, *(span[:3] if span else ()))


@dataclass(frozen=True)
class FileLooker:
    looker: Looker

    @property
    def search(self) -> str:
        """How faces are sought. The detector comes first."""
        looker = self.looker
        options = f"cropped={looker.cropped} min_face={looker.min_face}"
        name = looker.recogniser.models.detector_name
        return f"{name} {options}" if looker.cropped or looker.min_face else name

    def covers(self, search: str) -> bool:
        """Whether a file that was searched so needs no other look."""
        return self.search in (search, search.partition(" ")[0])

    def __call__(self, file: Labelled) -> Looked:
        sketches: list[bytes] = []
        try:
            if shows_video(file.source):
                seen = self.looker(file)
            else:
                assert not isinstance(file.source, Face)
                seen = self.looker.in_photo(file.file, _watched(open_photo(file.source), sketches))
        except PhotoError as error:
            return Looked(Seen(file.file, error=str(error)))
        faults = [face.quality.grave_fault for face in seen.faces]
        return Looked(seen, faults, sketches[0] if sketches else None)


def _watched(photo: EncodedPhoto, sketches: list[bytes]) -> EncodedPhoto:
    """Takes a sketch of the first decoding, since another would cost as much again."""

    def decode(reduction: int) -> np.ndarray:
        pixels = photo.pixels(reduction)
        if not sketches:
            samples = cv2.cvtColor(
                cv2.resize(pixels, (8 * THUMBNAIL_SIDE,) * 2), cv2.COLOR_RGB2GRAY
            )
            small = cv2.resize(samples, (THUMBNAIL_SIDE,) * 2, interpolation=cv2.INTER_AREA)
            sketches.append(_sketch(small.ravel()))
        return pixels

    return EncodedPhoto(photo.size, photo.turn, decode)


def _sketch(grey: np.ndarray) -> bytes:
    """The signs of fixed random projections. A thumbnail would keep a removed person's face."""
    return np.packbits(_directions() @ (grey - grey.mean()) > 0).tobytes()


@cache
def _directions() -> np.ndarray:
    bits = hashlib.shake_128().digest(SKETCH_BITS * THUMBNAIL_SIDE**2 // 8)
    return np.unpackbits(np.frombuffer(bits, np.uint8)).reshape(SKETCH_BITS, -1) - 0.5


def look_alike(first: bytes | None, second: bytes | None) -> bool:
    """Whether two sketches are of one picture, perhaps retouched."""
    if not (first and second):
        return False
    return (int.from_bytes(first) ^ int.from_bytes(second)).bit_count() <= MOST_DIFFERING


def date_taken(path: str) -> str | None:
    with suppress(PhotoError, OSError):
        if taken := taken_at(path):
            return taken.isoformat()
    return None


def named_regions(path: str, *, ours: bool) -> tuple[list[Region], str | None]:
    """The tagged faces, with or without those that we wrote, and why some could not be read."""
    try:
        return read_regions(path, ours=ours), None
    except TagError as error:
        return list(error.regions), str(error)
    except PhotoError as error:
        return [], str(error)


def at_region(boxes: Sequence[Box], region: Box, least: float = SAME_PLACE) -> int | None:
    """Which of the boxes is of the face in a region."""
    shares = [overlap(box, region) for box in boxes]
    return shares.index(max(shares)) if max(shares, default=0) > least else None


def cut_regions(looker: Looker, path: str, boxes: Sequence[Box]) -> Seen:
    """The faces in boxes that a person drew."""
    pixels, recogniser = read_photo(Path(path)), looker.recogniser
    faces = [face_in_box(recogniser.models.detector, pixels, box) for box in boxes]
    return Seen(path, faces, recogniser.describe(faces, mirror=looker.to_keep), [None] * len(faces))
