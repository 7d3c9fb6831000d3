"""Tables as CSV and LaTeX, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fewface.evaluation.reports.page import Cell, Table
from fewface.lists.tables import inert
from fewface.spelling import tidy

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # Braced, so that after a line's end they are not read as its arguments.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
    }
    | dict.fromkeys(map(chr, [*range(32), *range(127, 160)]), "?")
)


def as_csv(records: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]))
    writer.writeheader()
    writer.writerows(
        {key: inert(tidy(cell)) if isinstance(cell, str) else cell for key, cell in row.items()}
        for row in records
    )
    # Without the mark, Excel reads accents in the system's own code page.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"


def as_latex(table: Table, remarks: Iterable[str]) -> str:
    """A `tabular` for booktabs, to \\input in a table of one's own."""
    alignment = ("l" * table.n_labels).ljust(len(table.headings), "r")
    return "\n".join(
        [
            *(f"% {_literal(remark)}" for remark in remarks if remark),
            r"% Needs \usepackage{booktabs}.",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            _line(map(_literal, table.headings)),
            r"\midrule",
            *(_line(map(_cell, row)) for row in table.rows),
            r"\bottomrule",
            "\\end{tabular}\n",
        ]
    )


def _literal(text: str) -> str:
    # Two hyphens or quotes would be set as one other sign.
    return re.sub(r"([-',])(?=\1)", r"\1{}", tidy(text).translate(_ESCAPES))


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{_literal(cell.text)}}}" if cell.best else _literal(cell.text)
    aside = f"[{cell.aside}]" if cell.aside else ""
    return " ".join(filter(None, [text, _literal(cell.detail), _literal(aside)]))


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
