"""A list's photos and people, checked so that nobody is split or taken for a namesake."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from fewface.errors import InputError
from fewface.lists.columns import (
    differs_by_photo,
    find_columns,
    header_and_rows,
    heading_key,
    id_in,
    name_in,
    other_columns,
)
from fewface.lists.folders import PhotoFolder
from fewface.lists.tables import check_width
from fewface.spelling import fold

# Printed, one could drive a terminal.
CONTROL_CODE = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Beside a name, these may tell namesakes apart, or may be anything.
_PERSONAL = re.compile("subject|label|email(address)?|dob|dateofbirth|birth(date|day)")


@dataclass(frozen=True)
class Entry:
    """One row. Two entries are one person if they have one `person`.

    Attributes
    ----------
    photo : Path
        A file that exists.
    name : str
        The ID, where the list has no names.
    id : str or None
        The person's own ID, as text; case counts.
    line : int
    fields : dict
        The other columns, by heading; in a list with no header, by number: "3" to "6".
    """

    photo: Path
    name: str
    id: str | None
    line: int
    fields: dict[str, str]

    @property
    def person(self) -> tuple[str, str]:
        return person_key(self.name, self.id)


def read_list(path: str | os.PathLike[str], *, dataset: bool = False) -> list[Entry]:
    """Read every row, or raise an `InputError` that names a line and its fault.

    Photos' paths are relative to the list. In a `dataset`, people are known to have several
    photos, so an ID that never repeats is the photo's; and a photo may be listed for each face.
    """
    file = Path(path)
    header, rows = header_and_rows(file)
    columns = find_columns(file, header, rows, dataset)
    if not rows:
        raise InputError(f"{file}: expected a row a photo; found only a header.")
    others = other_columns(header, columns)
    folder = PhotoFolder(file.parent)
    entries = []
    for row in rows:
        place = f"{file}, line {row.line}"
        check_width(row, len(header.cells), place)
        own_id = id_in(row.cell(columns.get("ID")), place)
        name = name_in(row, columns) if columns.keys() - {"path", "ID"} else own_id
        if not (name and row.cell(columns["path"])):
            raise InputError(f"{place}: expected a path and a name; found {row.cells}.")
        if CONTROL_CODE.search(f"{name}{own_id}"):
            raise InputError(f"{place}: a name or ID holds a control code; found {row.cells}.")
        photo = folder.find(row.cell(columns["path"]), place)
        fields = {heading: row.cell(i) for heading, i in others.items()}
        entries.append(Entry(photo, name, own_id, row.line, fields))
    _check_ids(file, entries)
    _check_namesakes(file, entries, dataset)
    if not dataset:
        _check_photos(file, entries)
    return entries


def person_key(name: str, own_id: str | None) -> tuple[str, str]:
    return ("name", fold(name)) if own_id is None else ("id", own_id)


def _check_ids(file: Path, entries: list[Entry]) -> None:
    by_id: dict[str, Entry] = {}
    by_name: dict[str, Entry] = {}
    by_number: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        place, name = f"{file}, line {entry.line}", fold(entry.name)
        other = by_name.setdefault(name, entry)
        if (other.id is None) != (entry.id is None):
            bare, known = (entry, other) if entry.id is None else (other, entry)
            raise InputError(
                f"{file}, line {bare.line}: {bare.name!r} has no ID, and may or may not be "
                f"{known.id!r} of line {known.line}. Fill in the ID."
            )
        if entry.id is None:
            continue
        other = by_id.setdefault(entry.id, entry)
        if fold(other.name) != name:
            raise InputError(
                f"{place}: the ID {entry.id!r} is {entry.name!r} here but {other.name!r} on "
                f"line {other.line}. Give each person one ID and one name."
            )
        if number := re.fullmatch(r"0*(\d+)(?:\.0+)?", entry.id):
            other = by_number.setdefault((name, number[1]), entry)
            if other.id != entry.id:
                raise InputError(
                    f"{place}: {entry.name!r} has the ID {entry.id!r} here and {other.id!r} on "
                    f"line {other.line}, which a spreadsheet may have changed. Write them alike."
                )


def _check_namesakes(file: Path, entries: list[Entry], dataset: bool) -> None:
    """Without IDs, one name is one person: refuse a list in which a column says otherwise."""
    bare = [entry for entry in entries if entry.id is None]
    for heading in entries[0].fields:
        if not _PERSONAL.fullmatch(heading_key(heading)):
            continue
        known = [entry for entry in bare if entry.fields[heading]]
        values, names = [fold(e.fields[heading]) for e in known], [fold(e.name) for e in known]
        shared = len(set(zip(values, names, strict=True))) > len(set(values))
        if shared or differs_by_photo(values, names, dataset):
            continue
        first: dict[str, tuple[str, int]] = {}
        for entry, value, name in zip(known, values, names, strict=True):
            usual, line = first.setdefault(name, (value, entry.line))
            if usual != value:
                raise InputError(
                    f"{file}, line {entry.line}: {entry.name!r} has another {heading!r} on line "
                    f"{line}, and may be a namesake. Add a column 'Person ID' that says who is who."
                )


def _check_photos(file: Path, entries: list[Entry]) -> None:
    first: dict[Path, Entry] = {}
    for entry in entries:
        other = first.setdefault(entry.photo, entry)
        if other.person != entry.person:
            raise InputError(
                f"{file}, line {entry.line}: {entry.photo.name} is listed for someone else on "
                f"line {other.line}. Give each person a photo of their own."
            )
