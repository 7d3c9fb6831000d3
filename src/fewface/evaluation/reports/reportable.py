"""The ways in which a comparison is written out."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path

from fewface.evaluation.reports.page import Page


class Reportable(ABC):
    """What it writes shows faces, so only the owner may read the files."""

    @property
    @abstractmethod
    def page(self) -> Page: ...

    def write_report(self, path: str | PathLike[str]) -> None:
        """Write one self-contained HTML file."""
        self.page.write(Path(path))

    def export(self, folder: str | PathLike[str]) -> list[Path]:
        """Write each table as CSV and LaTeX, and each figure as SVG and PDF; return the files."""
        from fewface.evaluation.reports.export import export_page

        return export_page(self.page, Path(folder))
