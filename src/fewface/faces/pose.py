"""Where a face lies in a photo, and cutting it out upright.

Points are complex, x + iy. On the face they are measured in face widths from its centre;
a face width is 2.4 times the distance between the eyes.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np

# Outer and inner corner of the eye on the right, the same on the left, base of the nose.
MEAN_POINTS = np.array([0.293 - 0.13j, 0.124 - 0.118j, -0.293 - 0.13j, -0.124 - 0.118j, 0.2j])
_CENTROID = MEAN_POINTS.mean()
_TO_AXIS = np.linalg.pinv((MEAN_POINTS - _CENTROID)[None])[:, 0]

# Sampling more coarsely than this would alias.
COARSEST_STEP = 1.6


def mirrored(points: np.ndarray) -> np.ndarray:
    """The five points, (..., 5), of the face's mirror image."""
    return -points[..., [2, 3, 0, 1, 4]].conj()


class Pose(NamedTuple):
    """Point p of the face is at `centre + axis * p` in the photo: `axis` holds width and tilt."""

    centre: complex
    axis: complex

    @classmethod
    def fit(cls, points: np.ndarray) -> Self:
        """The pose that puts MEAN_POINTS nearest to `points`, by least squares."""
        axis = complex(points @ _TO_AXIS)
        return cls(complex(points.sum() / len(points) - axis * _CENTROID), axis)

    @property
    def width(self) -> float:
        return abs(self.axis)

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return self.centre + self.axis * points

    def to_face(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) / self.axis


class Frame(NamedTuple):
    """A picture of a face: its size in pixels, its pixels a face width, and its middle point."""

    width: int
    height: int
    scale: float
    middle: complex = 0j

    @property
    def pose(self) -> Pose:
        """Where the face lies in such a picture."""
        middle = complex(self.width - 1, self.height - 1) / 2
        return Pose(middle - self.middle * self.scale, self.scale)


def cut(image: np.ndarray, pose: Pose, frame: Frame) -> np.ndarray:
    """The face at `pose` as `frame` shows it. Beyond the image, its edge is repeated."""
    step = pose.axis / frame.scale
    middle = pose.centre + pose.axis * frame.middle
    cos, sin = abs(step.real), abs(step.imag)
    rows = _span(middle.imag, (frame.height + 4) * cos + (frame.width + 4) * sin, image.shape[0])
    columns = _span(middle.real, (frame.width + 4) * cos + (frame.height + 4) * sin, image.shape[1])
    image = image[rows, columns]
    middle -= complex(columns.start, rows.start)
    while abs(step) > COARSEST_STEP and min(image.shape[:2]) > 1:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(
            image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
        )
        middle, step = (middle - 0.5 - 0.5j) / 2, step / 2
    origin = middle - step * complex(frame.width - 1, frame.height - 1) / 2
    return cv2.warpAffine(
        image,
        np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]),
        (frame.width, frame.height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _span(middle: float, length: float, size: int) -> slice:
    """The pixels of an axis that `length` about `middle` covers: at least the nearest one."""
    start = min(max(int(middle - length / 2) - 1, 0), size - 1)
    return slice(start, max(int(middle + length / 2) + 3, start + 1))
