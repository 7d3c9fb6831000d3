"""Whose photos the folders given to `enrol` hold."""

import os
from collections.abc import Sequence
from pathlib import Path

from fewface.errors import InputError
from fewface.images import is_photo
from fewface.images.folders import DATED, people_by_route

REMEDY = (
    "Enrol that folder alone: with --name NAME if it is one person's, or without if each folder "
    "in it is a person's."
)


def name_files(root: Path, files: Sequence[Path], one_of_several: bool) -> list[str | None]:
    """The person of each file under `root`; None where it is in no person's folder.

    A root that is `one_of_several`, as from the shell's people/*, is read as a folder in people/.
    """
    routes = [file.relative_to(root).parts[:-1] for file in files]
    if one_of_several and root.is_dir():
        whole = Path(os.path.abspath(root))  # noqa: PTH100
        root, routes = whole.parent, [(whole.name, *route) for route in routes]
    photos = [route for file, route in zip(files, routes, strict=True) if is_photo(file)]
    people = people_by_route(root, photos, REMEDY)
    if people and not one_of_several:
        _require_several_people(root, [people.get(route) for route in photos])
    return [people.get(route) for route in routes]


def _require_several_people(root: Path, names: Sequence[str | None]) -> None:
    """Refuse what is as likely to be one person's folder."""
    people, loose = sorted(set(filter(None, names))), names.count(None)
    if loose and (2 * loose > len(names) or len(people) < 2):
        raise InputError(
            f"{root} holds photos as well as folders, such as {people[0]!r}. If all are of one "
            "person, use --name NAME. If each folder is a person, move the loose photos out."
        )
    if all(map(DATED.match, people)):
        raise InputError(
            f"In {root}, {people[0]!r} could be a date or a person. If all the photos are of one "
            f"person, use --name NAME. If each folder is a person, give them all: {root / '*'}"
        )
