"""Which photo is whose, before any is read."""

import re
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fewface.errors import InputError
from fewface.gallery.folders import name_files
from fewface.images.formats import LITTER, is_photo, walk_files
from fewface.names import Identity, clean_name, name_key
from fewface.recognition.sources import NO_PHOTOS, Labelled, label

NOT_IN_A_FOLDER = "It is not inside a person's folder."
# As in ada-1.jpg, Ada_02.jpg, Ada (2).jpg and Ada copy.jpg.
COUNTER = re.compile(r"(?<=\D)[-_ .]*(\(?\d{1,4}\)?|[-_ ]copy( \d+)?)$", re.IGNORECASE)
PHOTO_NAME = re.compile(
    r".*\.(jpe?g|jfif|mpo|png|heic|heif|avif|webp|tiff?|gif|bmp|p[gp]m|dng|cr[23]|nef|arw|raf|orf|rw2)",
    re.IGNORECASE | re.DOTALL,
)


class Request(NamedTuple):
    """A photo to enrol; `person` is None for a stranger's. A `fault` rules it out unread."""

    person: Identity | None
    photo: Labelled
    fault: str = ""


class Planned(NamedTuple):
    """A file's person, or why it has none."""

    path: str
    name: str | None
    reason: str = ""


def requests_from_folders(
    paths: Sequence[str | PathLike[str]], by_file_name: bool
) -> list[Request]:
    """Name each photo after the folder of its person, or after its own file."""
    planned = _plan({Path(root): walk_files([root]) for root in paths}, by_file_name, is_photo)
    if not planned:
        raise InputError(NO_PHOTOS)
    if not any(name for _, name, _ in planned):
        raise InputError(
            "Nothing says who is in these photos. Give a folder that holds a folder a person, or "
            "one person's name, or name each photo after its file.",
            "nobody-named",
        )
    return [
        Request(Identity(name, None, {}) if name else None, label(path), reason)
        for path, name, reason in planned
    ]


def plan_enrolment(paths: Iterable[str], *, by_file_name: bool = False) -> list[Planned]:
    """Whose photos `enrol_folder` would take these for, by their relative paths alone.

    It is for files that are not on this machine. Litter is left out, and a folder that holds
    photos alone is one person's.
    """
    files: dict[Path, list[Path]] = {}
    for parts in (PurePosixPath(path).parts for path in sorted(paths)):
        if parts and not any(map(LITTER.fullmatch, parts[1:])):
            files.setdefault(Path(parts[0]), []).append(Path(*parts))

    def looks_like_photo(path: Path) -> bool:
        return bool(PHOTO_NAME.fullmatch(path.name))

    # A stray file beside a folder does not make that folder a person's.
    files = {root: own for root, own in files.items() if any(map(looks_like_photo, own))}
    planned = _plan(files, by_file_name, looks_like_photo)
    if len(files) == 1 and not any(name for _, name, _ in planned):
        ((root, own),) = files.items()
        planned = [_planned(path, None if path == root else root.name) for path in own]
    return [one._replace(path=Path(one.path).as_posix()) for one in planned]


def _plan(
    files: dict[Path, list[Path]], by_file_name: bool, is_photo: Callable[[Path], bool]
) -> list[Planned]:
    if by_file_name:
        return [_planned(file, file.stem) for own in files.values() for file in own]
    return [_planned(file, name) for file, name in name_files(files, is_photo).items()]


def _planned(file: Path, name: str | None) -> Planned:
    try:
        return (
            Planned(str(file), None, NOT_IN_A_FOLDER)
            if name is None
            else Planned(str(file), clean_name(name))
        )
    except InputError as error:
        return Planned(str(file), None, str(error))


def without_counter(name: str) -> str:
    return COUNTER.sub("", name).strip() or name


def series_key(name: str) -> str:
    """Shared by names that differ only by a counter. Their files must be enrolled in one call."""
    return name_key(without_counter(name))
