"""Any photo, known by its content, as upright 8-bit pixels."""

import io
from contextlib import suppress
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image

from fewface.errors import PhotoError
from fewface.images.containers.data import FileBytes
from fewface.images.containers.raw import is_raw_tiff
from fewface.images.decoders import pillow
from fewface.images.encoded import EncodedPhoto, as_photo_error, from_pixels
from fewface.images.formats import open_file
from fewface.images.pixels import as_rgb, within_memory
from fewface.images.signatures import DECODERS, HEADER_BYTES, RAW, format_of, not_a_photo

Bytes = bytes | bytearray | memoryview
Source = str | PathLike[str] | Bytes | IO[bytes] | Image.Image | np.ndarray


def open_photo(source: Source) -> EncodedPhoto:
    """Open a path, a file's bytes, an open binary file, a PIL image or an RGB or grey array.

    Raises
    ------
    PhotoError
        With the reason. The message leaves out the file's name, which the caller knows.
    """
    if isinstance(source, io.TextIOBase):
        raise PhotoError("The file is open as text: open it with 'rb'.")
    if not (
        isinstance(source, str | PathLike | Bytes | Image.Image | np.ndarray)
        or hasattr(source, "read")
    ):
        raise PhotoError(
            "A photo is a path, bytes, an open file, a PIL image or an array, "
            f"not {type(source).__name__}."
        )
    with as_photo_error():
        return _open(source)


def read_photo(source: Source) -> np.ndarray:
    """Decode anything that `open_photo` takes.

    Returns
    -------
    ndarray of shape (height, width, 3)
        8-bit RGB, turned as its EXIF orientation asks, with transparency laid on white.
    """
    return open_photo(source).pixels()


@within_memory()
def read_grey(source: Source) -> np.ndarray:
    """As `read_photo`, but grey: 8-bit, (height, width)."""
    return cv2.cvtColor(read_photo(source), cv2.COLOR_RGB2GRAY)


def _open(source: Source) -> EncodedPhoto:
    if isinstance(source, np.ndarray):
        return from_pixels(as_rgb(source))
    if isinstance(source, Image.Image):
        return from_pixels(pillow.upright(source))
    if isinstance(source, str | PathLike):
        with open_file(Path(source)) as file:
            return _open_file(file)
    if isinstance(source, Bytes):
        return _open_file(io.BytesIO(source))
    # As Pillow does: an upload may have been read already, or only just written.
    with suppress(AttributeError, OSError):
        source.seek(0)
    return _open_file(io.BytesIO(source.read()))


def _open_file(file: IO[bytes]) -> EncodedPhoto:
    header = file.read(HEADER_BYTES)
    kind = format_of(header)
    if kind not in DECODERS:
        raise not_a_photo(header)
    data = FileBytes(file)[:]
    if kind == "TIFF" and is_raw_tiff(data):
        kind = RAW
    return import_module(f"fewface.images.decoders.{DECODERS[kind]}").opened(data)
