"""Which files are photos or videos, and where they are."""

import os
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import IO

from fewface.errors import InputError, PhotoError
from fewface.images.signatures import DECODERS, HEADER_BYTES, VIDEOS, format_of

SIDECAR = re.compile(r".*\.(aae|xmp)", re.IGNORECASE | re.DOTALL)
# Hidden files, what systems keep beside photos (some of it thumbnails), sidecars and galleries.
LITTER = re.compile(
    r"\..*|Icon\r|__MACOSX|@eaDir|#recycle|\$RECYCLE\.BIN|System Volume Information"
    rf"|{SIDECAR.pattern}|.*\.(ini|db|db-journal)",
    re.IGNORECASE | re.DOTALL,
)


def open_file(path: Path) -> IO[bytes]:
    # Opening a pipe would wait for ever.
    if path.is_fifo() or path.is_char_device():
        raise PhotoError("Not an ordinary file.")
    return path.open("rb")


def is_photo(path: str | PathLike[str]) -> bool:
    """Whether a file starts as a photo does, whatever its name. It may still prove damaged."""
    return format_of(_header(path)) in DECODERS


def is_video(path: str | PathLike[str]) -> bool:
    """Whether a file starts as an MP4, MOV, WebM or MKV does, whatever its name."""
    return format_of(_header(path)) in VIDEOS


def _header(path: str | PathLike[str]) -> bytes:
    try:
        with open_file(Path(path)) as file:
            return file.read(HEADER_BYTES)
    except (OSError, PhotoError):
        return b""


def check_paths(paths: Iterable[str | PathLike[str]]) -> None:
    for path in paths:
        # Checked as given: Path would take "", as from an unset variable, for the working folder.
        if not os.path.lexists(path):
            raise InputError(f"No such file or folder: {path or repr(path)}")


def walk_files(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    return list(map(Path, walk_names(paths)))


def walk_names(paths: Iterable[str | PathLike[str]]) -> list[str]:
    """The files named and the files under the folders named, each once, in order of name.

    Stray files, broken links and folders that cannot be listed are included, so that `read_photo`
    can give the reason for each. `LITTER` is left out unless named.
    """
    check_paths(paths := list(paths))
    roots = (str(Path(path)) for path in paths)
    listed: set[Path] = set()
    return list(dict.fromkeys(file for root in roots for file in _walk(root, listed)))


def _walk(path: str, listed: set[Path]) -> Iterator[str]:
    try:
        with os.scandir(path) as entries:
            children = sorted(entries, key=lambda entry: entry.name)
    except OSError:
        yield path
        return
    folder = Path(os.path.realpath(path))
    if folder in listed:
        return
    listed.add(folder)
    for child in children:
        if LITTER.fullmatch(child.name):
            continue
        name = child.name if path == os.curdir else child.path
        if child.is_file(follow_symlinks=False):
            yield name
        # A link to a folder above would pull in everything beside the one that was asked for.
        elif not (child.is_symlink() and folder.is_relative_to(os.path.realpath(child))):
            yield from _walk(name, listed)
