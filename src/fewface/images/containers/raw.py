"""Camera raw files: which TIFFs are such, and where they keep their metadata."""

from fewface.images.containers import jpeg, tiff
from fewface.images.containers.boxes import boxes, find
from fewface.images.containers.data import Data, Metadata, number
from fewface.images.containers.tiff import Directory, Tag

# A colour filter array's values, and linear ones.
SENSOR_DATA = (32803, 34892)
CANON = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
FUJIFILM_PREVIEW = 84


def full_page(data: Data) -> Directory | None:
    """A TIFF's first picture that is not marked as a reduced copy."""
    pages = Directory(data).pages()
    return next((p for p in pages if Tag.WIDTH in p and not p.number(Tag.SUBFILE_TYPE) % 2), None)


def is_raw_tiff(data: Data) -> bool:
    first, page = Directory(data), full_page(data)
    # Canon's and Phase One's files start with a preview that is not marked as one.
    if Tag.DNG_VERSION in first or data[8:11] == b"CR\2" or data[8:12] in (b"IIII", b"MMMM"):
        return True
    return page.number(Tag.PHOTOMETRIC) in SENSOR_DATA if page else Tag.MAKE in first


def metadata(data: Data) -> Metadata:
    if data[:8] == b"FUJIFILM":
        return jpeg.metadata(data, number(data, FUJIFILM_PREVIEW, 4) + 2)
    if data[4:8] != b"ftyp":
        return tiff.metadata(data)
    # Canon's CR3 has a TIFF structure for each directory; the second holds the dates.
    movie = find(data, b"moov")
    canon = next((box for box in boxes(data, movie) if box.starts_with(data, CANON)), None)
    exif = canon and find(data, b"CMT2", canon, len(CANON))
    packets = [box.read(data, len(XMP)) for box in boxes(data) if box.starts_with(data, XMP)]
    return Metadata(exif.read(data) if exif else b"", packets)
