"""WebP's chunks."""

import struct
from collections.abc import Iterable, Iterator

from fewface.images.containers.data import Data, Metadata, Part, TagError

EXTENDED, LOSSY, LOSSLESS, XMP = b"VP8X", b"VP8 ", b"VP8L", b"XMP "
HAS_XMP, HAS_ALPHA = 0x04, 0x10


def chunks(data: Data) -> Iterator[Part]:
    at = 12
    while (head := data[at : at + 8])[:3].isalnum() and len(head) == 8:
        length = int.from_bytes(head[4:], "little")
        yield Part(head[:4], at + 8, at + 8 + length)
        at += 8 + length + length % 2


def assembled(parts: Iterable[tuple[bytes, bytes]]) -> bytes:
    """A file of these kinds of chunk, with these contents."""
    body = b"".join(
        kind + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)
        for kind, content in parts
    )
    return b"RIFF" + struct.pack("<I", len(body) + 4) + b"WEBP" + body


def metadata(data: Data) -> Metadata:
    parts = list(chunks(data))
    exif = next((part.read(data) for part in parts if part.kind == b"EXIF"), b"")
    packets = [part.read(data) for part in parts if part.kind == XMP]
    return Metadata(exif.removeprefix(b"Exif\0\0"), packets)


def with_xmp(data: bytes, xmp: bytes) -> bytes:
    parts = [(part.kind, data[part.start : part.end]) for part in chunks(data) if part.kind != XMP]
    header = parts.pop(0)[1] if parts[0][0] == EXTENDED else _extended_header(*parts[0])
    return assembled([(EXTENDED, bytes([header[0] | HAS_XMP]) + header[1:]), *parts, (XMP, xmp)])


def _extended_header(kind: bytes, picture: bytes) -> bytes:
    """What a plain file needs before it can hold metadata: flags, and its sides less one."""
    if kind == LOSSY:
        width, height = (side % 2**14 - 1 for side in struct.unpack_from("<HH", picture, 6))
        flags = 0
    elif kind == LOSSLESS:
        (bits,) = struct.unpack_from("<I", picture, 1)
        width, height, flags = bits % 2**14, (bits >> 14) % 2**14, HAS_ALPHA * (bits >> 28 & 1)
    else:
        raise TagError("This WebP does not start with its picture.")
    return struct.pack("<I", flags) + width.to_bytes(3, "little") + height.to_bytes(3, "little")
