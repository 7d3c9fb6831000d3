"""Folders of photos: the public sets, known by their file names, or a folder a person."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from fewface.evaluation.loaders.cas_peal import add_lists_and_eyes
from fewface.evaluation.loaders.photos import Listing, Photo
from fewface.images import is_photo, walk_files
from fewface.images.folders import people_by_route


class Naming(NamedTuple):
    """`pattern` matches "folder/stem" and captures the person as `name`."""

    pattern: str
    example: str


NAMINGS = {
    "AR": Naming(r".*/(?P<name>[mw]-\d{3})-(?P<number>\d\d?)", "m-001-01.pgm"),
    "CAS-PEAL-R1": Naming(r".*/[FM][YMO]_(?P<name>\d{6})_I.+", "MY_000001_IEU+00_PM+00_....tif"),
    "FERET": Naming(
        r"(?:.*/|FERET-)(?P<name>\d{5}|\d{3}(?=/))(?:_\d{6}_[a-z]{2}.*|[a-z]{2}\d{3}.*|/\d+)",
        "00001_930831_fa.ppm, 00001fa010_930831.tif or FERET-001/01.tif",
    ),
    "FRGC": Naming(r".*/(?P<name>\d{5})d\d+", "02463d453.jpg"),
    "LFW": Naming(r"(?P<name>.+)/(?P=name)_\d{4}", "Some_Name/Some_Name_0001.jpg"),
    "Yale B": Naming(r".*/(?P<name>yaleB\d\d)_P\d\dA[+-]\d+E[+-]\d+", "yaleB01_P00A+000E+00.pgm"),
}
FOLDER_A_PERSON = "a folder a person"
EXPECTED = {FOLDER_A_PERSON: "a folder that holds a folder of photos for each person"} | {
    layout: f"{layout}'s photos ({naming.example})" for layout, naming in NAMINGS.items()
}
# A file with such a name is reported when it holds no photo; other stray files are passed over.
PHOTO_SUFFIXES = re.compile(r"\.(jpe?g|png|p[bgp]m|bmp|gif|tiff?|webp|hei[cf])", re.IGNORECASE)


def list_folder(root: Path) -> Listing:
    files = sorted(walk_files([root]), key=_natural_order)
    paths = [path for path in files if PHOTO_SUFFIXES.fullmatch(path.suffix) or is_photo(path)]
    if not paths:
        such_as = f", such as {files[0].relative_to(root)}" if files else ""
        return Listing(None, [], found=f"no photo among {len(files)} file(s){such_as}")
    found = f"{len(paths):,} photo(s), such as {paths[0].relative_to(root)}"

    for layout, naming in NAMINGS.items():
        photos = [photo for path in paths if (photo := _named(path, naming))]
        if len(photos) > len(paths) / 2:
            if layout == "LFW":
                # People name their own photos so too, and then those named otherwise count.
                return _by_folder(paths, layout, f"{layout}: {found}", root)
            notes = _misnamed(set(paths) - {photo.path for photo in photos}, layout)
            if layout == "CAS-PEAL-R1":
                photos = add_lists_and_eyes(photos, files)
            return Listing(layout, photos, notes, f"{layout}: {found}")
    return _by_folder(paths, FOLDER_A_PERSON, found, root)


def _named(path: Path, naming: Naming) -> Photo | None:
    match = re.fullmatch(naming.pattern, f"{path.parent.name}/{path.stem}", re.IGNORECASE)
    if match is None:
        return None
    facts = {"number": int(match["number"])} if "number" in match.groupdict() else {}
    return Photo(path, match["name"], facts=facts)


def _misnamed(paths: set[Path], layout: str) -> list[str]:
    if not paths:
        return []
    return [f"Left out {len(paths)} file(s) not named as {layout}'s are, such as {min(paths)}."]


def _by_folder(paths: list[Path], layout: str, found: str, root: Path) -> Listing:
    """Name each photo after its folder below `root`, or below a lone folder that wraps them."""
    inside = [path for path in paths if path.parent != root]
    if not inside:
        return Listing(None, [], found=f"{found}, none in a person's folder")
    top = Path(os.path.commonpath([path.parent for path in inside]))
    in_top = sum(path.parent == top for path in inside)
    if in_top > len(inside) / 2:
        top = top.parent  # There is one person.
    routes = {path: path.relative_to(top).parts[:-1] for path in inside}
    people = people_by_route(
        top, list(routes.values()), "List the photos' paths and names in a CSV file."
    )
    named = {path: people[route] for path, route in routes.items() if route in people}
    if not named:
        return Listing(None, [], found=f"{found}, none in a person's folder")
    notes = [
        f"Left out {path}: it is in no person's folder." for path in paths if path not in named
    ]
    return Listing(layout, [Photo(path, name) for path, name in named.items()], notes, found)


def _natural_order(path: Path) -> list[list[str | int]]:
    """Sorts 2.pgm before 10.pgm, so that "the first photos" are those that people mean."""
    return [
        [int(piece) if i % 2 else piece for i, piece in enumerate(re.split(r"([0-9]+)", part))]
        for part in path.parts
    ]
