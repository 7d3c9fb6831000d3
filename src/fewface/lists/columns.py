"""Which row of a list is its header, and which columns say who is in what photo."""

import re
from collections.abc import Sequence
from pathlib import Path

from fewface.errors import InputError
from fewface.lists.tables import PHOTO_SUFFIX, Row, read_tables
from fewface.spelling import fold, searchable, tidy, visible

EXPECTED = "a CSV list with the columns path and name"

# The headings of each column, as `heading_key` gives them; of several patterns, the first wins.
_WHO = (
    "(person|subject|identity|individual|student|pupil|child|member|employee|staff|user|player"
    "|athlete|guest|attendee|participant|patient|customer|visitor)s?"
)
_PICTURE = "(file|image|photo|photograph|img|picture|pic|portrait|headshot|foto|bild|datei)"
_HEADINGS = {
    "path": [
        "path",
        f"{_PICTURE}(path|name|file|filename|filepath)?",
        f"({_WHO}|face|profile|id){_PICTURE}|(relative|rel|full)path|pathto{_PICTURE}|{_PICTURE}s",
        f"{_PICTURE}id",
    ],
    "name": [f"({_WHO})?(full|complete|display)name", "name", f"{_WHO}name|nameof{_WHO}|names"],
    "first name": [f"({_WHO})?((first|given|fore|christian|f)names?|first|vorname|prenom|nombre)"],
    "middle name": [f"({_WHO})?middle(names?|initials?)?"],
    "last name": [f"({_WHO})?((last|family|sur|l)names?|last|nachname|nom|apellidos?)"],
    "ID": [
        f"({_WHO}|membership|badge|roll|admission|registration|personnel|personal|external)"
        "(id|idnumber|number|num|no|nr|code)",
        "id|idnumber|idno|uid|uuid|identifier",
    ],
    "person": [f"{_WHO}|label|who"],
    "class": ["class(name|id)?"],
}
# Beside a name, these head an ID.
_NUMBERED_PERSON = re.compile("person|identity")
_HEADER_WITHIN = 100
_FILE_NAME = re.compile(r"[/\\]|\.[A-Za-z]\w{1,3}$")
_NO_VALUE = re.compile(r"[-?\u2013\u2014]*|N/A|n/a|NULL|\\N|#(N/A|REF!|VALUE!|NAME\?)")
_NO_ID = ("NA", "NaN", "nan", "null", "None")
_ROUNDED = re.compile(r"\d[.,]\d+[Ee]\+\d+")


def heading_key(heading: str) -> str:
    """Letters and digits alone, without a remark such as "(optional)"."""
    heading = re.sub(r"(?<=\w) *\([^)]{2,}\)$", "", heading)
    return re.sub(r"[\W_]", "", searchable(re.sub(r"#$", "no", heading)))


def is_header(cells: Sequence[str]) -> bool:
    """Whether these head a list of photos and people."""
    others = _HEADINGS.keys() - {"path"}
    return bool(_candidates("path", cells)) and any(_candidates(role, cells) for role in others)


def header_and_rows(file: Path) -> tuple[Row, list[Row]]:
    """A list with no header is given one, on line 0."""
    tables = read_tables(file)
    for rows in tables:
        for start, header in enumerate(rows[:_HEADER_WITHIN]):
            if is_header(header.cells):
                # Lists that were joined end to end repeat it.
                own = list(map(fold, header.cells))
                return header, [r for r in rows[start + 1 :] if list(map(fold, r.cells)) != own]
    for rows in tables:
        if rows and (headings := _implied_headings(rows[0].cells)):
            return Row(0, headings), rows
    first = max((rows[0] for rows in tables if rows), key=lambda row: len(row.cells), default=None)
    if first is None:
        raise InputError(f"{file}: expected {EXPECTED}. Found nothing.")
    raise InputError(
        f"{file}, line {first.line}: expected {EXPECTED}, headed so. "
        f"Found a first line of {','.join(first.cells)[:80]!r}."
    )


def find_columns(file: Path, header: Row, rows: list[Row], dataset: bool) -> dict[str, int]:
    """Where the path, the ID and the name or its parts are."""
    found = {role: places for role in _HEADINGS if (places := _candidates(role, header.cells))}
    people, classes = found.pop("person", []), found.pop("class", [])
    if found.keys() & {"name", "first name", "last name"}:
        ids = [i for i in people if _NUMBERED_PERSON.fullmatch(heading_key(header.cells[i]))]
        if ids and "ID" not in found:
            found["ID"] = ids
    elif people or "ID" not in found:
        found["name"] = people or classes
    elif dataset and classes:
        # In "id,path,class" a class is a person; where the ID repeats, it is a school's class.
        distinct = {row.cell(found["ID"][0]) for row in rows}
        if len(distinct) == len(rows) and not _is_a_persons_id(header.cells[found["ID"][0]]):
            found["name"] = classes
    for role, places in found.items():
        if len(places) > 1:
            rivals = " or ".join(repr(header.cells[i]) for i in places)
            raise InputError(
                f"{file}, line {header.line}: {rivals} could be the {role}; "
                "give all but one another heading."
            )
    columns = {role: places[0] for role, places in found.items()}
    if _id_is_the_photos(file, header, rows, columns, dataset):
        del columns["ID"]
    return columns


def other_columns(header: Row, columns: dict[str, int]) -> dict[str, int]:
    others: dict[str, int] = {}
    for i, heading in enumerate(map(tidy, header.cells)):
        if heading and i not in columns.values():
            others[f"{heading} (column {i + 1})" if heading in others else heading] = i
    return others


def name_in(row: Row, columns: dict[str, int]) -> str:
    roles = ("name", "first name", "middle name", "last name")
    cells = (tidy(row.cell(columns.get(role))) for role in roles)
    name, first, middle, last = ("" if _NO_VALUE.fullmatch(cell) else cell for cell in cells)
    # Beside one part of a name, "Name" holds either the other part or the whole.
    words, parts = (set(searchable(text).split()) for text in (name, f"{first} {last}"))
    if parts and (parts < words or (first and last and parts == words)):
        return name
    return tidy(f"{first or name} {middle} {last or (name if first else '')}")


def id_in(cell: str, place: str) -> str | None:
    own_id = visible(cell)
    if _ROUNDED.fullmatch(own_id):
        raise InputError(
            f"{place}: a spreadsheet has rounded the ID to {own_id}. "
            "Format that column as text, and enter the IDs again."
        )
    return None if _NO_VALUE.fullmatch(own_id) or own_id in _NO_ID else own_id


def differs_by_photo(values: list[str], names: list[str], dataset: bool) -> bool:
    """Whether no value repeats, while names do more often than namesakes would explain."""
    n_names = len(set(names))
    repeating = n_names < len(names) if dataset else max(n_names, 2) <= len(names) / 2
    return repeating and len(set(values)) == len(values)


def _implied_headings(cells: list[str]) -> list[str]:
    """For a path and a name, perhaps followed by the x and y of each eye; else none."""
    n_filled = max((i + 1 for i, cell in enumerate(cells) if cell), default=0)
    width = 6 if len(cells) >= 6 >= n_filled else n_filled
    if n_filled < 2 or width not in (2, 6):
        return []
    first, second = (re.search(f"{PHOTO_SUFFIX}$", cell, re.I) for cell in cells[:2])
    if (first and second) or not (second or _FILE_NAME.search(cells[0])):
        return []
    return (["name", "path"] if second else ["path", "name"]) + list(map(str, range(3, width + 1)))


def _candidates(role: str, headings: Sequence[str]) -> list[int]:
    keys = list(map(heading_key, headings))
    matches = ([i for i, key in enumerate(keys) if re.fullmatch(p, key)] for p in _HEADINGS[role])
    return next(filter(None, matches), [])


def _is_a_persons_id(heading: str) -> bool:
    return not re.fullmatch(_HEADINGS["ID"][-1], heading_key(heading))


def _id_is_the_photos(
    file: Path, header: Row, rows: list[Row], columns: dict[str, int], dataset: bool
) -> bool:
    """A bare "ID" may number the rows, as a database's does."""
    heading = header.cell(columns.get("ID"))
    names = [fold(name_in(row, columns)) for row in rows]
    if not heading or _is_a_persons_id(heading) or not any(names):
        return False
    if not differs_by_photo([row.cell(columns["ID"]) for row in rows], names, dataset):
        return False
    if not dataset:
        raise InputError(
            f"{file}, line {header.line}: {heading!r} differs on every line, though most names "
            "repeat. Head it 'Person ID' if those are namesakes, or else 'Photo ID'."
        )
    return True
