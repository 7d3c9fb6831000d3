"""Arrays of any depth and number of channels as 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from fewface.errors import PhotoError, TooLargeError
from fewface.runtime.memory import require_memory

# Left, top, width and height in the upright photo's pixels.
Box = tuple[int, int, int, int]

MAX_PIXELS = 500_000_000
# Decoding holds several copies of a photo.
BYTES_A_PIXEL = 10
WHITES = (255, 1023, 4095, 16383, 65535)
# Resampling or brightening takes an 8-bit photo a little past 255; that does not make it 10-bit.
MOST_OVERSHOT = 320
ROWS_AT_ONCE = 256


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


def as_rgb(array: np.ndarray) -> np.ndarray:
    """Grey, grey with alpha, RGB or RGBA, of any real type, as (height, width, 3) of uint8."""
    pixels = array[..., None] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] > 4 or not array.size or array.dtype.kind not in "buif":
        raise PhotoError(
            "A photo array holds numbers, shaped (height, width) or (height, width, 3) for RGB; "
            f"this one has shape {array.shape} and dtype {array.dtype}."
        )
    height, width, channels = pixels.shape
    check_size(width, height)
    colour = np.ascontiguousarray(_to_8_bit(pixels[..., : 3 if channels > 2 else 1]))
    if channels < 3:
        colour = cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    # An alpha channel of nothing but zeros is padding.
    if channels % 2 or not pixels[..., -1].any():
        return colour
    opacity = cv2.cvtColor(_to_8_bit(pixels[..., -1]), cv2.COLOR_GRAY2RGB)
    return 255 - cv2.multiply(255 - colour, opacity, scale=1 / 255)


def _to_8_bit(values: np.ndarray) -> np.ndarray:
    """Scale, never clip. The type does not give the range: cameras put 12 bits in 16."""
    if values.dtype == np.uint8:
        return values
    if values.dtype == bool:
        return values * np.uint8(255)
    if not np.isfinite(values).all():
        raise PhotoError("The photo holds NaN or infinite values.")
    black = min(float(values.min()), 0)
    span = float(values.max()) - black
    if 255 < span < MOST_OVERSHOT:
        gain, rounding = 255 / span, 0.5
    elif values.dtype.kind == "f":
        white = next((white for white in (1, *WHITES) if white / 8 < span <= white), span or 1)
        gain, rounding = 255 / white, 0.5
    else:
        white = next((white for white in WHITES if span <= white), span)
        gain, rounding = 256 / (white + 1), 0
    scaled = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), ROWS_AT_ONCE):
        rows = slice(top, top + ROWS_AT_ONCE)
        scaled[rows] = ((values[rows].astype(np.float64) - black) * gain + rounding).clip(max=255)
    return scaled
