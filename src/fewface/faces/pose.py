"""Where a face lies in a photo, and cutting it out upright.

Points are complex, x + iy. On the face they are measured in face widths from its centre;
a face width is 2.4 times the distance between the eyes.
"""

from typing import NamedTuple, Self, TypeVar

import cv2
import numpy as np

Points = TypeVar("Points", complex, np.ndarray)

# Outer and inner corner of the eye on the right, the same on the left, base of the nose.
MEAN_POINTS = np.array([0.293 - 0.13j, 0.124 - 0.118j, -0.293 - 0.13j, -0.124 - 0.118j, 0.2j])
# The axis of a face that is upright, on either side, or on its head.
TURNS = (1, 1j, -1j, -1)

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
    def fit(cls, points: np.ndarray, usual: np.ndarray = MEAN_POINTS) -> Self:
        """The pose that puts the `usual` points nearest to `points`, by least squares."""
        centroid = usual.sum() / len(usual)
        spread = usual - centroid
        axis = complex(np.vdot(spread, points) / np.vdot(spread, spread))
        return cls(complex(points.sum() / len(points) - axis * centroid), axis)

    @property
    def width(self) -> float:
        return abs(self.axis)

    @property
    def turn(self) -> complex:
        """Which of TURNS the face lies nearest to."""
        return max(TURNS, key=lambda turn: (self.axis / turn).real)

    def scaled(self, factor: float) -> "Pose":
        """The same face in the photo enlarged by `factor`."""
        return Pose((self.centre + 0.5 + 0.5j) * factor - 0.5 - 0.5j, self.axis * factor)

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose(*(own + share * (goal - own) for own, goal in zip(self, other, strict=True)))

    def to_photo(self, points: Points) -> Points:
        return self.centre + self.axis * points

    def to_face(self, points: Points) -> Points:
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


def cut(image: np.ndarray, pose: Pose, frame: Frame, fill: int | None = None) -> np.ndarray:
    """The face at `pose` as `frame` shows it. Beyond the image is `fill`, or its edge repeated."""
    step = pose.axis / frame.scale
    middle = pose.centre + pose.axis * frame.middle
    cos, sin = abs(step.real), abs(step.imag)
    rows = _span(middle.imag, (frame.height + 4) * cos + (frame.width + 4) * sin, image.shape[0])
    columns = _span(middle.real, (frame.width + 4) * cos + (frame.height + 4) * sin, image.shape[1])
    image, factor = reduced(image[rows, columns], abs(step))
    middle, step = Pose(middle - complex(columns.start, rows.start), step).scaled(1 / factor)
    origin = middle - step * complex(frame.width - 1, frame.height - 1) / 2
    return cv2.warpAffine(
        image,
        np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]),
        (frame.width, frame.height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
        borderValue=(fill or 0,) * 3,
    )


def reduced(image: np.ndarray, step: float) -> tuple[np.ndarray, int]:
    """The image, halved until samples `step` of its pixels apart would not alias, and by what."""
    factor = 1
    while step > factor * COARSEST_STEP and min(image.shape[:2]) > 1:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * height, : 2 * width]
        image, factor = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), 2 * factor
    return image, factor


def _span(middle: float, length: float, size: int) -> slice:
    """The pixels of an axis that `length` about `middle` covers: at least the nearest one."""
    start = min(max(int(middle - length / 2) - 1, 0), size - 1)
    return slice(start, max(int(middle + length / 2) + 3, start + 1))


def distinct(
    centres: np.ndarray, widths: np.ndarray, apart: float = 0.5, unlike: float = np.inf
) -> list[int]:
    """The first of each cluster: places closer than `apart` widths and alike in size are one."""
    left, kept = np.arange(len(centres)), []
    while len(left):
        best, left = left[0], left[1:]
        kept.append(int(best))
        larger = np.maximum(widths[left], widths[best])
        far = abs(centres[left] - centres[best]) > apart * larger
        left = left[far | (larger > unlike * np.minimum(widths[left], widths[best]))]
    return kept
