"""A report as sections of text, tables, charts and faces, written as one HTML file."""

import os
import tempfile
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader

from fewface.errors import InputError
from fewface.evaluation.dataset import resize

FACE_HEIGHT = 112


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    aside: str = ""
    best: bool = False


@dataclass(frozen=True)
class Table:
    """The first cell of each row names it."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Picture:
    """`uri` holds the picture itself."""

    uri: str
    caption: str
    wide: bool = False


@dataclass(frozen=True)
class Faces:
    caption: str
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: Table | None = None
    charts: Sequence[Picture] = ()
    faces: Sequence[Faces] = ()
    flag: str = ""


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


def write_whole(path: Path, text: str) -> None:
    """Replace `path` in one step, with a file that only its owner can read."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fewface-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        # A file name that is not valid Unicode must not cost the whole report.
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        draft.replace(path)


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def face(image: np.ndarray, caption: str = "") -> Picture:
    """An 8-bit crop as it is; any other with its range stretched over the greys."""
    if image.dtype != np.uint8:
        image = (255 * (image - float(image.min())) / (np.ptp(image * 1.0) or 1)).astype(np.uint8)
    height, width = image.shape
    if height > FACE_HEIGHT:
        image = resize(image, (FACE_HEIGHT, max(1, width * FACE_HEIGHT // height)))
    return Picture(data_uri(cv2.imencode(".png", image)[1].tobytes(), "image/png"), caption)
