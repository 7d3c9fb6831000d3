"""Pictures of faces in rows, with captions."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from fewface.gallery.explaining import Explanation
from fewface.gallery.grouping import Group
from fewface.gallery.names import printable
from fewface.images import Face
from fewface.images.drawing import font_for

MARGIN = 14
FONT_SIZE = 13
LINE_HEIGHT = 17
CAPTION_LINES = 2
FACES_A_ROW = 10


class Tile(NamedTuple):
    picture: Image.Image
    title: str
    detail: str = ""
    colour: str = "black"


def portrait(face: Face) -> Image.Image:
    return Image.fromarray(face.portrait)


def draw_sheet(rows: Sequence[Sequence[Tile]], credit: str = "") -> Image.Image:
    width, height = rows[0][0].picture.size
    across, down = width + MARGIN, height + CAPTION_LINES * LINE_HEIGHT + MARGIN
    bottom = MARGIN + down * len(rows)
    size = (MARGIN + across * max(map(len, rows)), bottom + (LINE_HEIGHT + MARGIN) * bool(credit))
    sheet = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(sheet)
    for row, tiles in enumerate(rows):
        for column, tile in enumerate(tiles):
            left, top = MARGIN + column * across, MARGIN + row * down
            sheet.paste(tile.picture, (left, top))
            _write(pen, left, top + height + 3, tile.title, width, tile.colour)
            _write(pen, left, top + height + 3 + LINE_HEIGHT, tile.detail, width, "dimgrey")
    _write(pen, MARGIN, bottom, credit, sheet.width, "dimgrey")
    return sheet


def _write(pen: ImageDraw.ImageDraw, x: int, y: int, text: str, width: int, colour: str) -> None:
    text = printable(text)
    font = ImageFont.truetype(font_for(text), FONT_SIZE)
    while font.getlength(text) > width:
        text = text[:-2] + "…"
    pen.text((x, y), text, colour, font)


def draw_explanations(explanations: Iterable[Explanation]) -> Image.Image:
    """A row a face: the probe, then each candidate and the regions that spoke for them."""
    rows = []
    for explanation in explanations:
        match = explanation.match
        row = [
            Tile(portrait(match.face), match.name or "unknown", f"threshold {match.threshold:.3g}")
        ]
        for rank, evidence in enumerate(explanation.evidence):
            name, score = evidence.candidate.name, evidence.candidate.score
            role = ("best", "runner-up")[rank]
            row.append(Tile(portrait(evidence.photo.face), name, f"{role} {score:.3g}"))
            row.append(Tile(explanation.overlay(rank), "regions for", name))
        rows.append(row)
    return draw_sheet(rows)


def draw_group(group: Group) -> Image.Image:
    """Every face of the group, so that a wrong one is seen before the group is named."""
    tiles = [Tile(portrait(seen.face), Path(seen.file).name) for seen in group.sightings]
    return draw_sheet([tiles[i : i + FACES_A_ROW] for i in range(0, len(tiles), FACES_A_ROW)])
