"""A CSV list as a data set, aligned by its eye positions if it has them."""

import re
from collections.abc import Collection
from pathlib import Path

from fewface.errors import InputError
from fewface.evaluation.loaders.photos import Listing, Photo, parse_eyes
from fewface.lists.columns import heading_key
from fewface.lists.entries import read_list

LAYOUT = "a CSV list"

EYE_HEADINGS = {
    "left_eye_x": r"l(eft)?(eye)?x|lex|eyeleftx",
    "left_eye_y": r"l(eft)?(eye)?y|ley|eyelefty",
    "right_eye_x": r"r(ight)?(eye)?x|rex|eyerightx",
    "right_eye_y": r"r(ight)?(eye)?y|rey|eyerighty",
}
EYES_WITH_NO_HEADER = ["3", "4", "5", "6"]


def list_photos(file: Path) -> Listing:
    entries = read_list(file, dataset=True)
    eye_columns = _eye_columns(entries[0].fields, file)
    photos = []
    for entry in entries:
        numbers = [entry.fields[heading] for heading in eye_columns]
        eyes = parse_eyes(numbers, f"{file}, line {entry.line}") if any(numbers) else None
        fields = {key: value for key, value in entry.fields.items() if key not in eye_columns}
        photos.append(Photo(entry.photo, entry.name, eyes, id=entry.id, fields=fields))
    return Listing(LAYOUT, photos)


def _eye_columns(headings: Collection[str], file: Path) -> list[str]:
    if list(headings) == EYES_WITH_NO_HEADER:
        return EYES_WITH_NO_HEADER
    found = [
        [heading for heading in headings if re.fullmatch(pattern, heading_key(heading))]
        for pattern in EYE_HEADINGS.values()
    ]
    if all(len(rivals) == 1 for rivals in found):
        return [heading for [heading] in found]
    if any(found) or sum("eye" in heading_key(heading) for heading in headings) > 1:
        raise InputError(
            f"{file}: expected all of {', '.join(EYE_HEADINGS)} in the header, once each; "
            f"found {list(headings)}."
        )
    return []
