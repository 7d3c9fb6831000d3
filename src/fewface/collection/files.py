"""Telling, without decoding it, whether a file is one that was scanned."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fewface.images.formats import open_file, walk_names

# Of a larger file, which can only be a video, the digest covers each end.
MOST_HASHED = 2**27

# Says, by its path, whether a file may be read.
Allowed = Callable[[str], bool]


def any_file(path: str) -> bool:
    return True


class Listed(NamedTuple):
    """A file as it was named, and by its real folder. `stamp` is empty if it cannot be reached."""

    name: str
    path: str
    stamp: str
    sidecars: str

    @property
    def modified(self) -> str:
        return self.stamp.partition(":")[2]


def list_files(paths: Iterable[str], outside: Path | None = None) -> list[Listed]:
    """The files under `paths`, each once, less those in the folder `outside`."""
    real_folder, sidecars_in = cache(os.path.realpath), cache(_sidecar_stamps)
    found: dict[str, Listed] = {}
    for name in walk_names(paths):
        folder, base = os.path.split(name)
        folder, stamp = real_folder(folder), ""
        with suppress(OSError):
            stamp = file_stamp(os.stat(name))  # noqa: PTH116
        beside = sidecars_in(folder)
        sidecars = beside.get(base, "") + beside.get(base.rpartition(".")[0], "") if beside else ""
        path = os.path.join(folder, base)  # noqa: PTH118
        found.setdefault(path, Listed(name, path, stamp, sidecars))
    is_excluded = within([os.path.realpath(outside)] if outside else [])
    return [file for file in found.values() if not is_excluded(file.path)]


def real_paths(paths: Iterable[str]) -> Iterator[str]:
    """As `Listed.path` would give them. They need not exist any more."""
    for path in map(Path, paths):
        yield os.path.realpath(path)
        if path.is_symlink():
            yield str(Path(os.path.realpath(path.parent), path.name))


def within(roots: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether a path is a root or under one. A shell's `*.jpg` gives a root a file."""
    known = {root.rstrip(os.sep) for root in roots}

    def is_within(path: str) -> bool:
        while path and path not in known:
            path = path.rpartition(os.sep)[0]
        return path in known

    return is_within


def contents_digest(path: str) -> bytes:
    with open_file(Path(path)) as file:
        if (size := file.seek(0, os.SEEK_END)) <= MOST_HASHED:
            file.seek(0)
            return hashlib.file_digest(file, "sha256").digest()[:16]  # type: ignore[call-overload]
        digest = hashlib.sha256(str(size).encode())
        for start in 0, size - MOST_HASHED // 8:
            file.seek(start)
            digest.update(file.read(MOST_HASHED // 8))
        return digest.digest()[:16]


def file_stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns};"


def _sidecar_stamps(folder: str) -> dict[str, str]:
    """By the name that is left without `.xmp`."""
    with suppress(OSError), os.scandir(folder) as entries:
        sidecars = (entry for entry in entries if entry.name.lower().endswith(".xmp"))
        return {entry.name[:-4]: file_stamp(entry.stat()) for entry in sidecars if entry.is_file()}
    return {}
