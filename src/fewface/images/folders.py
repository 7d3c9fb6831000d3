"""Which folder names a photo's person. A layout that reads two ways is refused, not guessed at."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from fewface.errors import InputError

# The folders that lead to a photo.
Route = tuple[str, ...]

# As in Ada/2021-06 Rome and Ada/20210614.
DATE = re.compile(r"(19|20)\d\d([-_. ](0[1-9]|1[0-2])|(0[1-9]|1[0-2])[0-3]\d)(?!\d)")
# As in Ada/2019 and Ada/Rome 2019, but also in Class/2019-001 and Juniors/Ada (2009).
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
# Words for a view, a sitting or a collection, as in Ada/front, Ada/left side and train/Ada.
NOBODY = re.compile(
    r"((front(al)?|side|profile|left|right|old|session|train(ing)?|val(id(ation)?)?|test(?!\W*\d)"
    r"|people|faces|(photo|picture|image|portrait|crop|original)s?)[\W\d_]*)+",
    re.IGNORECASE,
)


def is_dated(name: str) -> bool:
    return bool(DATE.match(name) or YEAR.search(name))


def people_by_route(root: Path, routes: Sequence[Route], remedy: str) -> dict[Route, str]:
    """The person of each route from `root` that has one. `routes` has an item a photo.

    People are the first level of folders that are not all `NOBODY`, so Val beside Ada is a person.
    Where a folder may hold a person's albums or a group's people, the error ends with `remedy`.
    """
    depth = next(depth for depth in count() if not _names_nobody(routes, depth))
    below: dict[Route, list[Route]] = defaultdict(list)
    for route in routes:
        if len(route) > depth:
            below[route[: depth + 1]].append(route[depth + 1 :])
    folders_with = Counter(
        name for inside in below.values() for name in {route[0] for route in inside if route}
    )
    for folder, inside in below.items():
        if rival := _rival(inside) or _dated_rival(inside, folders_with):
            raise InputError(
                f"In {root.joinpath(*folder)}, either {folder[-1]!r} or {rival!r} could be the "
                f"person. {remedy}",
                "ambiguous-folders",
            )
    return {route: route[depth] for route in routes if len(route) > depth}


def _names_nobody(routes: Sequence[Route], depth: int) -> bool:
    level = {route[depth] for route in routes if len(route) > depth}
    return bool(level) and all(map(NOBODY.fullmatch, level))


def _rival(inside: Sequence[Route]) -> str | None:
    """A name below a folder, unless the folder's own photos show that it is an album's."""
    rivals = [name for route in inside if (name := _first_name(route))]
    own = len(inside) - len(rivals)
    return rivals[0] if not own or (own <= len(rivals) and len(set(rivals)) > 1) else None


def _dated_rival(inside: Sequence[Route], folders_with: Counter[str]) -> str | None:
    """Names with years in them are albums' if one is a date or is under two people."""
    names = sorted({route[0] for route in inside if route})
    if len(names) < 2 or not all(inside) or not all(map(YEAR.search, names)):
        return None
    return None if any(DATE.match(name) or folders_with[name] > 1 for name in names) else names[0]


def _first_name(route: Route) -> str | None:
    return next((name for name in route if not (NOBODY.fullmatch(name) or is_dated(name))), None)
