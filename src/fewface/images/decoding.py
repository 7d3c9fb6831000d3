"""Any photo, known by its content, as upright 8-bit pixels."""

import io
from contextlib import suppress
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image

from fewface.errors import PhotoError
from fewface.images.decoders import jpeg
from fewface.images.encoded import EncodedPhoto, as_photo_error, decoded_once
from fewface.images.formats import FORMAT_NAMES, HEADER_BYTES, format_of, open_file
from fewface.images.orientation import UPRIGHT
from fewface.images.pixels import as_rgb, check_size, within_memory

Bytes = bytes | bytearray | memoryview
Source = str | PathLike[str] | Bytes | IO[bytes] | Image.Image | np.ndarray

Tag = ExifTags.Base
DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")
# For each EXIF orientation: whether to swap rows and columns, and then cv2.flip's code.
TURNS = {2: (0, 1), 3: (0, -1), 4: (0, 0), 5: (1, None), 6: (1, 1), 7: (1, -1), 8: (1, 0)}
PNG_DEEP_COLOUR = (b"\x10\x02", b"\x10\x06")
TIFF_RGB = 2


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
        found = _read(source)
        if isinstance(found, EncodedPhoto):
            return found
        return EncodedPhoto((found.shape[1], found.shape[0]), UPRIGHT, decoded_once(lambda: found))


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


def _read(source: Source) -> np.ndarray | EncodedPhoto:
    if isinstance(source, np.ndarray):
        return as_rgb(source)
    if isinstance(source, Image.Image):
        return _by_pillow(source)
    if isinstance(source, str | PathLike):
        with open_file(Path(source)) as file:
            return _decode(file)
    if isinstance(source, Bytes):
        return _decode(io.BytesIO(source))
    # As Pillow does: an upload may have been read already, or only just written.
    with suppress(AttributeError, OSError):
        source.seek(0)
    return _decode(io.BytesIO(source.read()))


def _decode(file: IO[bytes]) -> np.ndarray | EncodedPhoto:
    header = file.read(HEADER_BYTES)
    kind = format_of(header)
    if kind is None:
        raise PhotoError(f"Not a photo ({FORMAT_NAMES})." if header else "The file is empty.")
    if kind.name == "TIFF" and _is_beyond_pillow(file):
        return _at_full_depth(file)
    file.seek(0)
    if kind.name == "JPEG":
        return jpeg.opened(file.read())
    image = getattr(import_module(kind.module), kind.reader)(file)
    check_size(*image.size)
    if kind.name == "PNG" and header[24:26] in PNG_DEEP_COLOUR:
        return _upright(_at_full_depth(file), image)
    return _by_pillow(image)


def _is_beyond_pillow(tiff: IO[bytes]) -> bool:
    """Pillow has no colour mode of more than 8 bits, and its own limit of size."""
    tags = Image.Exif()
    tiff.seek(0)
    tags.load_from_fp(tiff)
    if tags.get(Tag.NewSubfileType, 0) & 1:
        raise PhotoError("A camera raw file, of which only a preview can be read: export a JPEG.")
    width, height = tags[Tag.ImageWidth], tags[Tag.ImageLength]
    check_size(width, height)
    colour = tags.get(Tag.PhotometricInterpretation) == TIFF_RGB
    deep = np.max(tags.get(Tag.BitsPerSample, 1)) > 8
    return (colour and deep) or width * height > (Image.MAX_IMAGE_PIXELS or np.inf)


def _at_full_depth(file: IO[bytes]) -> np.ndarray:
    file.seek(0)
    pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise PhotoError("Damaged or unsupported image: its pixels cannot be decoded.")
    return as_rgb(pixels if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]])


def _by_pillow(image: Image.Image) -> np.ndarray:
    check_size(*image.size)
    image.load()
    mode = "RGBA" if image.has_transparency_data else "RGB"
    converted = image if image.mode in (mode, *DEEP_MODES) else image.convert(mode)
    return _upright(as_rgb(np.asarray(converted)), image)


def _upright(pixels: np.ndarray, image: Image.Image) -> np.ndarray:
    try:
        orientation = image.getexif().get(Tag.Orientation, 1)
    except (SyntaxError, ValueError):  # Spoilt metadata is no reason to lose the picture.
        return pixels
    swap, flip = TURNS.get(orientation, (0, None))
    swapped = cv2.transpose(pixels) if swap else pixels
    return swapped if flip is None else cv2.flip(swapped, flip)
