"""Any photo, known by its content, as upright 8-bit pixels."""

import io
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps

from fewface.errors import PhotoError
from fewface.images.formats import FORMAT_NAMES, HEADER_BYTES, format_of
from fewface.images.pixels import as_rgb, check_size

Source = str | PathLike[str] | bytes | Image.Image | np.ndarray

DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")


def read_photo(source: Source) -> np.ndarray:
    """Decode a path, a file's bytes, a PIL image or an RGB or grey array.

    Returns
    -------
    ndarray of shape (height, width, 3)
        8-bit RGB, turned as its EXIF orientation asks, with transparency laid on white.

    Raises
    ------
    PhotoError
        With the reason. The message leaves out the file's name, which the caller knows.
    """
    if isinstance(source, np.ndarray):
        return as_rgb(source)
    if not isinstance(source, str | PathLike | bytes | Image.Image):
        raise PhotoError(
            f"A photo is a path, bytes, a PIL image or an array, not {type(source).__name__}."
        )
    try:
        if isinstance(source, Image.Image):
            return _decode(source)
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            return _decode(_open(file))
    except PhotoError:
        raise
    except Exception as error:  # Decoders raise all manner of errors at a damaged file.
        if isinstance(error, OSError) and error.errno:
            raise PhotoError(f"Cannot be read: {error.strerror}.") from error
        raise PhotoError(f"Damaged or unsupported image: {error}") from error


def read_grey(source: Source) -> np.ndarray:
    """As `read_photo`, but grey: 8-bit, (height, width)."""
    return cv2.cvtColor(read_photo(source), cv2.COLOR_RGB2GRAY)


def _open(file: IO[bytes]) -> ImageFile.ImageFile:
    header = file.read(HEADER_BYTES)
    kind = format_of(header)
    if kind is None:
        raise PhotoError(f"Not a photo ({FORMAT_NAMES})." if header else "The file is empty.")
    file.seek(0)
    return getattr(import_module(kind.module), kind.reader)(file)


def _decode(image: Image.Image) -> np.ndarray:
    check_size(*image.size)
    upright = ImageOps.exif_transpose(image)
    if upright.mode not in DEEP_MODES:
        upright = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    return as_rgb(np.asarray(upright))
