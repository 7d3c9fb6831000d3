"""TIFF's directories of tags, which EXIF and most camera raw files use too.

Pillow's reader warns or raises at a spoilt tag, and its writer drops or moves what it does not
know. Here a tag is read only when it is asked for, and is otherwise copied as it is.
"""

import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from fewface.images.containers.data import (
    MOST_XMP_BYTES,
    XMP_ORIENTATION,
    Data,
    Metadata,
    TagError,
)
from fewface.images.orientation import BY_EXIF, UPRIGHT, Turn

BYTE, LONG, RATIONAL, UNDEFINED, LONG8 = 1, 4, 5, 7, 16
# The struct code of each of TIFF's types; a rational is taken as eight bytes.
CODES = dict(enumerate("BBHIQbBhiQIQI", 1)) | {16: "Q", 17: "q", 18: "Q"}
MOST_ENTRIES = 4096
MOST_PAGES = 64


class Tag(IntEnum):
    SUBFILE_TYPE = 254
    WIDTH = 256
    HEIGHT = 257
    BITS = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    MAKE = 271
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES = 277
    STRIP_BYTES = 279
    PLANAR = 284
    PREDICTOR = 317
    TILE_WIDTH = 322
    TILE_OFFSETS = 324
    TILE_BYTES = 325
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    XMP = 700
    EXIF = 34665
    TAKEN = 36867
    DIGITISED = 36868
    MPF_ENTRIES = 45058
    DNG_VERSION = 50706


class Entry(NamedTuple):
    type: int
    n_values: int
    field: bytes
    """The values if they fit, else their offset."""


class Directory:
    """The directory at `offset`, or else the first. What is missing or cut off has no tags."""

    def __init__(self, data: Data, offset: int | None = None) -> None:
        self.data = data
        self.order = "<" if data[:2] == b"II" else ">"
        big = data[:4] in (b"II+\0", b"MM\0+")
        self._word, self._tally = ("Q", "Q") if big else ("I", "H")
        self._word_bytes = struct.calcsize(self._word)
        if offset is None:
            offset = self._at(self._word_bytes, self._word) if data[:2] in (b"II", b"MM") else 0
        layout = struct.Struct(f"{self.order}HH{self._word}{self._word_bytes}s")
        start = offset + struct.calcsize(self._tally)
        n_entries = min(self._at(offset, self._tally), MOST_ENTRIES) if offset > 0 else 0
        table = data[start : start + n_entries * layout.size]
        rows = layout.iter_unpack(table[: len(table) - len(table) % layout.size])
        self.entries = {tag: Entry(*entry) for tag, *entry in rows}
        self._next = self._at(start + len(table), self._word) if n_entries else 0

    def __contains__(self, tag: int) -> bool:
        return tag in self.entries

    def pages(self) -> Iterator["Directory"]:
        """This directory and those that follow it."""
        page = self
        for _ in range(MOST_PAGES):
            if not page.entries:
                return
            yield page
            page = Directory(self.data, page._next)

    def place(self, tag: int) -> slice | None:
        """Where a tag's values are, unless they are in its entry."""
        entry = self.entries[tag]
        if self._length(entry) <= self._word_bytes:
            return None
        (start,) = struct.unpack(self.order + self._word, entry.field)
        return slice(start, start + min(self._length(entry), MOST_XMP_BYTES + 1))

    def content(self, tag: int) -> bytes:
        if tag not in self:
            return b""
        entry, place = self.entries[tag], self.place(tag)
        return self.data[place] if place else entry.field[: self._length(entry)]

    def numbers(self, tag: int) -> tuple[int, ...]:
        if not (content := self.content(tag)):
            return ()
        code = CODES[self.entries[tag].type]
        n_values = len(content) // struct.calcsize(code)
        return struct.unpack_from(f"{self.order}{n_values}{code}", content)

    def number(self, tag: int, default: int = 0) -> int:
        return next(iter(self.numbers(tag)), default)

    def values(self, tag: int) -> bytes | tuple[int, ...]:
        """As `rewritten` takes them, which is not as fractions."""
        if tag not in self or self.entries[tag].type == RATIONAL:
            return ()
        return self.content(tag) if self.entries[tag].type == UNDEFINED else self.numbers(tag)

    def rewritten(
        self, changes: Mapping[int, bytes | Sequence[int]], only: Collection[int] | None = None
    ) -> bytes:
        """The file with a changed copy of this directory added, as its first. Nothing moves.

        With `only`, the copy keeps just those tags, and no page follows it.
        """
        word, length = self.order + self._word, len(self.data)
        entries = {tag: entry for tag, entry in self.entries.items() if only is None or tag in only}
        # Offsets must be even.
        tail = bytearray(length % 2)
        for tag, values in changes.items():
            if isinstance(values, bytes):
                kind, content = BYTE, values
            else:
                kind = LONG8 if max(values) >= 2**32 else LONG
                content = struct.pack(f"{self.order}{len(values)}{CODES[kind]}", *values)
            if len(content) <= self._word_bytes:
                entries[tag] = Entry(kind, len(values), content)
            else:
                entries[tag] = Entry(kind, len(values), struct.pack(word, length + len(tail)))
                tail += content + bytes(len(content) % 2)
        header = self.data[: self._word_bytes] + struct.pack(word, length + len(tail))
        tail += struct.pack(self.order + self._tally, len(entries))
        for tag, entry in sorted(entries.items()):
            tail += struct.pack(f"{self.order}HH{self._word}{self._word_bytes}s", tag, *entry)
        tail += struct.pack(word, self._next if only is None else 0)
        return b"".join([header, memoryview(self.data[:])[len(header) :], tail])

    def _at(self, offset: int, code: str) -> int:
        field = self.data[offset : offset + struct.calcsize(code)]
        return int.from_bytes(field, "little" if self.order == "<" else "big")

    @staticmethod
    def _length(entry: Entry) -> int:
        return entry.n_values * struct.calcsize(CODES.get(entry.type, ""))


def turn_of(metadata: Metadata) -> Turn:
    """As EXIF asks, or else XMP."""
    orientation = Directory(metadata.exif).number(Tag.ORIENTATION)
    if not orientation and metadata.xmp and (found := XMP_ORIENTATION.search(metadata.xmp[0])):
        orientation = int(found[1])
    return BY_EXIF.get(orientation, UPRIGHT)


def metadata(data: Data) -> Metadata:
    xmp = Directory(data).content(Tag.XMP)
    return Metadata(data, [xmp] if xmp else [])


def with_xmp(data: bytes, xmp: bytes) -> bytes:
    if len(data) + len(xmp) > 2**32 - 2**16 and data[:4] in (b"II*\0", b"MM\0*"):
        raise TagError("This TIFF is too near 4 GiB to take tags.")
    first = Directory(data)
    if Tag.XMP in first and (old := first.place(Tag.XMP)):
        # A name that was taken out must not linger in the packet that is left behind.
        first = Directory(data[: old.start] + bytes(len(data[old])) + data[old.stop :])
    return first.rewritten({Tag.XMP: xmp})
