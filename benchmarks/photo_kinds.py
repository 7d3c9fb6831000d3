"""Kinds of photo that users bring, imitated on photos of a central face about 100 pixels wide.

Each takes and gives RGB floats from 0 to 1.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

Imitation = Callable[[np.ndarray, Generator], np.ndarray]


def imitate(kind: str, photo: np.ndarray, rng: Generator) -> np.ndarray:
    """From 8-bit RGB to 8-bit RGB."""
    return _bytes(KINDS[kind](photo.astype(np.float32) / 255, rng))


def _bytes(photo: np.ndarray) -> np.ndarray:
    return np.rint(255 * photo.clip(0, 1)).astype(np.uint8)


def _blur(photo: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(photo, (0, 0), sigma)


def _grey(photo: np.ndarray) -> np.ndarray:
    return photo.mean(axis=2, keepdims=True).repeat(3, axis=2)


def _places(photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pixels to the right of the middle, and below it."""
    height, width, _ = photo.shape
    down, across = np.indices((height, width, 1))[:2]
    return across - width / 2, down - height / 2


def _distant(photo: np.ndarray, _: Generator) -> np.ndarray:
    """A face of 24 pixels."""
    return cv2.resize(photo, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)


def _masked(photo: np.ndarray, rng: Generator) -> np.ndarray:
    across, down = _places(photo)
    covered = np.hypot(across / 46, (down - 42 - rng.normal(0, 2)) / 32) < 1
    cloth = (0.9 + 0.06 * np.sin(down / 2 + rng.uniform(0, 6))) * [0.65, 0.8, 0.9]
    return np.where(covered, cloth, photo)


def _newsprint(photo: np.ndarray, _: Generator) -> np.ndarray:
    across, down = _places(photo)
    screen = 0.5 + 0.25 * (np.sin(1.3 * (across + down)) + np.sin(1.3 * (across - down)))
    return _blur((_grey(photo) > screen).astype(np.float32), 0.9)


def _surveillance(photo: np.ndarray, rng: Generator) -> np.ndarray:
    """Grey, coarse and interlaced."""
    small = cv2.resize(_grey(photo), None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA)
    small[::2] = np.roll(small[::2], 1, axis=1)
    return small**0.7 + rng.normal(0, 0.025, (*small.shape[:2], 1))


def _shaded(photo: np.ndarray, _: Generator) -> np.ndarray:
    """By the brim of a hat."""
    return photo * (0.2 + 0.9 / (1 + np.exp(-_places(photo)[1] / 4)))


# No table is fitted on these, and nothing was tuned on them.
KINDS: dict[str, Imitation] = {
    "distant": _distant,
    "shaken": lambda photo, _: cv2.blur(photo, (11, 1)),
    "overexposed": lambda photo, _: 1.9 * photo,
    "masked": _masked,
    "newsprint": _newsprint,
    "surveillance": _surveillance,
    "shaded": _shaded,
    "retouched": lambda photo, _: cv2.bilateralFilter(photo, 11, 0.3, 5) ** 0.75,
}
