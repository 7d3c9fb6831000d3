"""The rows of a file of pairs, in LFW's format or as CSV. No photo is looked for here."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fewface.errors import InputError
from fewface.lists.columns import heading_key, is_header
from fewface.lists.tables import PHOTO_SUFFIX, SEPARATORS, Row, check_width, read_tables
from fewface.spelling import fold, searchable, tidy, visible

EXPECTED = (
    "pairs in LFW's format ('name 1 2' and 'name 1 other 2'), or a CSV of two photos' paths and "
    "'same' or 'different'"
)
# These say what they mean under any heading. Yes and no need one that asks "same?".
PLAIN_VERDICTS = {
    **dict.fromkeys(["same", "match", "matched", "genuine", "mated"], True),
    **dict.fromkeys(["different", "diff", "mismatch", "mismatched", "impostor", "imposter"], False),
    **dict.fromkeys(["non mated", "non match", "no match", "not same"], False),
}
VERDICTS = {
    **PLAIN_VERDICTS,
    **dict.fromkeys(["1", "true", "t", "yes", "y", "positive"], True),
    **dict.fromkeys(["0", "-1", "false", "f", "no", "n", "negative"], False),
}
VERDICT_HEADING = re.compile(
    "(is)?(same(person|identity|id|(or)?different)?|match(ed|es)?|genuine|mated)"
    "|label|target|(ground)?truth|gt|y|decision"
)
FOLD_HEADING = re.compile("fold(id|no|number)?")
PHOTO = re.compile(f".{PHOTO_SUFFIX}$", re.IGNORECASE)
NUMBER = re.compile("[0-9]{1,9}")
MINUS = "\u2212"
ROWS_SAMPLED = 50


class Numbered(NamedTuple):
    """A photo as LFW's format names it."""

    person: str
    number: int


@dataclass(frozen=True)
class PairRow:
    line: int
    photos: tuple[str, str] | tuple[Numbered, Numbered]
    same: bool
    fold: str | None = None
    fields: dict[str, str] = field(default_factory=dict)


def holds_pairs(file: Path) -> bool:
    """Whether `file` lists pairs, perhaps faultily, and not photos with their people."""
    rows = _table(file)
    if not (sides := _photo_columns(rows)):
        return any(_numbered(row) for row in rows[:ROWS_SAMPLED]) and not _first_with_photo(rows)
    header, body = _parted(rows)
    # A list of photos may have a second column of files, such as thumbnails.
    return not is_header(header.cells) or bool(_verdict_columns(header, body, sides))


def read_pair_rows(file: Path) -> list[PairRow]:
    rows = _table(file)
    if sides := _photo_columns(rows):
        return _csv_pairs(file, rows, sides)
    if one := _first_with_photo(rows):
        raise InputError(f"{file}, line {one.line}: expected two photos' paths; found {one.cells}.")
    if any(map(_numbered, rows)):
        return _lfw_pairs(file, rows)
    found = f"{rows[0].cells[:5]} on line {rows[0].line}, and no pair" if rows else "nothing"
    raise InputError(f"{file}: expected {EXPECTED}. Found {found}.")


def _table(file: Path) -> list[Row]:
    """The rows, by the separator that makes most of them pairs; benchmarks also use spaces."""

    def merit(rows: list[Row]) -> tuple[int, int, int]:
        sample = rows[:ROWS_SAMPLED]
        counts = [len(_photos_in(row)) for row in sample]
        return counts.count(2), counts.count(1), sum(bool(_numbered(row)) for row in sample)

    return max(read_tables(file, f"{SEPARATORS} "), key=merit)


def _photos_in(row: Row) -> tuple[int, ...]:
    return tuple(i for i, cell in enumerate(row.cells) if PHOTO.search(visible(cell)))


def _first_with_photo(rows: Sequence[Row]) -> Row | None:
    return next(filter(_photos_in, rows[:ROWS_SAMPLED]), None)


def _photo_columns(rows: list[Row]) -> tuple[int, ...]:
    """The two columns of paths, known by their contents, since their headings vary without end."""
    usual = Counter(filter(None, map(_photos_in, rows[:ROWS_SAMPLED])))
    pairs = [sides for sides, n in usual.items() if len(sides) == 2 and n == max(usual.values())]
    return pairs[0] if pairs else ()


def _parted(rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header, which has no cells if there is none, and the rows below it."""
    start = next(i for i, row in enumerate(rows) if _photos_in(row))
    above = [row for row in rows[:start] if sum(map(bool, row.cells)) > 2]
    if not above:
        return Row(0, []), rows[start:]
    # Only under a header that is known can a row with no path be told from a title.
    known = [
        row for row in above if any(map(VERDICT_HEADING.fullmatch, map(heading_key, row.cells)))
    ]
    header = (known or above[::-1])[0]
    return header, [row for row in rows if row.line > header.line and row.cells != header.cells]


def _plain(cell: str) -> str:
    """One spelling for 1, 1.0 and 1,00, and likewise for a word."""
    try:
        return f"{float(fold(cell).replace(',', '.').replace(MINUS, '-')):g}"
    except ValueError:
        return searchable(cell)


def _verdict_columns(header: Row, rows: list[Row], sides: tuple[int, ...]) -> list[int]:
    sample = rows[:ROWS_SAMPLED]
    others = [i for i in range(max(len(row.cells) for row in sample)) if i not in sides]

    def mostly(words: dict[str, bool], columns: list[int]) -> list[int]:
        return [
            i for i in columns if 2 * sum(_plain(r.cell(i)) in words for r in sample) > len(sample)
        ]

    headed = [i for i in others if VERDICT_HEADING.fullmatch(heading_key(header.cell(i)))]
    return mostly(PLAIN_VERDICTS, others) or mostly(VERDICTS, headed if header.cells else others)


def _csv_pairs(file: Path, table: list[Row], sides: tuple[int, ...]) -> list[PairRow]:
    header, rows = _parted(table)
    keys = list(map(heading_key, header.cells))
    headed = [i for i, key in enumerate(keys) if VERDICT_HEADING.fullmatch(key) and i not in sides]
    verdicts = _verdict_columns(header, rows, sides) or headed
    if len(verdicts) != 1:
        shown = header if header.cells else rows[0]
        raise InputError(
            f"{file}, line {shown.line}: expected one column of 'same' and 'different', or of 1 "
            f"and 0 under the heading 'same'; found {len(verdicts)} in {shown.cells}."
        )
    folds = next((i for i, key in enumerate(keys) if FOLD_HEADING.fullmatch(key)), None)
    others = {
        tidy(heading): i
        for i, heading in enumerate(header.cells)
        if tidy(heading) and i not in (*sides, *verdicts)
    }
    pairs = []
    for row in rows:
        place = f"{file}, line {row.line}"
        check_width(row, len(header.cells or rows[0].cells), place)
        first, second = map(row.cell, sides)
        if not (first and second):
            raise InputError(f"{place}: expected two photos' paths; found {row.cells}.")
        if (same := VERDICTS.get(_plain(row.cell(verdicts[0])))) is None:
            raise InputError(
                f"{place}: expected 'same' or 'different'; found {row.cell(verdicts[0])!r}."
            )
        own_fold = None if folds is None else _plain(row.cell(folds))
        if own_fold == "":
            raise InputError(f"{place}: the pair has no fold.")
        fields = {heading: row.cell(i) for heading, i in others.items()}
        pairs.append(PairRow(row.line, (first, second), same, own_fold, fields))
    return pairs


def _filled(row: Row) -> list[str]:
    return [cell for cell in map(visible, row.cells) if cell]


def _numbered(row: Row) -> tuple[Numbered, Numbered] | None:
    cells = _filled(row)
    if len(cells) == 3:
        cells.insert(2, cells[0])
    if len(cells) != 4 or not all(map(NUMBER.fullmatch, cells[1::2])):
        return None
    return Numbered(cells[0], int(cells[1])), Numbered(cells[2], int(cells[3]))


def _lfw_pairs(file: Path, table: list[Row]) -> list[PairRow]:
    """The first line may count the folds and, in each, the pairs of either kind."""
    start = next(
        i
        for i, row in enumerate(table)
        if _numbered(row) or any(map(NUMBER.fullmatch, _filled(row)))
    )
    head, rows = _filled(table[start]), table[start:]
    counts = [int(cell) for cell in head] if all(map(NUMBER.fullmatch, head)) else []
    if counted := len(counts) in (1, 2):
        rows = rows[1:]
    n_folds, each = (1, *counts)[-2:] if counted else (1, 0)
    pairs = []
    for i, row in enumerate(rows):
        place = f"{file}, line {row.line}"
        if (photos := _numbered(row)) is None:
            raise InputError(
                f"{place}: expected a name and two numbers, or two names with a number each; "
                f"found {row.cells}."
            )
        same = len(_filled(row)) == 3
        if not same and fold(photos[0].person) == fold(photos[1].person):
            raise InputError(f"{place}: a pair of different people names {photos[0].person} twice.")
        own_fold = str(i // (2 * each)) if n_folds > 1 and each else None
        pairs.append(PairRow(row.line, photos, same, own_fold))
    if counted:
        _check_counts(pairs, n_folds, each, f"{file}, line {table[start].line}")
    return pairs


def _check_counts(pairs: list[PairRow], n_folds: int, each: int, place: str) -> None:
    promise = f"{place} promises {n_folds} fold(s) of {each} same and {each} different pairs"
    if len(pairs) != 2 * n_folds * each:
        raise InputError(f"{promise}, {2 * n_folds * each:,} in all; the file has {len(pairs):,}.")
    for start in range(0, len(pairs), 2 * each):
        own = pairs[start : start + 2 * each]
        if (n_same := sum(pair.same for pair in own)) != each:
            raise InputError(f"{promise}; the fold from line {own[0].line} has {n_same} same.")
