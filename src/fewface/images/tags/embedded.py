"""The metadata inside a file, whatever its format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fewface.errors import PhotoError
from fewface.images.containers import gif, heif, jpeg, png, raw, tiff, webp
from fewface.images.containers.data import Data, FileBytes, Metadata
from fewface.images.formats import open_file
from fewface.images.signatures import HEADER_BYTES, RAW, format_of

WHERE = "The XMP in the photo"
READERS: dict[str | None, Callable[[Data], Metadata]] = {
    "JPEG": jpeg.metadata,
    "PNG": png.metadata,
    "AVIF": heif.metadata,
    "HEIC": heif.metadata,
    "WebP": webp.metadata,
    "TIFF": tiff.metadata,
    "GIF": gif.metadata,
    RAW: raw.metadata,
}
WRITERS: dict[str | None, Callable[[bytes, bytes], bytes]] = {
    "JPEG": jpeg.with_xmp,
    "PNG": png.with_xmp,
    "WebP": webp.with_xmp,
    "TIFF": tiff.with_xmp,
}


@contextmanager
def contents(path: Path) -> Iterator[Data]:
    try:
        with open_file(path) as file:
            yield FileBytes(file)
    except OSError as error:
        raise PhotoError(f"Cannot be read: {error.strerror}.") from error


def kind_of(data: Data) -> str | None:
    return format_of(data[:HEADER_BYTES])


def metadata(data: Data) -> Metadata:
    reader = READERS.get(kind_of(data))
    return reader(data) if reader else Metadata()


def packets(path: Path) -> list[bytes]:
    with contents(path) as data:
        return list(metadata(data).xmp)
