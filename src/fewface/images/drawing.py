"""Boxes and names on a copy of a photo."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from fewface.images.decoding import Source, read_photo
from fewface.images.pixels import Box, within_memory

NAMED = (0, 122, 77)
UNKNOWN = (176, 84, 0)


@within_memory()
def draw_names(source: Source, names: Iterable[tuple[Box, str | None]]) -> Image.Image:
    """The upright photo with each box labelled; a name of None reads "unknown"."""
    canvas = Image.fromarray(read_photo(source))
    pen = ImageDraw.Draw(canvas)
    labels = []
    for (left, top, width, height), name in names:
        colour = UNKNOWN if name is None else NAMED
        size = max(12, width // 5)
        pen.rectangle((left, top, left + width, top + height), None, colour, max(2, size // 8))
        labels.append((left, top + height, _printable(name or "unknown"), size, colour))
    # Last, so that no neighbour's box strikes through a name.
    for left, top, text, size, colour in labels:
        font = ImageFont.truetype(font_for(text), size)
        width, height = round(font.getlength(text)) + size // 2, size * 3 // 2
        left, top = max(0, min(left, canvas.width - width)), min(top, canvas.height - height)
        pen.rectangle((left, top, left + width, top + height), colour)
        pen.text((left + width / 2, top + height / 2), text, "white", font, "mm")
    return canvas


def _printable(name: str) -> str:
    letters = unicodedata.normalize("NFC", name)
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in letters)


def font_for(text: str) -> str:
    """Matplotlib's DejaVu Sans, or an installed font that has more of the letters."""
    from matplotlib import get_data_path

    usual = str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
    if _letters(usual) >= set(text):
        return usual
    return max([usual, *_installed_fonts()], key=lambda font: len(_letters(font) & set(text)))


@cache
def _installed_fonts() -> list[str]:
    from matplotlib import get_data_path
    from matplotlib.font_manager import fontManager

    upright = {font.fname for font in fontManager.ttflist if font.style == "normal"}
    return sorted(font for font in upright if not font.startswith(get_data_path()))


@cache
def _letters(font: str) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    return frozenset(map(chr, FT2Font(font).get_charmap()))
