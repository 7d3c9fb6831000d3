"""Where a face lies in a photo, and cutting it out upright.

Points are complex, x + iy. On the face they are measured in face widths from its centre.
"""

from typing import NamedTuple

import cv2
import numpy as np


class Pose(NamedTuple):
    """Point p of the face is at `centre + axis * p` in the photo: `axis` holds width and tilt."""

    centre: complex
    axis: complex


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
    origin = pose.centre - step * frame.pose.centre
    # Sampling a large face directly would alias: sample finely, then average.
    fine = max(1, int(abs(step) + 0.7))
    step /= fine
    origin -= step * complex(fine - 1, fine - 1) / 2
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    sampled = cv2.warpAffine(
        image,
        matrix,
        (frame.width * fine, frame.height * fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.resize(sampled, (frame.width, frame.height), interpolation=cv2.INTER_AREA)
