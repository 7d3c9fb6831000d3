"""When a photo or video was taken."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from os import PathLike
from pathlib import Path

from fewface.errors import PhotoError
from fewface.images.containers import matroska, mp4
from fewface.images.containers.data import Data
from fewface.images.containers.tiff import Directory, Tag
from fewface.images.signatures import MP4, VIDEOS
from fewface.images.tags import embedded, xmp
from fewface.images.tags.reading import parsed, sidecar_packets
from fewface.images.tags.xmp import Xmp

TAKEN = ("exif:DateTimeOriginal", "photoshop:DateCreated")
# EXIF's form and XMP's. What follows, a zone perhaps, does not change the time on the clock.
DATE = re.compile(r"(\d{4})[-:](\d\d)[-:](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?")


def taken_at(path: str | PathLike[str]) -> datetime | None:
    """The time on the camera's clock, without a zone; None if nothing readable gives it.

    A sidecar counts first, since that is where a date is corrected. A video that gives only UTC
    is put into this machine's zone.
    """
    path = Path(path)
    with suppress(PhotoError), embedded.contents(path) as data:
        return next(filter(None, _dates(path, data)), None)
    return None


def _dates(path: Path, data: Data) -> Iterator[datetime | None]:
    beside, _ = sidecar_packets(path)
    yield from _in_xmp(beside, *TAKEN)
    if (kind := embedded.kind_of(data)) in VIDEOS:
        with suppress(ValueError, OverflowError, OSError):
            created = (mp4 if kind == MP4 else matroska).created(data)
            yield created and created.astimezone().replace(tzinfo=None)
        return
    metadata = embedded.metadata(data)
    first = Directory(metadata.exif)
    exif = Directory(metadata.exif, first.number(Tag.EXIF))
    # Raw files may have the dates in their first directory.
    yield from (_date(tags.content(Tag.TAKEN).decode("latin-1")) for tags in (exif, first))
    inside, _ = parsed(metadata.xmp)
    yield from _in_xmp(inside, *TAKEN)
    yield _date(exif.content(Tag.DIGITISED).decode("latin-1"))
    yield from _in_xmp(beside + inside, "xmp:CreateDate")


def _in_xmp(packets: list[Xmp], *names: str) -> Iterator[datetime | None]:
    return (_date(xmp.text(packet.root, name)) for packet in packets for name in names)


def _date(text: str) -> datetime | None:
    # A camera whose clock was never set writes zeros.
    with suppress(ValueError):
        if found := DATE.match(text):
            year, month, day, hour, minute, second = map(int, found.groups("0"))
            return datetime(year, month, day, hour, minute, second)
    return None
