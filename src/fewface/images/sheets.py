"""Pictures in rows, with captions."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from fewface.images.drawing import font_for
from fewface.names import printable

MARGIN = 14
FONT_SIZE = 13
LINE_HEIGHT = 17
CAPTION_LINES = 2


class Tile(NamedTuple):
    picture: Image.Image
    title: str
    detail: str = ""
    colour: str = "black"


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
