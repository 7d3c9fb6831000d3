"""What an MP4 or MOV file says of itself that OpenCV does not pass on."""

import re
import struct
from datetime import UTC, datetime, timedelta

from fewface.errors import PhotoError
from fewface.images.containers.boxes import Fields, boxes, find
from fewface.images.containers.data import Data, Part, Track, number
from fewface.images.orientation import BY_EXIF

EPOCH = datetime(1904, 1, 1, tzinfo=UTC)
# The signs of a display matrix that mirrors, which OpenCV would take for one that only turns.
MIRRORS = {(-1, 0, 0, 1): 2, (1, 0, 0, -1): 4, (0, 1, 1, 0): 5, (0, -1, -1, 0): 7}
LOCAL_TIME = re.compile(rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?=[+-]\d\d)")
LOCAL_TIME_KEYS = (b"com.apple.quicktime.creationdate", b"\xa9day")


def track(data: Data) -> Track:
    """The first track of pictures."""
    movie = find(data, b"moov")
    if movie is None or movie.end > len(data):
        raise PhotoError(
            "This video has lost its index, as when a recording or a copy is cut short, "
            "so none of it can be read."
        )
    for box in boxes(data, movie):
        handler, header = find(data, b"mdia/hdlr", box), find(data, b"tkhd", box)
        if handler and header and handler.read(data, 8).startswith(b"vide"):
            return _track(data, movie, box, Fields(data, header))
    raise PhotoError("This file holds no pictures, only sound or other data.")


def _track(data: Data, movie: Part, box: Part, header: Fields) -> Track:
    width = 8 if header.version else 4
    # Two dates, the track's number and a spare word; after the length, its layer and volume.
    header.take(2 * width + 8)
    ticks = header.take(width)
    header.take(16)
    a, b, _, c, d = struct.unpack(">5i", header.take(20).to_bytes(20))
    mirror = MIRRORS.get((_sign(a), _sign(b), _sign(c), _sign(d)))
    _, ticks_a_second = _movie_header(data, movie)
    # A file in fragments gives only the length of the first here.
    known = ticks_a_second and 0 < ticks < 256**width - 1 and not find(data, b"mvex", movie)
    samples = find(data, b"mdia/minf/stbl/stsd", box)
    return Track(
        codec=samples.read(data)[12:16].decode("latin-1") if samples else "",
        cut_off=any(
            part.end > len(data) for part in boxes(data) if part.kind in (b"mdat", b"moof")
        ),
        duration=ticks / ticks_a_second if known else None,
        mirror=BY_EXIF[mirror] if mirror else None,
    )


def _sign(value: int) -> int:
    return (value > 0) - (value < 0)


def _movie_header(data: Data, movie: Part) -> tuple[int, int]:
    """The seconds from EPOCH to its making, and the ticks in a second."""
    header = find(data, b"mvhd", movie)
    if header is None:
        return 0, 0
    width = 8 if number(data, header.start, 1) else 4
    return number(data, header.start + 4, width), number(data, header.start + 4 + 2 * width, 4)


def created(data: Data) -> datetime | None:
    """The time on the camera's clock where the file has it, without a zone; else in UTC."""
    movie = find(data, b"moov")
    if movie is None:
        return None
    for box in boxes(data, movie):
        notes = box.read(data) if box.kind in (b"meta", b"udta") else b""
        for key in LOCAL_TIME_KEYS:
            if found := LOCAL_TIME.search(notes.partition(key)[2]):
                return datetime.fromisoformat(found[0].decode())
    seconds, _ = _movie_header(data, movie)
    return EPOCH + timedelta(seconds=seconds) if seconds else None
