"""Whose photos the folders given to `enrol` hold."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from fewface.errors import InputError
from fewface.images.folders import Route, is_dated, people_by_route

REMEDY = "Enrol that folder alone: under a name if it is one person's, or as a folder of people."


def name_files(
    files: Mapping[Path, Sequence[Path]], is_photo: Callable[[Path], bool]
) -> dict[Path, str | None]:
    """The person of each of the files under some roots; None where it is in no person's folder.

    Several roots, as from the shell's people/*, are read as folders in people/.
    """
    routes: dict[Path, Route] = {}
    for root, own in files.items():
        above = (Path(os.path.abspath(root)).name,) if len(files) > 1 else ()  # noqa: PTH100
        routes |= {file: (*above, *file.relative_to(root).parts)[:-1] for file in own}
    photos = [route for file, route in routes.items() if is_photo(file)]
    root = next(iter(files)) if len(files) == 1 else Path()
    people = people_by_route(root, photos, REMEDY)
    if people and len(files) == 1:
        _require_several_people(root, [people.get(route) for route in photos])
    return {file: people.get(route) for file, route in routes.items()}


def _require_several_people(root: Path, names: Sequence[str | None]) -> None:
    """Refuse what is as likely to be one person's folder."""
    people, loose = sorted(set(filter(None, names))), names.count(None)
    if loose and (2 * loose > len(names) or len(people) < 2):
        raise InputError(
            f"{root} holds photos as well as folders, such as {people[0]!r}. If all are of one "
            "person, give their name. If each folder is a person, move the loose photos out.",
            "ambiguous-folders",
        )
    if all(map(is_dated, people)):
        raise InputError(
            f"In {root}, {people[0]!r} could be a date or a person. If all the photos are of one "
            f"person, give their name. If each folder is a person, give them all: {root / '*'}",
            "ambiguous-folders",
        )
