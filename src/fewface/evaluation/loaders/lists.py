"""A CSV list of photos and names, with optional eye positions."""

import csv
import io
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from fewface.errors import InputError
from fewface.evaluation.loaders.photos import Listing, Photo, parse_eyes
from fewface.spelling import fold

LAYOUT = "a CSV list"
SUFFIXES = (".csv", ".tsv", ".txt")
EXPECTED = "a CSV list with the columns path and name"

SEPARATORS = ",;\t|"
# Each column's headings, once lower-cased and stripped of all but letters and digits.
HEADINGS = {
    "path": r"(file|image|photo|img)(path|name|file)?|path",
    "name": r"(person|subject|identity|class)(name|id)?|name|label",
    "left_eye_x": r"l(eft)?(eye)?x|lex|eyeleftx",
    "left_eye_y": r"l(eft)?(eye)?y|ley|eyelefty",
    "right_eye_x": r"r(ight)?(eye)?x|rex|eyerightx",
    "right_eye_y": r"r(ight)?(eye)?y|rey|eyerighty",
}
EYE_COLUMNS = list(HEADINGS)[2:]

# A line's number and its cells.
Row = tuple[int, list[str]]


def read_list(file: Path) -> Listing:
    """Paths are relative to the list's folder. With no header, columns come as in `HEADINGS`."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        tables = [_rows(text, separator) for separator in SEPARATORS]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{file} is not UTF-8 text: save it as CSV UTF-8 ({error}).") from error
    for rows in tables:
        for start, (line, cells) in enumerate(rows):
            if columns := _header(cells, f"{file}, line {line}"):
                body = [row for row in rows[start + 1 :] if row[1] != cells]
                return _listing(file, body, columns, len(cells))
    for rows in tables:
        cells = rows[0][1] if rows else []
        if len(cells) in (2, len(HEADINGS)) and _locate(file, cells[0], _contents).is_file():
            return _listing(
                file, rows, dict(zip(HEADINGS, range(len(cells)), strict=False)), len(cells)
            )
    found = f"a first line of {text.strip().splitlines()[0][:80]!r}" if text.strip() else "nothing"
    raise InputError(
        f"{file}: expected {EXPECTED}, and optionally {', '.join(EYE_COLUMNS)}. Found {found}."
    )


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row[1])]


def _header(cells: list[str], place: str) -> dict[str, int] | None:
    """Where each column is, if `cells` are a header."""
    headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    places = {
        column: [i for i, heading in enumerate(headings) if re.fullmatch(pattern, heading)]
        for column, pattern in HEADINGS.items()
    }
    if not (places["path"] and places["name"]):
        return None
    for column, found in places.items():
        exact = [i for i in found if headings[i] == column]
        if len(exact or found) > 1:
            rivals = " or ".join(repr(cells[i]) for i in found)
            raise InputError(f"{place}: {rivals} could be the {column}; head just one {column!r}.")
        places[column] = exact or found
    n_eye_columns = sum(bool(places[column]) for column in EYE_COLUMNS)
    if n_eye_columns < 4 and (n_eye_columns or sum("eye" in heading for heading in headings) > 1):
        raise InputError(f"{place}: expected all of {', '.join(EYE_COLUMNS)}; found {cells}.")
    return {column: found[0] for column, found in places.items() if found}


def _listing(file: Path, rows: list[Row], columns: dict[str, int], width: int) -> Listing:
    photos, contents = [], cache(_contents)
    for line, cells in rows:
        place = f"{file}, line {line}"
        if any(cells[width:]):
            raise InputError(f"{place}: expected {width} cells; found {cells}. Quote such a name.")
        cell = {column: cells[i] if i < len(cells) else "" for column, i in columns.items()}
        if not (cell["path"] and cell["name"]):
            raise InputError(f"{place}: expected a path and a name; found {cells}.")
        path = _locate(file, cell["path"], contents)
        if not path.is_file():
            raise InputError(f"{place}: there is no photo at {path}.")
        numbers = [cell.get(column, "") for column in EYE_COLUMNS]
        photos.append(
            Photo(path, cell["name"], parse_eyes(numbers, place) if any(numbers) else None)
        )
    if not photos:
        raise InputError(f"{file}: expected a row a photo; found only a header.")
    return Listing(LAYOUT, photos)


def _locate(file: Path, path: str, contents: Callable[[Path], dict[str, list[Path]]]) -> Path:
    """A list made on Windows or macOS may spell a path in another case or composition."""
    found = file.parent
    for part in Path(path.replace("\\", "/")).parts:
        alike = [] if os.path.lexists(found / part) else contents(found).get(fold(part), [])
        found = alike[0] if len(alike) == 1 else found / part
    return found


def _contents(folder: Path) -> dict[str, list[Path]]:
    by_spelling: dict[str, list[Path]] = {}
    for child in folder.glob("*"):
        by_spelling.setdefault(fold(child.name), []).append(child)
    return by_spelling
