"""What a WebM or MKV file says of itself that OpenCV does not pass on."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from fewface.errors import PhotoError
from fewface.images.containers.data import Data, Part, Track, number

EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
SEGMENT, CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
INFO, DATE = b"\x15\x49\xa9\x66", b"\x44\x61"
TRACKS, TRACK, CODEC = b"\x16\x54\xae\x6b", b"\xae", b"\x86"
# What follows the last frame: losing it loses no picture.
CUES, TAGS = b"\x1c\x53\xbb\x6b", b"\x12\x54\xc3\x67"
# Stands for whatever follows the last element that can be made out.
UNREADABLE = b""


def track(data: Data) -> Track:
    """The first track of pictures."""
    codecs = [part.read(data) for part in _elements(data, (TRACKS, TRACK)) if part.kind == CODEC]
    codec = next((codec for codec in codecs if codec.startswith(b"V_")), None)
    if codecs and codec is None:
        raise PhotoError("This file holds no pictures, only sound or other data.")
    return Track((codec or b"").rstrip(b"\0").decode("latin-1"), _is_cut_off(data))


def created(data: Data) -> datetime | None:
    date = next((part for part in _elements(data, (INFO,)) if part.kind == DATE), None)
    nanoseconds = int.from_bytes(date.read(data)[:8], signed=True) if date else 0
    return EPOCH + timedelta(seconds=nanoseconds // 10**9) if nanoseconds else None


def _is_cut_off(data: Data) -> bool:
    promised, frames_began = 0, False
    for part in _elements(data, (), with_frames=True):
        if part.kind in (CUES, TAGS) and frames_began:
            return False
        frames_began |= part.kind == CLUSTER
        if part.kind == UNREADABLE:
            return not 0 < promised <= part.start
        if part.kind == SEGMENT and part.end > part.start:
            promised = part.end
        elif part.end > len(data):
            return True
    return promised > len(data)


def _elements(data: Data, entered: tuple[bytes, ...], with_frames: bool = False) -> Iterator[Part]:
    """In the file's order, going into the segment, those `entered` and any of unknown length.

    A live recording gives no lengths to its segment and clusters; such an element is empty here.
    """
    at = 0
    while at < len(data):
        # The place of the first set bit gives the length of an id, and then of a length.
        kind = data[at : at + 9 - number(data, at, 1).bit_length()]
        width = 9 - number(data, at + len(kind), 1).bit_length()
        start = at + len(kind) + width
        if len(kind) > 4 or width > 8 or start > len(data):
            yield Part(UNREADABLE, at, len(data))
            return
        if kind == CLUSTER and not with_frames:
            return
        unknown = 2 ** (7 * width) - 1
        length = number(data, start - width, width) & unknown
        end = start if length == unknown else start + length
        yield Part(kind, start, end)
        at = start if kind in (SEGMENT, *entered) else end
