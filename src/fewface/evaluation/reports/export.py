"""A report's tables and figures, each as files of its own."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fewface.evaluation.reports import charts
from fewface.evaluation.reports.page import Page, Section, check_folder, write_whole
from fewface.evaluation.reports.typesetting import as_csv, as_latex
from fewface.spelling import searchable

FIGURE_FORMATS = ("svg", "pdf")


def export_page(page: Page, folder: Path) -> list[Path]:
    """Files are named after their sections, and replace those of an earlier run."""
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    seen: Counter[str] = Counter()
    for section in page.sections:
        name = "-".join(re.findall("[a-z0-9]+", searchable(section.title)))
        seen[name] += 1
        for file, content in _files(section, name if seen[name] == 1 else f"{name}.{seen[name]}"):
            write_whole(folder / file, content)
            written.append(folder / file)
    return written


def _files(section: Section, name: str) -> Iterator[tuple[str, str | bytes]]:
    if section.records:
        yield f"table-{name}.csv", as_csv(section.records)
    if section.table:
        yield (
            f"table-{name}.tex",
            as_latex(section.table, [section.title, section.flag, section.text]),
        )
    figures = {f"-{i}" * (len(section.charts) > 1): one for i, one in enumerate(section.charts, 1)}
    if section.faces:
        figures["-faces"] = charts.face_sheet(section.title, section.faces)
    for ending, figure in figures.items():
        # Alone, a figure would not say which of its section's it is.
        title = figure.caption if ending[1:].isdigit() else ""
        for kind in FIGURE_FORMATS:
            yield f"figure-{name}{ending}.{kind}", figure.render(kind, title)
