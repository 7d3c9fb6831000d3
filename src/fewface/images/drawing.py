"""Boxes and names on a copy of a photo."""

import unicodedata
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image

from fewface.images.decoding import Source, read_photo
from fewface.images.face import Box

NAMED = (0, 122, 77)
UNKNOWN = (176, 84, 0)
TEXT = (255, 255, 255)
TEXT_WEIGHT = 500


def draw_names(source: Source, names: Iterable[tuple[Box, str | None]]) -> Image.Image:
    """The upright photo with each box labelled; a name of None reads "unknown"."""
    canvas = read_photo(source).copy()
    height, width = canvas.shape[:2]
    # OpenCV's built-in font, unlike Pillow's, has Greek, Cyrillic, Chinese and Japanese.
    font = cv2.FontFace("sans")
    for (left, top, across, down), name in names:
        colour = UNKNOWN if name is None else NAMED
        text = _printable("unknown" if name is None else name)
        size = max(12, across // 5)
        line = max(2, size // 8)
        cv2.rectangle(canvas, (left, top), (left + across, top + down), colour, line)
        length = cv2.getTextSize((0, 0), text, (0, 0), font, size, TEXT_WEIGHT)[2] + 2 * line
        band = size * 3 // 2
        x = int(np.clip(left, 0, max(0, width - length)))
        y = min(top + down, height - band)
        cv2.rectangle(canvas, (x, y), (x + length, y + band), colour, cv2.FILLED)
        cv2.putText(canvas, text, (x + line, y + size * 11 // 10), TEXT, font, size, TEXT_WEIGHT)
    return Image.fromarray(canvas)


def _printable(name: str) -> str:
    return "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", name))
