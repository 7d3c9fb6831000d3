"""Face regions in a packet, as the Metadata Working Group and Microsoft write them."""

import math
from collections.abc import Iterator
from typing import NamedTuple
from xml.dom.minidom import Element

from fewface.images.encoded import EncodedPhoto
from fewface.images.orientation import Area
from fewface.images.pixels import Box
from fewface.images.tags import xmp
from fewface.images.tags.xmp import Xmp

REGIONS, LIST, NAME = "mwg-rs:Regions", "mwg-rs:RegionList", "mwg-rs:Name"
DIMENSIONS = "mwg-rs:AppliedToDimensions"


class Region(NamedTuple):
    """A face in a photo, with its box in upright pixels."""

    name: str | None
    box: Box


class Mark(NamedTuple):
    """A face in the pixels as stored, before they are turned upright. `name` may be ""."""

    name: str
    area: Area

    def same_face(self, other: "Mark") -> bool:
        """Programs draw a face tighter or looser, but round the same middle."""
        holds = (_holds_middle(self.area, other.area), _holds_middle(other.area, self.area))
        return any(holds) if self.name and self.name == other.name else all(holds)

    def is_copy(self, other: "Mark") -> bool:
        return self.name == other.name and self.same_face(other)


def _holds_middle(area: Area, other: Area) -> bool:
    left, top, right, bottom = area
    return left < (other[0] + other[2]) / 2 < right and top < (other[1] + other[3]) / 2 < bottom


def mwg_faces(packet: Xmp) -> Iterator[tuple[Mark, Element]]:
    for item in xmp.items(xmp.field(packet.root, REGIONS), LIST):
        shape = xmp.field(item, "mwg-rs:Area")
        x, y, w, h = (_number(xmp.text(shape, f"stArea:{key}")) for key in "xywh")
        if xmp.text(shape, "stArea:unit") == "pixel":
            width, height = _dimensions(packet)
            x, y, w, h = x / width, y / height, w / width, h / height
        is_face = xmp.text(item, "mwg-rs:Type").lower() in ("face", "")
        if is_face and (area := _area(x - w / 2, y - h / 2, w, h)):
            yield Mark(xmp.text(item, NAME), area), item


def microsoft_faces(packet: Xmp) -> Iterator[tuple[Mark, Element]]:
    """The named ones."""
    for item in xmp.items(xmp.field(packet.root, "MP:RegionInfo"), "MPRI:Regions"):
        numbers = [_number(part) for part in xmp.text(item, "MPReg:Rectangle").split(",")]
        name = xmp.text(item, "MPReg:PersonDisplayName")
        if name and len(numbers) == 4 and (area := _area(*numbers)):
            yield Mark(name, area), item


def named_faces(packet: Xmp) -> list[Mark]:
    """Each once. Where the two lists disagree, MWG's counts: programs forget to turn the other."""
    mwg = [mark for mark, _ in mwg_faces(packet) if mark.name]
    microsoft = [
        mark
        for mark, _ in microsoft_faces(packet)
        if not any(mark.name == other.name or mark.same_face(other) for other in mwg)
    ]
    faces: list[Mark] = []
    for mark in mwg + microsoft:
        if not any(map(mark.is_copy, faces)):
            faces.append(mark)
    return faces


def add_face(packet: Xmp, mark: Mark, photo: EncodedPhoto) -> None:
    regions = xmp.field(packet.root, REGIONS) or xmp.add_structure(packet.root, REGIONS)
    if xmp.field(regions, DIMENSIONS) is None:
        dimensions = xmp.add_structure(regions, DIMENSIONS)
        for key, side in zip("wh", photo.turn.size(photo.size), strict=True):
            xmp.add_text(dimensions, f"stDim:{key}", str(side))
        xmp.add_text(dimensions, "stDim:unit", "pixel")
    item = xmp.add_item(regions, LIST)
    if mark.name:
        xmp.add_text(item, NAME, mark.name)
    xmp.add_text(item, "mwg-rs:Type", "Face")
    left, top, right, bottom = mark.area
    shares = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    shape = xmp.add_structure(item, "mwg-rs:Area")
    for key, share in zip("xywh", shares, strict=True):
        xmp.add_text(shape, f"stArea:{key}", f"{share:.6f}")
    xmp.add_text(shape, "stArea:unit", "normalized")


def as_region(mark: Mark, photo: EncodedPhoto) -> Region:
    edges = zip(photo.turn.area(mark.area), photo.size * 2, strict=True)
    left, top, right, bottom = (round(share * side) for share, side in edges)
    return Region(mark.name, (left, top, max(right - left, 1), max(bottom - top, 1)))


def as_area(box: Box, photo: EncodedPhoto) -> Area | None:
    """None if the box is not in the photo."""
    area = _area(*(pixels / side for pixels, side in zip(box, photo.size * 2, strict=True)))
    return area and photo.turn.undone.area(area)


def _area(left: float, top: float, width: float, height: float) -> Area | None:
    """The part that lies in the photo."""
    if not math.isfinite(left + top + width + height):
        return None
    area = max(left, 0), max(top, 0), min(left + width, 1), min(top + height, 1)
    return area if area[0] < area[2] and area[1] < area[3] else None


def _dimensions(packet: Xmp) -> tuple[float, float]:
    """NaN where they are not given."""
    dimensions = xmp.field(xmp.field(packet.root, REGIONS), DIMENSIONS)
    width, height = (_number(xmp.text(dimensions, f"stDim:{key}")) or math.nan for key in "wh")
    return width, height


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
