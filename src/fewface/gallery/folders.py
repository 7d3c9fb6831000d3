"""Which folder names the person. A layout that reads two ways is refused, not guessed at."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fewface.errors import InputError
from fewface.images import is_photo

# As in Ada/2019 and Ada/2021-06 Rome.
DATED = re.compile(r"\b(19|20)\d\d\b")


def name_files(root: Path, files: Sequence[Path], one_of_several: bool) -> list[str | None]:
    """The person of each file under `root`; None where it is in no person's folder.

    A root that is `one_of_several`, as from the shell's people/*, may itself be a person.
    """
    routes = [file.relative_to(root).parts[:-1] for file in files]
    photos = [route for file, route in zip(files, routes, strict=True) if is_photo(file)]
    nested = [route for route in photos if (_undated(route) if one_of_several else route)]
    loose = len(photos) - len(nested)
    like_one_person = loose > len(nested) or len({route[0] for route in nested}) < 2
    if one_of_several and loose and like_one_person and root.is_dir():
        return [Path(os.path.abspath(root)).name] * len(files)  # noqa: PTH100
    if nested and loose and (like_one_person or one_of_several):
        raise InputError(
            f"{root} holds photos as well as folders, such as {nested[0][0]!r}. If all are of one "
            "person, use --name NAME. If each folder is a person, move the loose photos out."
        )
    deep = [route for route in nested if _undated(route[1:])]
    if len(deep) > len(nested) / 2:
        outer, inner = deep[0][0], _undated(deep[0][1:])[0]
        raise InputError(
            f"In {root}, either {outer!r} or {inner!r} could be the person. Give the folder that "
            f"holds the people's folders, as in '{root / outer}', or one person's with --name NAME."
        )
    return [route[0] if route else None for route in routes]


def _undated(folders: Sequence[str]) -> list[str]:
    return [folder for folder in folders if not DATED.search(folder)]
