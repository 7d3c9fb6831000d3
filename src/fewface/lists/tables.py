"""Reading and writing CSV, as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from fewface.errors import InputError
from fewface.spelling import tidy, visible

SUFFIXES = (".csv", ".tsv", ".txt")
SEPARATORS = ",;\t|"
PHOTO_SUFFIX = r"\.(jpe?g|jfif|png|p[bgpn]m|bmp|gif|tiff?|webp|hei[cf]|avif|dng|cr[23]|nef|arw)"
_SWALLOWED_ROW = re.compile(rf"\n.*({PHOTO_SUFFIX}[,;\t|]|[,;\t|].*{PHOTO_SUFFIX}$)", re.I | re.M)
_FORMULA_STARTS = ("=", "+", "-", "@")
_AS_TEXT = re.compile(r"""="(.*)"|'(\s*[=+\-@].*|\d+)""")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else self.cells[column]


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


def inert(text: str) -> str:
    """`text` as a cell that no spreadsheet will run as a formula. `read_tables` undoes it."""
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
