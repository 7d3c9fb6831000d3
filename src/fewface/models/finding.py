"""From a photo to its faces."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from fewface.errors import SMALLEST_FACE, InputError, PhotoError, none_found
from fewface.faces.face import CROP, Face
from fewface.faces.pose import Pose
from fewface.images.decoding import Source, open_photo, read_photo
from fewface.images.encoded import REDUCTIONS, EncodedPhoto
from fewface.images.pixels import Box, within_memory
from fewface.models.protocols import Detection, Detector
from fewface.models.registry import load_models
from fewface.models.weights import Choice, choose_weights
from fewface.runtime.threads import side_by_side

# A large photo is decoded at a smaller size, in which the smallest face is still this wide...
WIDTH_TO_FIND = 36
# ...and again at a larger one, if a face is narrower than this.
WIDTH_TO_CUT = 72
# A face's width over its crop's mean side. Past this, aligning would make up a third of the
# pixels, and whoever cut so close had registered the face already.
TIGHT_FILL = (1.04, 1.14)


def find_faces(
    source: Source, *, min_face: int | None = None, weights: Choice = False
) -> list[Face]:
    """Every face of a photo, largest first.

    Parameters
    ----------
    source : path, bytes, PIL image or RGB array
    min_face : int, optional
        The width in pixels of the smallest face to look for; halving it makes four times the
        work. By default it grows with the photo.
    weights : path or bool, optional
        A folder of pretrained weights, or True for the installed ones. They find more faces.

    Raises
    ------
    PhotoError
        If the photo cannot be read or shows no face.
    """
    check_min_face(min_face)
    detector, photo = load_models(choose_weights(weights or False)).detector, open_photo(source)
    if faces := detect(detector, photo, min_face):
        return faces
    raise no_face(detector, photo, min_face)


def ready_face(source: Source, *, weights: Choice = False) -> Face:
    """The face of a photo that is already cropped to it, aligned as a found face is.

    A crop that cuts into the face, or shows none that can be made out, is kept as it is.
    """
    return align_crop(load_models(choose_weights(weights or False)).detector, read_photo(source))[0]


def check_min_face(min_face: int | None) -> None:
    if min_face is not None and not min_face >= SMALLEST_FACE:
        raise InputError(
            f"The smallest face must be {SMALLEST_FACE} pixels or more, not {min_face}."
        )


def no_face(detector: Detector, photo: EncodedPhoto, min_face: int | None) -> PhotoError:
    smallest = _smallest(detector, photo, min_face)
    return PhotoError(f"{none_found(smallest)}.", "no-face")


@within_memory()
def detect(
    detector: Detector, photo: EncodedPhoto, min_face: float | None, *, thorough: bool = False
) -> list[Face]:
    """Largest first; an empty list if there is none."""
    smallest = _smallest(detector, photo, min_face)
    reduction = _reduction(smallest / WIDTH_TO_FIND)
    pixels = photo.pixels(reduction)
    found = [
        _enlarged(one, reduction) for one in detector.detect(pixels, smallest / reduction, thorough)
    ]
    found.sort(key=lambda one: -one.box[2] * one.box[3])
    if (
        found
        and (finer := _reduction(min(one.pose.width for one in found) / WIDTH_TO_CUT)) < reduction
    ):
        pixels, reduction = photo.pixels(finer), finer
    boxed = [(one.pose.scaled(1 / reduction), clipped(one.box, photo.size)) for one in found]
    return side_by_side(
        lambda one: Face.at(pixels, *one), [own for own in boxed if min(own[1][2:])]
    )


@within_memory()
def align_crop(detector: Detector, pixels: np.ndarray) -> tuple[Face, bool]:
    """As `ready_face`, and whether a face could be made out."""
    height, width = pixels.shape[:2]
    side = sqrt(width * height)
    axis = CROP.scale * side / sqrt(CROP.width * CROP.height)
    as_given = Pose(complex(width - 1, height - 1) / 2 - axis * CROP.middle, axis)
    found = detector.align(pixels)
    pose = found or as_given
    # By degrees, so that photos near the limit are not framed in two quite different ways.
    pose = pose.towards(as_given, float(np.interp(pose.width / side, TIGHT_FILL, (0, 1))))
    return Face.at(pixels, pose, (0, 0, width, height)), found is not None


@within_memory()
def face_in_box(detector: Detector, pixels: np.ndarray, box: Box) -> Face:
    """The face that someone has drawn a box round, aligned if it can be made out."""
    left, top, width, height = box
    side = sqrt(width * height)
    around = (left - side / 4, top - side / 4, width + side / 2, height + side / 2)
    x, y, across, down = clipped(around, (pixels.shape[1], pixels.shape[0]))
    pose = Pose(complex(left + width / 2, top + height / 2), 0.9 * side)
    if found := detector.align(pixels[y : y + down, x : x + across]):
        pose = Pose(found.centre + complex(x, y), found.axis)
    return Face.at(pixels, pose, box)


def clipped(box: Sequence[float], size: tuple[int, int]) -> Box:
    """The part of a box that is inside a photo, in whole pixels."""
    left, top, width, height = box
    edges = np.rint([left, top, left + width, top + height]).clip(0, size * 2)
    left, top, right, bottom = edges.astype(int).tolist()
    return int(left), int(top), int(right - left), int(bottom - top)


def _smallest(detector: Detector, photo: EncodedPhoto, min_face: float | None) -> float:
    return min_face or max(SMALLEST_FACE, detector.usual_min_face(*photo.size))


def _reduction(most: float) -> int:
    return max(reduction for reduction in REDUCTIONS if reduction <= max(most, 1))


def _enlarged(found: Detection, factor: int) -> Detection:
    left, top, width, height = (factor * value for value in found.box)
    return Detection(found.pose.scaled(factor), (left, top, width, height))
