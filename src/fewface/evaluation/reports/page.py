"""A report as sections of text, tables, charts and faces, written as one HTML file."""

import os
import tempfile
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader

from fewface.errors import InputError
from fewface.evaluation.dataset import eight_bit, resize

FACE_HEIGHT = 112


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    aside: str = ""
    best: bool = False


@dataclass(frozen=True)
class Table:
    """The first `n_labels` cells of each row name it."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    n_labels: int = 1


@dataclass(frozen=True, eq=False)
class Picture:
    """An 8-bit grey face."""

    image: np.ndarray
    caption: str

    @property
    def uri(self) -> str:
        return data_uri(cv2.imencode(".png", self.image)[1].tobytes(), "image/png")


@dataclass(frozen=True)
class Chart:
    """`render` takes a format, "svg" or "pdf", and a title to draw, which may be empty."""

    render: Callable[[str, str], bytes]
    caption: str
    wide: bool = False

    @property
    def uri(self) -> str:
        return data_uri(self.render("svg", ""), "image/svg+xml")


@dataclass(frozen=True)
class Faces:
    caption: str
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Section:
    """`records` are its figures for a program or a spreadsheet: unrounded, one to a cell."""

    title: str
    text: str = ""
    table: Table | None = None
    charts: Sequence[Chart] = ()
    faces: Sequence[Faces] = ()
    flag: str = ""
    records: Sequence[Mapping[str, Any]] = ()


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
    notes: Sequence[str] = field(default_factory=list)

    def write(self, path: Path) -> None:
        check_destination(path)
        templates = Environment(
            loader=PackageLoader(__package__, "."),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        write_whole(path, templates.get_template("page.html").render(page=self))


def check_destination(path: Path) -> None:
    """Refuse, before any work is done, a path that cannot take a report or holds other data."""
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(
            f"Cannot write {path}: {path.parent} is not a folder that you can write in."
        )
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} is not an HTML file: choose a name that ends in .html.")


def check_folder(folder: Path) -> None:
    """Refuse, before any work is done, a folder that can be neither written in nor made."""
    nearest = next(one for one in (folder, *folder.absolute().parents) if os.path.lexists(one))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(
            f"Cannot write in {folder}: {nearest} is not a folder that you can write in."
        )


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, with a file that only its owner can read."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fewface-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        # A file name that is not valid Unicode must not cost the whole report.
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def face(image: np.ndarray, caption: str = "") -> Picture:
    image = eight_bit(image)
    height, width = image.shape
    if height > FACE_HEIGHT:
        image = resize(image, (FACE_HEIGHT, max(1, width * FACE_HEIGHT // height)))
    return Picture(image, caption)
