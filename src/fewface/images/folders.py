"""Which folder names a photo's person. A layout that reads two ways is refused, not guessed at."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from fewface.errors import InputError

# The folders that lead to a photo.
Route = tuple[str, ...]

# As in Ada/2019 and Ada/2021-06 Rome.
DATED = re.compile(r"\b(19|20)\d\d\b")
# Words for a view, a sitting or a collection, as in Ada/front, Ada/left side and train/Ada.
NOBODY = re.compile(
    r"((front(al)?|side|profile|left|right|old|session|train(ing)?|test|people|faces"
    r"|(photo|picture|image|portrait|crop|original)s?)[\W\d_]*)+",
    re.IGNORECASE,
)


def people_by_route(root: Path, routes: Iterable[Route], remedy: str) -> dict[Route, str]:
    """The person of each route from `root` that has one: its first folder that may be a name.

    `routes` has an item a photo. A folder may hold a person's albums or a group's people; where
    its own photos do not show which, the error ends with `remedy`.
    """
    by_folder: dict[Route, list[Route]] = defaultdict(list)
    for route in routes:
        depth = next((i for i, name in enumerate(route, 1) if not NOBODY.fullmatch(name)), 0)
        if depth:
            by_folder[route[:depth]].append(route)
    for folder, inside in by_folder.items():
        rivals = [name for route in inside if (name := _first_name(route[len(folder) :]))]
        own = len(inside) - len(rivals)
        if not own or (own <= len(rivals) and len(set(rivals)) > 1):
            raise InputError(
                f"In {root.joinpath(*folder)}, either {folder[-1]!r} or {rivals[0]!r} could be "
                f"the person. {remedy}"
            )
    return {route: folder[-1] for folder, inside in by_folder.items() for route in inside}


def _first_name(route: Route) -> str | None:
    return next(
        (name for name in route if not (NOBODY.fullmatch(name) or DATED.search(name))), None
    )
