"""The development photos, with their faces model-labelled by YuNet.

OpenCV runs it here, since fewface's own use of YuNet leans on the aligner that is to be fitted.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fewface.evaluation import load_dataset
from fewface.evaluation.protocols import AR_CLEAN
from fewface.faces.pose import Frame, Pose, cut
from fewface.images import read_photo
from fewface.models.finder.stages import even_contrast
from fewface.models.yunet.detector import FILE
from fewface.models.yunet.hits import BOX_AREA, MIRRORED_POINTS, POINTS
from fewface.models.yunet.network import GREY
from scripts.development import MOST_A_PERSON, lfw_people

VIEW = Frame(144, 144, 84)
# Each view's error in size and tilt, and its shift. Their mean is steadier than any one.
VIEWS = ((0.88 + 0.09j, 0.02), (1.1 - 0.11j, 0.03j), (0.9 - 0.09j, -0.02j), (1.1 + 0.11j, -0.03))
POSSIBLE, CERTAIN = 0.25, 0.7
# The part of a face that is compared with its mirror image, and the tilts tried, in radians.
SYMMETRIC, TILTS = Frame(48, 44, 40, 0.01j), np.linspace(-0.36, 0.36, 37)
SMALLEST_LABELLED = 16
LAST_WIDER_EVENT = 2
# The copies of WIDER FACE are squeezed into squares, and hold about this share of its detail.
WIDER_ZOOM = 0.6


class Labelled(NamedTuple):
    """`faces` are the sure ones; `occupied` is whatever may be a face."""

    kind: str
    person: str
    grey: np.ndarray
    faces: list[Pose]
    occupied: list[Pose]


class Labeller:
    def __init__(self, weights: Path) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        model = str(weights / FILE.name)
        self._scanner, self._viewer = (
            cv2.FaceDetectorYN.create(model, "", (1, 1), POSSIBLE) for _ in range(2)
        )

    def photo(self, kind: str, person: str, photo: np.ndarray) -> Labelled:
        rough = [(row[-1], _pose_of_box(row[:4])) for row in _detect(self._scanner, photo)]
        likely = [pose for score, pose in rough if score > 0.6 and pose.width > SMALLEST_LABELLED]
        faces = [own for pose in likely if (own := self.settled(photo, pose))]
        return Labelled(kind, person, _grey(photo), faces, [pose for _, pose in rough])

    def crop(self, kind: str, person: str, crop: np.ndarray, fill: float) -> Labelled:
        """`fill` is about the face's width over the crop's."""
        height, width = crop.shape[:2]
        pose = Pose(complex(width, height) / 2, fill * width)
        face = self.settled(crop, pose)
        return Labelled(kind, person, _grey(crop), [face] if face else [], [pose])

    def settled(self, photo: np.ndarray, pose: Pose) -> Pose | None:
        """YuNet gives the place and size. It sees little of a tilt, so symmetry gives that."""
        if not (rough := self._mean_pose(photo, pose, 2)):
            return None
        level = _levelled(photo, rough)
        if not (fine := self._mean_pose(photo, level, len(VIEWS))):
            return None
        return Pose(fine.centre, level.axis * fine.width / level.width)

    def _mean_pose(self, photo: np.ndarray, pose: Pose, n_views: int) -> Pose | None:
        """Over several views and their mirror images; None unless all see the face."""
        poses = [Pose(pose.to_photo(shift), pose.axis * error) for error, shift in VIEWS[:n_views]]
        views = np.hstack([cut(photo, own, VIEW, GREY) for own in poses])
        seen = _detect(self._viewer, np.vstack([views, views[:, ::-1]]))
        points = np.ascontiguousarray(seen[:, 4:14]).view(np.complex64).astype(complex)
        flipped = points[:, 2].imag > VIEW.height
        corner = complex(views.shape[1] - 1, -VIEW.height)
        points[flipped] = corner - points[flipped].conj()[:, MIRRORED_POINTS]
        looks, scores = [], []
        for number, own in enumerate(poses):
            places = VIEW.pose.to_face(points - number * VIEW.width)
            near = abs(places.mean(axis=1) - POINTS.mean()) < 0.35
            for side in (flipped, ~flipped):
                if not (rows := np.flatnonzero(near & side)).size:
                    return None
                looks.append(own.to_photo(places[rows[0]]))
                scores.append(seen[rows[0], -1])
        return Pose.fit(np.mean(looks, axis=0), POINTS) if np.mean(scores) > CERTAIN else None


def labelled_photos(data: Path, sample: Path, weights: Path) -> list[Labelled]:
    labeller = Labeller(weights)
    photos = [
        labeller.photo("LFW", photo.parent.name, read_photo(photo))
        for own in lfw_people(data / "lfw", sample)
        for photo in own[:MOST_A_PERSON]
    ]
    for name, event, photo, boxes in wider_photos(data):
        if event <= LAST_WIDER_EVENT:
            photos.append(labeller.photo("WIDER", name, photo))
            photos[-1].occupied.extend(map(_pose_of_box, boxes))
    for person, files in groupby(sorted((data / "AR").glob("*.pgm")), lambda file: file.stem[:5]):
        if int(person[2:]) % 2:
            own = {
                int(file.stem[6:]): labeller.crop("AR", person, read_photo(file), 1)
                for file in files
            }
            # YuNet takes a face in sunglasses for one a sixteenth smaller.
            photos += _registered(own.values(), [own[number] for number in AR_CLEAN])
    yale = load_dataset(data / "CroppedYale")
    for name in np.unique(yale.names):
        crops = [crop for own, crop in zip(yale.names, yale.images, strict=True) if own == name]
        lit = [labeller.crop("Yale B", name, read_photo(crop), 1.25) for crop in crops[::3]]
        photos += _registered(lit, lit)
    return photos


def _registered(crops: Iterable[Labelled], plain: Iterable[Labelled]) -> list[Labelled]:
    """A person's crops are registered, so the faces seen in `plain` ones label them all."""
    pose = Pose(*np.mean([face for one in plain for face in one.faces], axis=0).tolist())
    return [one._replace(faces=[pose]) for one in crops]


def wider_photos(data: Path) -> Iterator[tuple[str, int, np.ndarray, np.ndarray]]:
    """Each photo's name, event, pixels, and its authors' boxes as left, top, width and height."""
    for entry in (data / "wider-boxes.txt").read_text().split("# ")[1:]:
        path, width, height, *edges = entry.split()
        if (file := data / "wider" / Path(path).name).exists():
            size = round(int(width) * WIDER_ZOOM), round(int(height) * WIDER_ZOOM)
            boxes = WIDER_ZOOM * np.array(edges, float).reshape(-1, 4)
            boxes[:, 2:] -= boxes[:, :2]
            yield file.name, int(path.partition("-")[0]), cv2.resize(read_photo(file), size), boxes


def _levelled(photo: np.ndarray, pose: Pose) -> Pose:
    poses = [Pose(pose.centre, pose.axis * np.exp(1j * tilt)) for tilt in TILTS]
    views = even_contrast(np.stack([_grey(cut(photo, own, SYMMETRIC)) for own in poses]))[..., 0]
    symmetry = [
        cv2.matchTemplate(view, view[:, -5:3:-1].copy(), cv2.TM_CCOEFF_NORMED).max()
        for view in views
    ]
    # A profile has no symmetry, and keeps the tilt that it has.
    return poses[np.argmax(np.convolve(symmetry, [0.25, 0.5, 0.25], "same") - TILTS**2)]


def _detect(detector: cv2.FaceDetectorYN, photo: np.ndarray) -> np.ndarray:
    """Best first, a row a face: its box, its five points and its score."""
    detector.setInputSize(photo.shape[1::-1])
    found = detector.detect(cv2.cvtColor(photo, cv2.COLOR_RGB2BGR))[1]
    return np.empty((0, 15), np.float32) if found is None else found


def _pose_of_box(box: np.ndarray) -> Pose:
    left, top, width, height = box.tolist()
    side = (max(width * height, 1) / BOX_AREA) ** 0.5
    return Pose(complex(left + width / 2, top + height / 2), side)


def _grey(photo: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
