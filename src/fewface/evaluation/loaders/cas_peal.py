"""CAS-PEAL-R1's eye positions and the lists of its evaluation protocol."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from fewface.errors import InputError
from fewface.evaluation.loaders.photos import Photo, parse_eyes

EYES_FILE = "facefp_2.txt"
LIST_FILE = re.compile(r"(training) set\.txt|(gallery)\.txt|probe set_(\w+)\.txt")


def add_lists_and_eyes(photos: list[Photo], files: list[Path]) -> list[Photo]:
    """Mark each photo's lists in its `facts`; where there are lists, keep only their photos."""
    eyes, lists = {}, {}
    present = {_key(photo.path.name) for photo in photos}
    for file in files:
        if file.name.lower() == EYES_FILE:
            for place, line in _lines(file):
                name, *numbers = line.split()
                eyes[_key(name)] = parse_eyes(numbers, place)
        elif match := LIST_FILE.fullmatch(file.name.lower()):
            listed = {_key(line): place for place, line in _lines(file)}
            if missing := [key for key in listed if key not in present]:
                raise InputError(
                    f"{listed[missing[0]]} lists {missing[0]}, which is not among the photos; "
                    f"{len(missing)} of its {len(listed)} are missing."
                )
            lists[match[1] or match[2] or match[3]] = listed
    marked = (
        replace(photo, eyes=eyes.get(key), facts={name: key in lists[name] for name in lists})
        for photo in photos
        for key in [_key(photo.path.name)]
    )
    return [photo for photo in marked if not lists or any(photo.facts.values())]


def _key(path: str) -> str:
    return PureWindowsPath(path).stem.upper()


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return ((f"{file}, line {n}", line.strip()) for n, line in enumerate(lines, 1) if line.strip())
