"""Pillow's images, and the formats that its readers take as they are."""

import io
from collections.abc import Callable

import numpy as np
from PIL import ExifTags, Image

from fewface.images.encoded import EncodedPhoto, decoded_once
from fewface.images.orientation import BY_EXIF, UPRIGHT, Turn
from fewface.images.pixels import as_rgb, check_size

DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")


def opened(data: bytes) -> EncodedPhoto:
    from PIL.BmpImagePlugin import BmpImageFile
    from PIL.GifImagePlugin import GifImageFile
    from PIL.PpmImagePlugin import PpmImageFile

    readers: dict[bytes, Callable[[io.BytesIO], Image.Image]]
    readers = {b"B": BmpImageFile, b"G": GifImageFile, b"P": PpmImageFile}
    return unloaded(readers[data[:1]](io.BytesIO(data)), UPRIGHT)


def unloaded(image: Image.Image, turn: Turn) -> EncodedPhoto:
    """An image of which only the header has been read."""
    return EncodedPhoto(turn.size(image.size), turn, decoded_once(lambda: turn.pixels(rgb(image))))


def upright(image: Image.Image) -> np.ndarray:
    """The pixels of an image that the caller opened."""
    check_size(*image.size)
    # First, because Pillow turns a TIFF itself as it loads it.
    pixels = rgb(image)
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError):  # Spoilt metadata is no reason to lose the picture.
        return pixels
    return BY_EXIF.get(orientation, UPRIGHT).pixels(pixels)


def rgb(image: Image.Image) -> np.ndarray:
    image.load()
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return as_rgb(np.asarray(image if image.mode in (mode, *DEEP_MODES) else image.convert(mode)))
