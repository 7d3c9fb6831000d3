"""The eight EXIF orientations, for pixels, sizes and rectangles."""

from typing import NamedTuple

import cv2
import numpy as np

# Width and height.
Size = tuple[int, int]
# Left, top, right and bottom, as shares of the width and height.
Area = tuple[float, float, float, float]


class Turn(NamedTuple):
    """From stored to upright: swap rows and columns, and then mirror each axis."""

    swap: bool
    mirror_x: bool
    mirror_y: bool

    @property
    def undone(self) -> "Turn":
        return Turn(True, self.mirror_y, self.mirror_x) if self.swap else self

    def then(self, other: "Turn") -> "Turn":
        x, y = (self.mirror_y, self.mirror_x) if other.swap else (self.mirror_x, self.mirror_y)
        return Turn(self.swap != other.swap, x != other.mirror_x, y != other.mirror_y)

    def size(self, size: Size) -> Size:
        return (size[1], size[0]) if self.swap else size

    def area(self, area: Area) -> Area:
        left, top, right, bottom = area
        if self.swap:
            left, top, right, bottom = top, left, bottom, right
        if self.mirror_x:
            left, right = 1 - right, 1 - left
        if self.mirror_y:
            top, bottom = 1 - bottom, 1 - top
        return left, top, right, bottom

    def pixels(self, pixels: np.ndarray) -> np.ndarray:
        swapped = cv2.transpose(pixels) if self.swap else pixels
        if not (self.mirror_x or self.mirror_y):
            return swapped
        code = -1 if self.mirror_x and self.mirror_y else int(self.mirror_x)
        return cv2.flip(swapped, code, dst=swapped if self.swap else None)


UPRIGHT = Turn(False, False, False)
BY_EXIF = {
    1: UPRIGHT,
    2: Turn(False, True, False),
    3: Turn(False, True, True),
    4: Turn(False, False, True),
    5: Turn(True, False, False),
    6: Turn(True, True, False),
    7: Turn(True, True, True),
    8: Turn(True, False, True),
}
CLOCKWISE = {0: UPRIGHT, 90: BY_EXIF[6], 180: BY_EXIF[3], 270: BY_EXIF[8]}
