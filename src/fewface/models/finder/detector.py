"""The built-in detector, behind the protocol."""

import cv2
import numpy as np

from fewface.faces.pose import Pose
from fewface.models.finder.locating import THOROUGH, USUAL, locate, locate_in_crop
from fewface.models.protocols import Detection

# The smallest face sought by default: this share of the photo's shorter side, within bounds.
USUAL_SHARE = 1 / 36
USUAL_BOUNDS = (40, 80)
# A thorough search goes down to this share of the smallest face, as far as faces can be made out.
THOROUGH_SHARE, NARROWEST_SEEN = 0.5, 16
# From brow to chin and cheek to cheek, in face widths.
BOX_MIDDLE, BOX_SIDE = 0.08j, 1.06


class Finder:
    files = ()

    def usual_min_face(self, width: int, height: int) -> float:
        side = min(width, height)
        return min(float(np.clip(side * USUAL_SHARE, *USUAL_BOUNDS)), side / 2)

    def detect(self, photo: np.ndarray, min_face: float, thorough: bool) -> list[Detection]:
        grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
        if thorough:
            poses = locate(grey, max(THOROUGH_SHARE * min_face, NARROWEST_SEEN), THOROUGH)
        else:
            poses = locate(grey, min_face, USUAL)
        return [Detection(pose, _box(pose)) for pose in poses]

    def align(self, crop: np.ndarray) -> Pose | None:
        return locate_in_crop(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY))


def _box(pose: Pose) -> tuple[float, float, float, float]:
    side = BOX_SIDE * pose.width
    corner = pose.centre + BOX_MIDDLE * pose.axis + (0.5 - side / 2) * (1 + 1j)
    return corner.real, corner.imag, side, side
