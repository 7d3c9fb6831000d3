"""From a photo to its faces."""

import threading

import cv2

from fewface.errors import PhotoError
from fewface.features.weights import Weights
from fewface.images.decoding import Source, read_photo
from fewface.images.face import Face
from fewface.images.pose import Pose

_local = threading.local()


def find_faces(
    source: Source, *, min_face: int | None = None, weights: Weights | None = None
) -> list[Face]:
    """Every face of a photo, largest first."""
    photo = read_photo(source)
    if not hasattr(_local, "cascade"):
        _local.cascade = cv2.CascadeClassifier(
            cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml"
        )
    shrink = (min_face or min(80, max(40, min(photo.shape[:2]) // 6))) / 20
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    faces = []
    for hit in _local.cascade.detectMultiScale(grey, 1.15, 2):
        x, y, w, h = (round(v * shrink) for v in hit.tolist())
        faces.append(Face.at(photo, Pose(complex(x + w / 2, y + h / 2), 0.88 * w), (x, y, w, h)))
    if not faces:
        raise PhotoError("No face found. If the photo is already cropped to a face, use --cropped.")
    return sorted(faces, key=lambda face: -face.box[2])


def ready_face(source: Source) -> Face:
    """The face of a photo that is already cropped to it."""
    photo = read_photo(source)
    height, width = photo.shape[:2]
    pose = Pose(complex(width - 1, height - 1) / 2, (width * height) ** 0.5 / 1.33)
    return Face.at(photo, pose, (0, 0, width, height))
