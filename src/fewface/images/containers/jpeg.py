"""JPEG's segments."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator

from fewface.images.containers.data import Data, Metadata, Part, TagError, number
from fewface.images.containers.tiff import Directory, Tag

APP0, APP1, APP2, SCAN = b"\xe0", b"\xe1", b"\xe2", b"\xda"
START, END = b"\xd8", b"\xd9"
EXIF = b"Exif\0"
XMP = b"http://ns.adobe.com/xap/1.0/\0"
MORE_XMP = b"http://ns.adobe.com/xmp/extension/\0"
MPF = b"MPF\0"
# Not a stuffed byte, a restart or padding, all of which occur within a scan.
MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
SEARCHED_AT_ONCE = 2**16
MOST_SEGMENT_BYTES = 65533
GUID_BYTES = 32


def segments(data: Data, at: int = 2) -> Iterator[Part]:
    """Every segment up to the end of the picture. Like libjpeg, this skips bytes between them."""
    while (at := next_marker(data, at)) + 4 <= len(data):
        kind = data[at + 1 : at + 2]
        if kind in (START, END):
            return
        end = at + 2 + max(number(data, at + 2, 2), 2)
        yield Part(kind, at + 4, end)
        at = end


def header(data: Data, at: int = 2) -> Iterator[Part]:
    """The segments before the first scan."""
    for segment in segments(data, at):
        if segment.kind == SCAN:
            return
        yield segment


def next_marker(data: Data, at: int) -> int:
    """Its offset, or the file's length."""
    if MARKER.match(data[at : at + 2]):
        return at
    for start in range(at, len(data), SEARCHED_AT_ONCE):
        if found := MARKER.search(data[start : start + SEARCHED_AT_ONCE + 1]):
            return start + found.start()
    return len(data)


def metadata(data: Data, at: int = 2) -> Metadata:
    exif = b""
    packets = []
    # XMP that outgrows its segment goes on in a second packet, in pieces under one GUID.
    pieces: dict[bytes, dict[int, bytes]] = defaultdict(dict)
    for segment in header(data, at):
        if segment.kind != APP1:
            continue
        if segment.starts_with(data, EXIF):
            exif = exif or segment.read(data, len(EXIF) + 1).removeprefix(EXIF + b"\0")
        elif segment.starts_with(data, XMP):
            packets.append(segment.read(data, len(XMP)))
        elif segment.starts_with(data, MORE_XMP):
            piece = segment.read(data, len(MORE_XMP))
            pieces[piece[:GUID_BYTES]][number(piece, GUID_BYTES + 4, 4)] = piece[GUID_BYTES + 8 :]
    for guid, own in pieces.items():
        if packets and guid in packets[0]:
            packets.append(b"".join(own[offset] for offset in sorted(own)))
    return Metadata(exif, packets)


def with_xmp(data: bytes, xmp: bytes) -> bytes:
    if len(XMP + xmp) > MOST_SEGMENT_BYTES:
        raise TagError("The tags do not fit in the 64 kB that a JPEG has for them.")
    new = b"\xff" + APP1 + struct.pack(">H", len(XMP + xmp) + 2) + XMP + xmp
    start = end = 2
    for segment in header(data):
        if segment.kind == APP1 and segment.starts_with(data, XMP):
            start, end = segment.start - 4, segment.end
            break
        # JFIF and EXIF must come first.
        if segment.kind in (APP0, APP1) and segment.start - 4 == end:
            start = end = segment.end
    tagged = bytearray(data)
    _move_other_pictures(tagged, data, start, len(new) - (end - start))
    tagged[start:end] = new
    return bytes(tagged)


def _move_other_pictures(tagged: bytearray, data: bytes, at: int, growth: int) -> None:
    """Keep the index of a gain map or second frame true when the first picture grows at `at`."""
    for segment in header(data):
        if segment.kind != APP2 or not segment.starts_with(data, MPF):
            continue
        index = Directory(segment.read(data, len(MPF)))
        if Tag.MPF_ENTRIES not in index or not (place := index.place(Tag.MPF_ENTRIES)):
            continue
        first = segment.start + len(MPF) + place.start
        for entry in range(first, first + len(index.content(Tag.MPF_ENTRIES)) - 15, 16):
            size, offset = struct.unpack_from(f"{index.order}II", data, entry + 4)
            # Offsets count from the index itself; the first picture's is 0.
            if not offset:
                size += growth
            elif at > segment.start:
                offset += growth
            struct.pack_into(f"{index.order}II", tagged, entry + 4, size % 2**32, offset % 2**32)
