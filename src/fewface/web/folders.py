"""Where on this machine the server may read, and where it writes."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path

from fewface.collection.files import Allowed, within
from fewface.errors import InputError
from fewface.gallery import Gallery
from fewface.images.formats import LITTER, check_paths
from fewface.images.tags.sidecars import sidecars

OUTSIDE = "That is outside the folders that this server may read."
OWNER_ONLY = 0o700


class Folders:
    """Those that were named at the start, and those that the gallery has scanned."""

    def __init__(self, gallery: Gallery, named: Iterable[str | os.PathLike[str]]) -> None:
        check_paths(named := list(named))
        self._gallery, self._named = gallery, list(map(os.path.realpath, named))
        beside = os.path.realpath(gallery.path.parent)
        self.results = Path(beside, f"{gallery.path.stem}-results")

    def roots(self) -> list[str]:
        scanned = self._gallery.scanned_roots() if self._gallery.exists() else []
        roots = {*self._named, *scanned}
        is_held = within(roots)
        return sorted(
            root for root in roots if root == os.sep or not is_held(str(Path(root).parent))
        )

    def allowed(self) -> Allowed:
        """Tells whether a path and its sidecars, with every link followed, may be read."""
        is_held, is_result = within(self.roots()), within([str(self.results)])

        def is_inside(path: str | Path) -> bool:
            real = os.path.realpath(path)
            # Our own copies would be scanned as more photos.
            return is_held(real) and not is_result(real)

        return lambda path: is_inside(path) and all(map(is_inside, sidecars(path)))

    def checked(self, paths: Sequence[str]) -> list[str]:
        """The same paths. Whether one that is refused exists is not told."""
        if paths and not all(map(_is_path, paths)):
            raise InputError("Give each path in full, from the root.")
        if paths and not all(map(self.allowed(), paths)):
            raise InputError(OUTSIDE, "outside-folders")
        return list(paths)

    def scanned(self, paths: Sequence[str]) -> list[str]:
        """As `checked`, and something must have been scanned there."""
        if not self._gallery.count_files(self.checked(paths)):
            raise InputError("Nothing was scanned.", "not-scanned")
        return list(paths)

    def inside(self, path: str) -> list[str]:
        """The folders in a folder."""
        (path,), allowed = self.checked([path]), self.allowed()
        if not Path(path).is_dir():
            return []
        try:
            children = [own for own in Path(path).iterdir() if not LITTER.fullmatch(own.name)]
        except OSError as error:
            raise InputError(f"Cannot list {path}: {error.strerror}.") from error
        return sorted(str(own) for own in children if own.is_dir() and allowed(str(own)))

    def new_result(self, kind: str) -> Path:
        """A folder that does not exist yet. Its name holds nobody's."""
        try:
            self.results.mkdir(OWNER_ONLY, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {self.results}: {error.strerror}.") from error
        name = f"{kind}-{datetime.now():%Y-%m-%d}"
        folders = (self.results / f"{name}-{number}" for number in count(1))
        return next(folder for folder in folders if not os.path.lexists(folder))


def _is_path(path: str) -> bool:
    try:
        return b"\0" not in os.fsencode(path) and Path(path).is_absolute()
    except UnicodeEncodeError:
        return False
