"""The results of `evaluate` and `reproduce`, as tables."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from rich import box
from rich.console import Console
from rich.table import Table

from fewface.cli.console import AS_TEXT, notice
from fewface.evaluation import Comparison, PairComparison
from fewface.evaluation.reports import page
from fewface.evaluation.reports.tables import identification_groups, pair_accuracy, pair_groups

COLUMN_WIDTH = 22

results = Console(**AS_TEXT)


def print_comparison(comparison: Comparison | PairComparison) -> None:
    if isinstance(comparison, PairComparison):
        _print_verification(comparison)
    else:
        _print_identification(comparison)


def print_sections(sections: Iterable[page.Section]) -> None:
    for section in sections:
        if section.table:
            results.print(f"\n{section.title}" + (f" ({section.flag})" if section.flag else ""))
            _print_in_parts(section.table)


def _print_identification(comparison: Comparison) -> None:
    rows = (
        [
            result.method,
            result.features,
            str(result.shots),
            str(result.people),
            "{accuracy:.1%} ± {accuracy_sd:.1%}".format(**result.summary()),
            f"{1000 * result.fit_seconds:,.0f}",
            f"{1000 * result.seconds_a_probe:,.3f}",
        ]
        for result in comparison.results
    )
    headings = ["Method", "Features", "Shots", "People", "Accuracy", "Fit ms", "Probe ms"]
    _print_table(headings, rows, 2)
    _print_groups(identification_groups(comparison.results))


def _print_verification(comparison: PairComparison) -> None:
    section = pair_accuracy(comparison.results)
    if table := section.table:
        _print_table(table.headings, map(_texts, table.rows), table.n_labels)
    notice(section.text)
    _print_groups(pair_groups(comparison.results))


def _print_groups(sections: Iterable[page.Section]) -> None:
    """A table for each method, since one for all would be too wide for a terminal."""
    for section in sections:
        if table := section.table:
            n = table.n_labels - 1
            for labels, rows in groupby(map(_texts, table.rows), itemgetter(slice(n))):
                named = zip(table.headings, labels, strict=False)
                results.print("\n" + ", ".join(f"{heading}: {label}" for heading, label in named))
                _print_table(table.headings[n:], (row[n:] for row in rows), 1)
            notice(section.text)


def _text(cell: page.Cell) -> str:
    return f"{cell.text} {cell.detail}".strip()


def _texts(cells: Iterable[page.Cell]) -> list[str]:
    return list(map(_text, cells))


def _print_in_parts(table: page.Table) -> None:
    """Print as many columns at a time as the terminal has room for."""
    lines = [table.headings] + [
        [_text(cell) + f"\n{cell.aside}".rstrip() for cell in row] for row in table.rows
    ]
    step = max(1, results.width // COLUMN_WIDTH - 1)
    for first in range(1, len(table.headings), step):
        headings, *rows = ([line[0], *line[first : first + step]] for line in lines)
        _print_table(headings, rows, 1)


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], n_labels: int) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for i, heading in enumerate(headings):
        table.add_column(heading, justify="left" if i < n_labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    results.print(table)
