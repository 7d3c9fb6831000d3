"""Finding the photos that a list names."""

import os
from pathlib import Path

from fewface.errors import InputError
from fewface.spelling import fold


class PhotoFolder:
    """Finds listed files, which Windows or macOS may spell in another case or composition."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._contents: dict[Path, dict[str, list[Path]]] = {}

    def find(self, listed: str, place: str) -> Path:
        found = self.root
        for part in Path(listed.replace("\\", "/")).parts:
            alike = [] if os.path.lexists(found / part) else self._children(found).get(fold(part))
            found = alike[0] if alike and len(alike) == 1 else found / part
        # Unlike Path.is_file, this raises nothing at a name that is too long.
        if not os.path.isfile(found):  # noqa: PTH113
            raise InputError(f"{place}: there is no photo at {found}.")
        return found

    def _children(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._contents:
            by_spelling = self._contents[folder] = {}
            for child in folder.glob("*") if os.path.isdir(folder) else ():  # noqa: PTH112
                by_spelling.setdefault(fold(child.name), []).append(child)
        return self._contents[folder]
