"""One face, cut out upright: all that a gallery needs to keep of a photo."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from fewface.errors import PhotoError
from fewface.faces.pose import Frame, Pose, cut
from fewface.images.pixels import Box

# What a gallery stores. The margin leaves room for any model's own view.
PICTURE = Frame(192, 224, 126, 0.094j)
CROP = Frame(64, 80, 62, -0.04j)
CROP_SHAPE = (CROP.height, CROP.width)
JPEG_QUALITY = 92

SMALL_WIDTH = 48
BLURRED = 0.22
DARK = 40
WASHED_OUT = 0.4
# Past these, most faces of enrolled people go unnamed, so "unknown" would say nothing.
TINY_WIDTH = 28
SMEARED = 0.17
BLACK = 20


@dataclass(frozen=True)
class Quality:
    """What makes a face hard to recognise."""

    width: int
    """Pixels across the face in its photo."""
    sharpness: float
    """Fine detail as a share of coarse detail."""
    brightness: float
    """Mean grey level, 0 to 255."""
    burnt: float
    """The share of the face that is pure white."""

    @property
    def faults(self) -> list[str]:
        checks = {
            "small": self.width < SMALL_WIDTH,
            "blurred": self.sharpness < BLURRED,
            "dark": self.brightness < DARK,
            "overexposed": self.burnt > WASHED_OUT,
        }
        return [fault for fault, present in checks.items() if present]

    @property
    def grave_fault(self) -> str | None:
        """What makes the face too poor to be called a stranger's, if anything does."""
        checks = {
            "small": self.width < TINY_WIDTH,
            "dark": self.brightness < BLACK,
            "blurred": self.sharpness < SMEARED,
        }
        return next((fault for fault, present in checks.items() if present), None)


@dataclass(frozen=True)
class Face:
    """An aligned face. All else derives from `jpeg`, so a stored face equals a fresh one."""

    jpeg: bytes
    """The colour picture, with a margin round the face."""
    box: Box
    """Left, top, width and height in the upright photo's pixels."""

    @classmethod
    def at(cls, photo: np.ndarray, pose: Pose, box: Box) -> Self:
        picture = cv2.cvtColor(cut(photo, pose, PICTURE), cv2.COLOR_RGB2BGR)
        _, encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
        return cls(encoded.tobytes(), box)

    def __repr__(self) -> str:
        return f"Face(box={self.box})"

    @property
    def picture(self) -> np.ndarray:
        """8-bit RGB, (224, 192, 3)."""
        return self._decode(cv2.IMREAD_COLOR_RGB)

    @cached_property
    def crop(self) -> np.ndarray:
        """What the methods compare: 8-bit grey, of CROP_SHAPE."""
        return _view(self._decode(cv2.IMREAD_GRAYSCALE), CROP)

    @property
    def portrait(self) -> np.ndarray:
        """The same view as `crop`, for people to look at: 8-bit RGB, (160, 128, 3)."""
        doubled = Frame(2 * CROP.width, 2 * CROP.height, 2 * CROP.scale, CROP.middle)
        return _view(self.picture, doubled)

    @property
    def quality(self) -> Quality:
        inner = _view(self._decode(cv2.IMREAD_GRAYSCALE), Frame(48, 56, 64))
        grey = inner.astype(np.float32)
        soft, softer = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (1, 3))
        sharpness = (grey - soft).std() / ((grey - softer).std() + 1)
        return Quality(
            self.box[2], float(sharpness), float(inner.mean()), float((inner > 250).mean())
        )

    def _decode(self, flag: int) -> np.ndarray:
        picture = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), flag) if self.jpeg else None
        if picture is None or picture.shape[:2] != (PICTURE.height, PICTURE.width):
            raise PhotoError("The stored picture of a face is damaged.")
        return picture


def _view(picture: np.ndarray, frame: Frame) -> np.ndarray:
    """A part of the stored picture, reduced by averaging, which blurs less than `cut` would."""
    middle = PICTURE.pose.centre + PICTURE.scale * frame.middle + (0.5 + 0.5j)
    reach = complex(frame.width, frame.height) * PICTURE.scale / frame.scale / 2
    near, far = middle - reach, middle + reach
    part = picture[round(near.imag) : round(far.imag), round(near.real) : round(far.real)]
    return cv2.resize(part, (frame.width, frame.height), interpolation=cv2.INTER_AREA)
