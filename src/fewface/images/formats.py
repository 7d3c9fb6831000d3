"""Which files are photos, and where they are."""

import os
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import IO, NamedTuple

from fewface.errors import InputError, PhotoError

HEADER_BYTES = 32
# Hidden files, what systems keep beside photos (some of it thumbnails), sidecars and galleries.
LITTER = re.compile(
    r"\..*|Icon\r|__MACOSX|@eaDir|#recycle|\$RECYCLE\.BIN|System Volume Information"
    r"|.*\.(aae|xmp|ini|db|db-journal)",
    re.IGNORECASE | re.DOTALL,
)


class Format(NamedTuple):
    """`reader` is the Pillow class, in `module`, for files that start with `signature`."""

    name: str
    signature: bytes
    module: str
    reader: str


# Readers are called directly: Image.open would need a plugin registered and Pillow's pixel limit,
# which is below a recent phone's, raised for the whole process.
FORMATS = (
    Format("JPEG", rb"\xff\xd8\xff", "PIL.JpegImagePlugin", "JpegImageFile"),
    Format("PNG", rb"\x89PNG\r\n\x1a\n", "PIL.PngImagePlugin", "PngImageFile"),
    Format("AVIF", rb"....ftyp(avi[fs]|m[is]f1.*avif)", "PIL.AvifImagePlugin", "AvifImageFile"),
    Format("HEIC", rb"....ftyp(he[iv][cxms]|m[is]f1)", "pillow_heif", "HeifImageFile"),
    Format("WebP", rb"RIFF....WEBP", "PIL.WebPImagePlugin", "WebPImageFile"),
    Format("TIFF", rb"II[*+]\0|MM\0[*+]", "PIL.TiffImagePlugin", "TiffImageFile"),
    Format("GIF", rb"GIF8[79]a", "PIL.GifImagePlugin", "GifImageFile"),
    Format("BMP", rb"BM.{13}\0\0\0", "PIL.BmpImagePlugin", "BmpImageFile"),
    Format("PGM", rb"P[1-6f]\s+[#\d]", "PIL.PpmImagePlugin", "PpmImageFile"),
)
FORMAT_NAMES = ", ".join(kind.name for kind in FORMATS)


def format_of(header: bytes) -> Format | None:
    """The format of a file that starts with `header`, its first HEADER_BYTES."""
    return next((kind for kind in FORMATS if re.match(kind.signature, header, re.DOTALL)), None)


def open_file(path: Path) -> IO[bytes]:
    # Opening a pipe would wait for ever.
    if path.is_fifo() or path.is_char_device():
        raise PhotoError("Not an ordinary file.")
    return path.open("rb")


def is_photo(path: str | PathLike[str]) -> bool:
    """Whether a file starts as a photo does, whatever its name. It may still prove damaged."""
    try:
        with open_file(Path(path)) as file:
            return format_of(file.read(HEADER_BYTES)) is not None
    except (OSError, PhotoError):
        return False


def walk_files(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """The files named and the files under the folders named, each once, in order of name.

    Stray files, broken links and folders that cannot be listed are included, so that `read_photo`
    can give the reason for each. `LITTER` is left out unless named.
    """
    roots = []
    for path in paths:
        # Checked as given: Path would take "", as from an unset variable, for the working folder.
        if not os.path.lexists(path):
            raise InputError(f"No such file or folder: {path or repr(path)}")
        roots.append(Path(path))
    listed: set[Path] = set()
    return list(dict.fromkeys(file for root in roots for file in _walk(root, listed)))


def _walk(path: Path, listed: set[Path]) -> Iterator[Path]:
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path
        return
    folder = path.resolve()
    if folder in listed:
        return
    listed.add(folder)
    for child in children:
        # A link to a folder above would pull in everything beside the one that was asked for.
        leads_up = child.is_symlink() and folder.is_relative_to(os.path.realpath(child))
        if not LITTER.fullmatch(child.name) and not leads_up:
            yield from _walk(child, listed)
