"""CSV lists of photos and who is in them, as people and spreadsheets save them."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from fewface.errors import InputError
from fewface.spelling import fold, searchable, tidy, visible

SUFFIXES = (".csv", ".tsv", ".txt")
SEPARATORS = ",;\t|"
EXPECTED = "a CSV list with the columns path and name"
PHOTO_SUFFIX = r"\.(jpe?g|jfif|png|p[bgpn]m|bmp|gif|tiff?|webp|hei[cf]|avif|dng|cr[23]|nef|arw)"
# Printed, one could drive a terminal.
CONTROL_CODE = re.compile(r"[\x00-\x1f\x7f-\x9f]")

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
# Beside a name, the first of these is an ID. The others may be, or may be anything.
_NUMBERED_PERSON = re.compile("person|identity")
_PERSONAL = re.compile("subject|label|email(address)?|dob|dateofbirth|birth(date|day)")
_HEADER_WITHIN = 100
_FILE_NAME = re.compile(r"[/\\]|\.[A-Za-z]\w{1,3}$")
_SWALLOWED_ROW = re.compile(rf"\n.*({PHOTO_SUFFIX}[,;\t|]|[,;\t|].*{PHOTO_SUFFIX}$)", re.I | re.M)
_NO_VALUE = re.compile(r"[-?\u2013\u2014]*|N/A|n/a|NULL|\\N|#(N/A|REF!|VALUE!|NAME\?)")
_NO_ID = ("NA", "NaN", "nan", "null", "None")
_ROUNDED = re.compile(r"\d[.,]\d+[Ee]\+\d+")
_FORMULA_STARTS = ("=", "+", "-", "@")
_AS_TEXT = re.compile(r"""="(.*)"|'(\s*[=+\-@].*|\d+)""")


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


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else self.cells[column]


def read_list(path: str | os.PathLike[str], *, dataset: bool = False) -> list[Entry]:
    """Read every row, or raise an `InputError` that names a line and its fault.

    Photos' paths are relative to the list. In a `dataset`, people are known to have several
    photos, so an ID that never repeats is the photo's; and a photo may be listed for each face.
    """
    file = Path(path)
    header, rows = _header_and_rows(file)
    columns = _columns(file, header, rows, dataset)
    if not rows:
        raise InputError(f"{file}: expected a row a photo; found only a header.")
    others = _other_columns(header, columns)
    folder = PhotoFolder(file.parent)
    entries = []
    for row in rows:
        place = f"{file}, line {row.line}"
        check_width(row, len(header.cells), place)
        own_id = _id(row.cell(columns.get("ID")), place)
        name = _name(row, columns) if columns.keys() - {"path", "ID"} else own_id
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


def read_tables(file: Path, separators: str = SEPARATORS) -> list[list[Row]]:
    """The rows that are not blank, as each of `separators` would part them."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text: save it as CSV UTF-8 ({error}).") from error
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    text = re.sub(r"\Asep=.$", "", text, flags=re.M)  # Excel's hint.
    return [list(_rows(text, separator)) for separator in separators]


def check_width(row: Row, width: int, place: str) -> None:
    """Refuse a row whose cells a stray separator or quote has moved."""
    if not row.cells or any(_SWALLOWED_ROW.search(cell) for cell in row.cells):
        raise InputError(f"{place}: a quote is opened, and not closed within the row.")
    if any(row.cells[width:]):
        raise InputError(f"{place}: expected {width} cells; found {row.cells}. Quote such a name.")


def heading_key(heading: str) -> str:
    """Letters and digits alone, without a remark such as "(optional)"."""
    heading = re.sub(r"(?<=\w) *\([^)]{2,}\)$", "", heading)
    return re.sub(r"[\W_]", "", searchable(re.sub(r"#$", "no", heading)))


def is_header(cells: Sequence[str]) -> bool:
    """Whether these head a list of photos and people."""
    others = _HEADINGS.keys() - {"path"}
    return bool(_candidates("path", cells)) and any(_candidates(role, cells) for role in others)


def inert(text: str) -> str:
    """`text` as a cell that no spreadsheet will run as a formula. `read_list` undoes it."""
    return f"'{text}" if visible(text).startswith(_FORMULA_STARTS) else text


def write_table(rows: Iterable[Iterable[object]], file: IO[str]) -> None:
    """As CSV, with its text `inert`. A file's name need not be Unicode."""
    csv.writer(file, lineterminator="\n").writerows(
        [
            inert(own.encode(errors="replace").decode()) if isinstance(own, str) else own
            for own in row
        ]
        for row in rows
    )


class PhotoFolder:
    """Finds listed files, which Windows or macOS may spell in another case or composition."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._contents: dict[Path, dict[str, list[Path]]] = {}

    def find(self, listed: str, place: str) -> Path:
        found = self.root
        for part in Path(listed.replace("\\", "/")).parts:
            alike = [] if os.path.lexists(found / part) else self._children(found).get(fold(part))
            found = alike[0] if alike and len(alike) == 1 else found / part
        # Unlike Path.is_file, this raises nothing at a name that is too long.
        if not os.path.isfile(found):  # noqa: PTH113
            raise InputError(f"{place}: there is no photo at {found}.")
        return found

    def _children(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._contents:
            by_spelling = self._contents[folder] = {}
            for child in folder.glob("*") if os.path.isdir(folder) else ():  # noqa: PTH112
                by_spelling.setdefault(fold(child.name), []).append(child)
        return self._contents[folder]


def _rows(text: str, separator: str) -> Iterator[Row]:
    """A row with no cells marks a quote that is never closed, and would swallow the rest."""
    reader = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=separator, skipinitialspace=True)
    line, last = 1, Row(1, [])
    try:
        for cells in reader:
            if any(map(tidy, last.cells)):
                yield last
            last, line = Row(line, list(map(_unwrapped, cells))), reader.line_num + 1
    except csv.Error:
        if any(map(tidy, last.cells)):
            yield last
        last = Row(line, [""])
    # The blank line that was added comes last, unless a quote took it.
    if last.cells:
        yield Row(last.line, [])


def _unwrapped(cell: str) -> str:
    """Without the padding, nor the marks that keep a cell as text in a spreadsheet."""
    marked = _AS_TEXT.fullmatch(cell := cell.strip())
    return cell if marked is None else marked[1] or marked[2] or ""


def _header_and_rows(file: Path) -> tuple[Row, list[Row]]:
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


def _columns(file: Path, header: Row, rows: list[Row], dataset: bool) -> dict[str, int]:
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


def _other_columns(header: Row, columns: dict[str, int]) -> dict[str, int]:
    others: dict[str, int] = {}
    for i, heading in enumerate(map(tidy, header.cells)):
        if heading and i not in columns.values():
            others[f"{heading} (column {i + 1})" if heading in others else heading] = i
    return others


def _name(row: Row, columns: dict[str, int]) -> str:
    roles = ("name", "first name", "middle name", "last name")
    cells = (tidy(row.cell(columns.get(role))) for role in roles)
    name, first, middle, last = ("" if _NO_VALUE.fullmatch(cell) else cell for cell in cells)
    # Beside one part of a name, "Name" holds either the other part or the whole.
    words, parts = (set(searchable(text).split()) for text in (name, f"{first} {last}"))
    if parts and (parts < words or (first and last and parts == words)):
        return name
    return tidy(f"{first or name} {middle} {last or (name if first else '')}")


def _id(cell: str, place: str) -> str | None:
    own_id = visible(cell)
    if _ROUNDED.fullmatch(own_id):
        raise InputError(
            f"{place}: a spreadsheet has rounded the ID to {own_id}. "
            "Format that column as text, and enter the IDs again."
        )
    return None if _NO_VALUE.fullmatch(own_id) or own_id in _NO_ID else own_id


def _is_a_persons_id(heading: str) -> bool:
    return not re.fullmatch(_HEADINGS["ID"][-1], heading_key(heading))


def _id_is_the_photos(
    file: Path, header: Row, rows: list[Row], columns: dict[str, int], dataset: bool
) -> bool:
    """A bare "ID" may number the rows, as a database's does."""
    heading = header.cell(columns.get("ID"))
    names = [fold(_name(row, columns)) for row in rows]
    if not heading or _is_a_persons_id(heading) or not any(names):
        return False
    if not _differs_by_photo([row.cell(columns["ID"]) for row in rows], names, dataset):
        return False
    if not dataset:
        raise InputError(
            f"{file}, line {header.line}: {heading!r} differs on every line, though most names "
            "repeat. Head it 'Person ID' if those are namesakes, or else 'Photo ID'."
        )
    return True


def _differs_by_photo(values: list[str], names: list[str], dataset: bool) -> bool:
    """Whether no value repeats, while names do more often than namesakes would explain."""
    n_names = len(set(names))
    repeating = n_names < len(names) if dataset else max(n_names, 2) <= len(names) / 2
    return repeating and len(set(values)) == len(values)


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
        if shared or _differs_by_photo(values, names, dataset):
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
