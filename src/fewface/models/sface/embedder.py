"""SFace, behind the protocol."""

from functools import cached_property
from pathlib import Path

import numpy as np

from fewface.faces.batch import FaceBatch
from fewface.faces.face import CROP, PICTURE, Face
from fewface.faces.pose import Frame, cut
from fewface.models.files import ModelFile
from fewface.models.protocols import REGIONS_SHAPE
from fewface.models.sface.network import Network

FILE = ModelFile(
    "face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
# The view that it was trained on.
CHIP = Frame(112, 112, 84.5, -0.098j)


class SFace:
    files = (FILE,)
    size = 128

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _network(self) -> Network:
        # Work on stored descriptors needs none.
        return Network(FILE.read(self._folder))

    def embed(self, faces: FaceBatch, mirror: bool) -> np.ndarray:
        chips = np.array([_chip(face) for face in faces.faces])
        if not mirror:
            return self._network(chips)
        both = self._network(np.concatenate([chips, chips[:, :, ::-1]]))
        return (both[: len(chips)] + both[len(chips) :]) / 2

    def attribute(self, face: Face, direction: np.ndarray) -> np.ndarray:
        places = self._network.attribute(_chip(face), direction)
        pose = CHIP.pose.scaled(len(places) / CHIP.width)
        rows, columns = REGIONS_SHAPE
        return cut(
            places, pose, Frame(columns, rows, CROP.scale * columns / CROP.width, CROP.middle)
        )


def _chip(face: Face) -> np.ndarray:
    return cut(face.picture, PICTURE.pose, CHIP)
