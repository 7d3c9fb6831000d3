"""What changes between two grey frames of a video: where a thing went, and whether a shot ended."""

from typing import NamedTuple

import cv2
import numpy as np

from fewface.images.pixels import Box

SKETCH = (64, 40)
# Shadows are lifted, or a lamp would outweigh the rest of a dark scene.
LIFTED = np.sqrt(255 * np.arange(256)).astype(np.uint8)
# In a sketch's levels: black bars are darker than the first, and noise is less than the second.
BLACK, NOISE = 24, 3
# Frames are of different shots if, with motion undone, most pixels differ by this share of their
# spread. In a shot they reach half of it, and across a cut one and a half times.
DIFFERENT = 0.2
# A thing is compared at this many pixels a side, and sought up to so many away.
PATCH, REACH = 24, 24
# What a match loses for lying a whole side away, so that a look-alike next to it does not win.
DISTANCE_COST = 0.15


class Place(NamedTuple):
    """A square in a frame; points are complex, x + iy."""

    middle: complex
    side: float

    @classmethod
    def of(cls, box: Box) -> "Place":
        left, top, width, height = box
        return cls(complex(left + width / 2, top + height / 2), (width * height) ** 0.5)

    def distance(self, other: "Place") -> float:
        """In sides, counting a change of size."""
        apart = abs(self.middle - other.middle) / max(self.side, other.side)
        return float(np.hypot(apart, np.log(self.side / other.side) / 2))


class Glance:
    """A frame at `time`, in grey and smaller: `zoom` of its pixels make one of the frame's."""

    def __init__(self, time: float, grey: np.ndarray, zoom: float) -> None:
        self.time, self._grey, self._zoom = time, grey, zoom
        self._sketch = cv2.LUT(_shrunk(grey, *SKETCH, samples=4), LIFTED)

    def is_cut_from(self, earlier: "Glance") -> bool:
        flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        flow.setFinestScale(0)
        flow.setVariationalRefinementIterations(0)
        shifts = flow.calc(earlier._sketch, self._sketch, None)  # type: ignore[call-overload]
        sampling = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        undone = cv2.remap(self._sketch, shifts, None, sampling, None, cv2.BORDER_REPLICATE)
        shown = np.maximum(earlier._sketch, self._sketch) > BLACK
        if not shown.any():
            return False
        spread = (earlier._sketch[shown].std() + self._sketch[shown].std()) / 2 + NOISE
        return bool(np.median(cv2.absdiff(earlier._sketch, undone)[shown]) > DIFFERENT * spread)

    def find(self, other: "Glance", place: Place) -> tuple[Place, float]:
        """Where the thing at `place` in another frame is in this one, and its likeness, up to 1."""
        around, thing = self._view(place, PATCH + 2 * REACH), other._view(place, PATCH)
        likeness = cv2.matchTemplate(around, thing, cv2.TM_CCOEFF_NORMED)
        steps = np.arange(-REACH, REACH + 1) / PATCH
        shifts = steps + 1j * steps[:, None]
        best = np.argmax(likeness - DISTANCE_COST * abs(shifts))
        middle = complex(place.middle + place.side * shifts.flat[best])
        height, width = np.divide(self._grey.shape, self._zoom)
        in_view = 0 <= middle.real <= width and 0 <= middle.imag <= height
        return Place(middle, place.side), float(likeness.flat[best]) if in_view else 0

    def _view(self, place: Place, pixels: int) -> np.ndarray:
        side, middle = (
            round(self._zoom * place.side * pixels / PATCH) or 1,
            place.middle * self._zoom,
        )
        part = cv2.getRectSubPix(self._grey, (side, side), (middle.real - 0.5, middle.imag - 0.5))
        return _shrunk(part, pixels, pixels, samples=2)


def _shrunk(grey: np.ndarray, width: int, height: int, samples: int) -> np.ndarray:
    """Each pixel is the mean of so many samples a side: far quicker than that of all under it."""
    sampled = cv2.resize(grey, (samples * width, samples * height))
    return cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA)
