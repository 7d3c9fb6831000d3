"""Write face tags beside a photo, or into a copy of it. The photo itself is never changed.

`regions` is always the whole list: what an earlier call added and is not in it is taken out. Each
name also becomes a keyword and a `PersonInImage`. A face that another program has named keeps its
region, and one that it found but did not name gets the name. Every function raises TagError if
XMP that it would have to replace is malformed or too large.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from os import PathLike
from pathlib import Path

from fewface.images.containers.data import TagError
from fewface.images.containers.raw import is_raw_tiff
from fewface.images.decoding import open_photo
from fewface.images.encoded import as_photo_error
from fewface.images.signatures import RAW
from fewface.images.tags import embedded, sidecars, xmp
from fewface.images.tags.merging import OUR_WORDS, merge
from fewface.images.tags.reading import parsed
from fewface.images.tags.regions import REGIONS, Region
from fewface.images.tags.xmp import Xmp


def write_sidecar(path: str | PathLike[str], regions: Iterable[Region]) -> Path:
    """Update the photo's sidecars, or make one if there are regions. Returns `sidecar_path`."""
    merged = _merged_sidecars(Path(path), list(regions))
    for sidecar, packet, changed in merged:
        if changed:
            sidecars.save(sidecar, bytes(packet))
    return merged[0][0]


def sidecar_bytes(path: str | PathLike[str], regions: Iterable[Region]) -> bytes:
    """What `write_sidecar` would leave in the sidecar, for one beside a copy of the photo."""
    _, packet, _ = _merged_sidecars(Path(path), list(regions))[0]
    return bytes(packet)


def with_tags(path: str | PathLike[str], regions: Iterable[Region]) -> bytes:
    """A JPEG, PNG, WebP or TIFF file with the tags inside it, and its pixel data as they were.

    Raises
    ------
    TagError
        Also for any other format, and where the tags do not fit: a sidecar can take them.
    """
    with embedded.contents(Path(path)) as file:
        kind = embedded.kind_of(file)
        if kind == "TIFF" and is_raw_tiff(file):
            kind = RAW
        if kind not in embedded.WRITERS:
            raise TagError(f"Tags cannot be put inside this format ({kind or 'unknown'}).")
        data = file[:]
    photo = open_photo(data)
    packet, *others = (Xmp(one, embedded.WHERE) for one in embedded.metadata(data).xmp or [b""])
    if any(xmp.field(other.root, name) for other in others for name in (REGIONS, *OUR_WORDS)):
        raise TagError("This photo's tags are in a second XMP packet, which cannot be changed.")
    if not merge(packet, list(regions), lambda: photo, None):
        return data
    with as_photo_error():
        return embedded.WRITERS[kind](data, bytes(packet))


def _merged_sidecars(path: Path, regions: Sequence[Region]) -> list[tuple[Path, Xmp, bool]]:
    """Each of the photo's own, since programs differ in which they read, and whether it changed."""
    packets = {sidecar: sidecars.load(sidecar) for sidecar in sidecars.own_sidecars(path)}
    if not packets:
        new = sidecars.sidecar_path(path)
        packets = {new: sidecars.blank(new, path)}
    inside, _ = parsed(embedded.packets(path)[:1] if regions else [])
    photo = cache(partial(open_photo, path))
    return [
        (sidecar, packet, merge(packet, regions, photo, inside[0] if inside else None))
        for sidecar, packet in packets.items()
    ]
