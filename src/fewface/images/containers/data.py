"""What the containers share: bytes that may still be on disk, and the metadata found in them."""

import os
import re
from collections.abc import Sequence
from typing import IO, NamedTuple

from fewface.errors import PhotoError
from fewface.images.orientation import Turn

MOST_XMP_BYTES = 16 * 2**20
XMP_ORIENTATION = re.compile(rb"""tiff:Orientation(?:=["']|>)([1-8])""")


class TagError(PhotoError):
    """A photo's tags cannot be read or written. The photo itself can still be used."""

    regions: Sequence = ()
    """From `read_regions`: those that the photo's other, sound, XMP holds."""


class FileBytes:
    """An open file that is sliced as bytes are, so that only what is looked at is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._length = file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> bytes:
        start, stop, _ = part.indices(self._length)
        self._file.seek(start)
        return self._file.read(max(stop - start, 0))


Data = bytes | FileBytes


class Part(NamedTuple):
    """A segment, chunk or box. Its content runs from `start` to `end`, perhaps past the file's."""

    kind: bytes
    start: int
    end: int

    def read(self, data: Data, skip: int = 0) -> bytes:
        """The content as metadata: enough of it to tell that it is past the limit."""
        start = self.start + skip
        return data[start : min(self.end, start + MOST_XMP_BYTES + 1)]

    def starts_with(self, data: Data, prefix: bytes) -> bool:
        return data[self.start : min(self.end, self.start + len(prefix))] == prefix


class Metadata(NamedTuple):
    """EXIF, as a TIFF structure, and XMP packets, the main one first."""

    exif: Data = b""
    xmp: Sequence[bytes] = ()


class Track(NamedTuple):
    """A video's pictures, as its container describes them."""

    codec: str
    cut_off: bool
    """Whether the file ends before it says that it will."""
    duration: float | None = None
    mirror: Turn | None = None
    """From stored to upright, if that is more than a rotation."""


def number(data: Data, start: int, length: int) -> int:
    """Big-endian and unsigned; 0 past the end."""
    return int.from_bytes(data[start : start + length])
