"""From a photo to its faces."""

import cv2
import numpy as np

from fewface.errors import InputError, PhotoError
from fewface.faces.face import CROP, Box, Face
from fewface.faces.pose import Frame, Pose, cut
from fewface.images.decoding import Source, read_photo
from fewface.images.pixels import within_memory
from fewface.models.finder.locating import SECOND_LOOK_SHARE, locate, locate_in_crop, locate_turned
from fewface.models.network import DETECTOR_WINDOW, load_network
from fewface.models.weights import Weights

SMALLEST_FACE = 20
"""Pixels; the least `min_face` that can be asked for."""

# The smallest face sought by default: this share of the photo's shorter side, within bounds.
USUAL_SHARE = 1 / 36
USUAL_BOUNDS = (40, 80)
# A face's width over its crop's mean side. Past this, aligning would make up a third of the
# pixels, and whoever cut so close had registered the face already.
TIGHT_FILL = (1.04, 1.14)


@within_memory()
def find_faces(
    source: Source, *, min_face: int | None = None, weights: Weights | None = None
) -> list[Face]:
    """Every face of a photo, largest first.

    Parameters
    ----------
    source : path, bytes, PIL image or RGB array
    min_face : int, optional
        The width in pixels of the smallest face to look for; halving it makes four times the
        work. By default it grows with the photo, from 40 to 80.
    weights : Weights, optional
        With these, dlib's detector looks again at a photo where no face was found.

    Raises
    ------
    PhotoError
        If the photo cannot be read or shows no face.
    """
    if min_face is not None and not min_face >= SMALLEST_FACE:
        raise InputError(
            f"The smallest face must be {SMALLEST_FACE} pixels or more, not {min_face}."
        )
    photo = read_photo(source)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    smallest = min_face or _usual_min_face(min(grey.shape))
    poses = locate(grey, smallest) or locate_turned(grey, smallest)
    if not poses and weights:
        poses = _second_opinion(grey, smallest, weights)
    if not poses:
        raise PhotoError(
            f"No face of {smallest} pixels or more was found. If the photo is already cropped "
            "to a face, use --cropped; for smaller faces, lower --min-face.",
            "no-face",
        )
    poses.sort(key=lambda pose: -pose.width)
    return [Face.at(photo, pose, _box(pose, grey.shape)) for pose in poses]


@within_memory()
def ready_face(source: Source) -> Face:
    """The face of a photo that is already cropped to it, aligned as a found face is.

    A crop that cuts into the face, or shows none that can be made out, is kept as it is.
    """
    photo = read_photo(source)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    axis = CROP.scale * (grey.size / (CROP.width * CROP.height)) ** 0.5
    as_given = Pose(complex(width - 1, height - 1) / 2 - axis * CROP.middle, axis)
    found = locate_in_crop(grey) or as_given
    # By degrees, so that photos near the limit are not framed in two quite different ways.
    kept = float(np.interp(found.width / grey.size**0.5, TIGHT_FILL, (0, 1)))
    pose = Pose(*(own + kept * (given - own) for own, given in zip(found, as_given, strict=True)))
    return Face.at(photo, pose, (0, 0, width, height))


def _second_opinion(grey: np.ndarray, min_face: int, weights: Weights) -> list[Pose]:
    # dlib's detector takes seconds over a whole large photo, so it looks for the larger faces.
    height, width = grey.shape
    zoom = DETECTOR_WINDOW / max(min_face, min(height, width) * SECOND_LOOK_SHARE)
    whole = Pose(complex(width - 1, height - 1) / 2, 1)
    frame = Frame(round(zoom * width), round(zoom * height), zoom)
    found = load_network(weights).detect(cut(grey, whole, frame))
    return [Pose.fit(whole.to_photo(frame.pose.to_face(points))) for points in found]


def _usual_min_face(side: int) -> int:
    usual = np.clip(side * USUAL_SHARE, *USUAL_BOUNDS)
    return int(max(SMALLEST_FACE, min(usual, side / 2)))


def _box(pose: Pose, shape: tuple[int, ...]) -> Box:
    """From brow to chin and cheek to cheek, as far as that is inside the photo."""
    middle = pose.centre + 0.08j * pose.axis + (0.5 + 0.5j)
    reach = pose.width * np.array([-0.53, 0.53])
    left, right = np.clip(np.rint(middle.real + reach), 0, shape[1]).astype(int).tolist()
    top, bottom = np.clip(np.rint(middle.imag + reach), 0, shape[0]).astype(int).tolist()
    return left, top, right - left, bottom - top
