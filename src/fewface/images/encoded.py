"""A photo whose pixels are decoded when they are asked for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cv2
import numpy as np

from fewface.errors import InputError, PhotoError
from fewface.images.orientation import UPRIGHT, Size, Turn
from fewface.images.pixels import check_size, within_memory

REDUCTIONS = (1, 2, 4, 8)


class EncodedPhoto:
    """What `open_photo` returns. It holds the file's bytes, and no open file.

    Attributes
    ----------
    size : (width, height)
        Of the upright photo, at full size.
    turn : Turn
        From the pixels as stored, to which face tags refer, to the upright ones.
    """

    def __init__(self, size: Size, turn: Turn, decode: Callable[[int], np.ndarray]) -> None:
        check_size(*size)
        self.size = size
        self.turn = turn
        self._decode = decode

    def pixels(self, reduction: int = 1) -> np.ndarray:
        """Upright 8-bit RGB, with each side divided by 1, 2, 4 or 8 and rounded up.

        A pixel stands for a square of `reduction` pixels a side. A JPEG is decoded anew at each
        call. Anything else is decoded once and kept, so copy the full size before drawing on it.

        Raises
        ------
        PhotoError
            If the pixels are damaged, which the header did not show.
        """
        if reduction not in REDUCTIONS:
            raise InputError(f"A photo is reduced by 1, 2, 4 or 8, not {reduction!r}.")
        with as_photo_error():
            return self._decode(int(reduction))


def from_pixels(upright: np.ndarray, turn: Turn = UPRIGHT) -> EncodedPhoto:
    return EncodedPhoto((upright.shape[1], upright.shape[0]), turn, decoded_once(lambda: upright))


def decoded_once(decode: Callable[[], np.ndarray]) -> Callable[[int], np.ndarray]:
    """Reductions for a format that has none of its own."""
    kept: list[np.ndarray] = []

    def reduced(reduction: int) -> np.ndarray:
        if not kept:
            kept.append(decode())
        return _shrunk(kept[0], reduction)

    return reduced


def _shrunk(pixels: np.ndarray, reduction: int) -> np.ndarray:
    if reduction == 1:
        return pixels
    # Whole squares keep the scale exact, and are OpenCV's fast case.
    below, beside = (-side % reduction for side in pixels.shape[:2])
    if below or beside:
        pixels = cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_REPLICATE)
    size = (pixels.shape[1] // reduction, pixels.shape[0] // reduction)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def damaged(reason: object) -> PhotoError:
    return PhotoError(
        f"Damaged or unsupported image: {str(reason).strip().rstrip('.')}.", "unreadable"
    )


@contextmanager
def as_photo_error() -> Iterator[None]:
    """Decoders raise all manner of errors at a damaged file."""
    try:
        with within_memory():
            yield
    except (PhotoError, ImportError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise PhotoError(f"Cannot be read: {error.strerror}.") from error
        raise damaged(error) from error
