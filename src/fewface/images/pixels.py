"""Arrays of any depth and number of channels as 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from fewface.errors import PhotoError, TooLargeError
from fewface.images.depth import to_8_bit
from fewface.runtime.memory import require_memory

# Left, top, width and height in the upright photo's pixels.
Box = tuple[int, int, int, int]

MAX_PIXELS = 500_000_000
# Decoding holds several copies of a photo.
BYTES_A_PIXEL = 10


@contextmanager
def within_memory() -> Iterator[None]:
    """Running out of memory costs the one photo, whichever library reports it."""
    try:
        yield
    except (MemoryError, cv2.error) as error:
        if isinstance(error, cv2.error) and error.code != cv2.Error.StsNoMem:
            raise
        raise PhotoError("There is not enough free memory for this photo.") from error


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise PhotoError(
            f"{width} x {height} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels."
        )
    try:
        require_memory(BYTES_A_PIXEL * width * height, f"A photo of {width} x {height} pixels")
    except TooLargeError as error:
        raise PhotoError(str(error)) from error


def as_rgb(
    array: np.ndarray, alpha: np.ndarray | None = None, premultiplied: bool = False
) -> np.ndarray:
    """Grey, grey with alpha, RGB or RGBA, of any real type, as (height, width, 3) of uint8.

    Alpha may also be given apart.
    """
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or not array.size or array.dtype.kind not in "buif":
        raise PhotoError(
            "A photo array holds numbers, shaped (height, width) or (height, width, 3) for RGB; "
            f"this one has shape {array.shape} and dtype {array.dtype}."
        )
    height, width, channels = pixels.shape
    check_size(width, height)
    colour = np.ascontiguousarray(to_8_bit(pixels[..., : 3 if channels > 2 else 1]))
    if channels < 3:
        colour = cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    if channels % 2 == 0:
        alpha = pixels[..., -1]
    # An alpha channel of nothing but zeros is padding.
    if alpha is None or not alpha.any():
        return colour
    opacity = cv2.cvtColor(to_8_bit(alpha, picture=False), cv2.COLOR_GRAY2RGB)
    if premultiplied:
        return cv2.add(colour, 255 - opacity)
    return 255 - cv2.multiply(255 - colour, opacity, scale=1 / 255)


def overlap(first: Box, second: Box) -> float:
    """The area that two boxes share, over that which they cover."""
    width, height = (
        min(first[n] + first[n + 2], second[n] + second[n + 2]) - max(first[n], second[n])
        for n in (0, 1)
    )
    shared = max(width, 0) * max(height, 0)
    return shared / (first[2] * first[3] + second[2] * second[3] - shared or 1)


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The correlation of two pictures' pixels; 1 if both are blank."""
    first, second = (own.ravel() - own.mean() for own in (first, second))
    return float((first @ second + 1) / (np.linalg.norm(first) * np.linalg.norm(second) + 1))
