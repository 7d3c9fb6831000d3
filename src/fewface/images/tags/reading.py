"""The named faces of a photo, from its sidecars and from inside it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from fewface.images.containers.data import TagError
from fewface.images.decoding import open_photo
from fewface.images.formats import is_video
from fewface.images.tags import embedded, regions, sidecars
from fewface.images.tags.merging import added_by_us
from fewface.images.tags.regions import Mark, Region
from fewface.images.tags.xmp import Xmp


def read_regions(path: str | PathLike[str], *, ours: bool = True) -> list[Region]:
    """Each named face once. Where a sidecar and the photo name the same face, the sidecar counts.

    Without `ours`, those that fewface wrote and nobody has changed since are left out.

    Raises
    ------
    TagError
        If some XMP is malformed or too large. Its `regions` are those that the rest gave.
    PhotoError
        If the photo itself cannot be read.
    """
    path = Path(path)
    beside, errors = sidecar_packets(path)
    inside, more_errors = parsed(embedded.packets(path))
    marks: list[Mark] = []
    for packet in beside + inside:
        marks += [one for one in regions.named_faces(packet) if not any(map(one.same_face, marks))]
    if not ours:
        written = [mark for packet in beside + inside for mark in added_by_us(packet)]
        marks = [mark for mark in marks if not any(map(mark.is_copy, written))]
    found = []
    if marks and not is_video(path):
        photo = open_photo(path)
        found = [regions.as_region(mark, photo) for mark in marks]
    for error in errors + more_errors:
        error.regions = found
        raise error
    return found


def sidecar_packets(photo: Path) -> tuple[list[Xmp], list[TagError]]:
    """Those that describe the photo, and why any other could not be read."""
    packets, errors = [], []
    for sidecar in sidecars.sidecars(photo):
        try:
            packet = sidecars.load(sidecar)
        except TagError as error:
            errors.append(error)
            continue
        if not sidecars.is_for_another(packet, sidecar, photo):
            packets.append(packet)
    return packets, errors


def parsed(inside: Iterable[bytes]) -> tuple[list[Xmp], list[TagError]]:
    packets, errors = [], []
    for packet in inside:
        try:
            packets.append(Xmp(packet, embedded.WHERE))
        except TagError as error:
            errors.append(error)
    return packets, errors
