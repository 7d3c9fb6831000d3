"""PNG's chunks."""

import struct
import zlib
from collections.abc import Iterator

from fewface.images.containers.data import MOST_XMP_BYTES, Data, Metadata, Part, number

SIGNATURE = b"\x89PNG\r\n\x1a\n"
TEXTS = (b"tEXt", b"zTXt", b"iTXt")
XMP = b"XML:com.adobe.xmp"
# ImageMagick and GIMP keep metadata as text, in hexadecimal.
HEX_XMP = b"Raw profile type xmp"
HEX_EXIF = (b"Raw profile type exif", b"Raw profile type APP1")
MOST_KEYWORD_BYTES = 80


def chunks(data: Data) -> Iterator[Part]:
    at = len(SIGNATURE)
    while (kind := data[at + 4 : at + 8]).isalpha() and kind != b"IEND":
        end = at + 8 + number(data, at, 4)
        yield Part(kind, at + 8, end)
        at = end + 4


def chunk(kind: bytes, content: bytes) -> bytes:
    check = zlib.crc32(content, zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(content)), kind, content, struct.pack(">I", check)])


def metadata(data: Data) -> Metadata:
    exif = b""
    packets = []
    for part in chunks(data):
        keyword = _keyword(data, part)
        if part.kind == b"eXIf":
            exif = part.read(data)
        elif keyword == XMP:
            packets.append(_text(data, part))
        elif keyword == HEX_XMP:
            packets.append(_from_hex(_text(data, part)))
        elif keyword in HEX_EXIF:
            exif = exif or _from_hex(_text(data, part))
    return Metadata(exif.removeprefix(b"Exif\0\0"), packets)


def with_xmp(data: bytes, xmp: bytes) -> bytes:
    parts = list(chunks(data))
    old = next((part for part in parts if _keyword(data, part) in (XMP, HEX_XMP)), None)
    rest = data[: old.start - 8] + data[old.end + 4 :] if old else data
    # Straight after the header: some readers stop at the pixels.
    at = parts[0].end + 4
    return rest[:at] + chunk(b"iTXt", XMP + bytes(5) + xmp) + rest[at:]


def _keyword(data: Data, part: Part) -> bytes | None:
    if part.kind not in TEXTS:
        return None
    return data[part.start : min(part.end, part.start + MOST_KEYWORD_BYTES)].partition(b"\0")[0]


def _text(data: Data, part: Part) -> bytes:
    """What cannot be unpacked is given as it is, to be refused as XMP."""
    stored = part.read(data, len(_keyword(data, part) or b"") + 1)
    if part.kind == b"tEXt":
        return stored
    packed = part.kind == b"zTXt" or stored.startswith(b"\1")
    text = stored[1:] if part.kind == b"zTXt" else stored[2:].split(b"\0", 2)[-1]
    try:
        return zlib.decompressobj().decompress(text, MOST_XMP_BYTES + 1) if packed else text
    except zlib.error:
        return text


def _from_hex(text: bytes) -> bytes:
    try:
        return bytes.fromhex(text.split(b"\n", 3)[-1].decode())
    except ValueError:
        return text
