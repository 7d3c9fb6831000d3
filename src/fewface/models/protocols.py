"""What a model that finds or describes faces must offer."""

from typing import NamedTuple, Protocol

import numpy as np

from fewface.faces.batch import FaceBatch
from fewface.faces.face import Face
from fewface.faces.pose import Pose

REGIONS_SHAPE = (24, 20)


class Detection(NamedTuple):
    """`box` is left, top, width and height, and may reach past the photo's edge."""

    pose: Pose
    box: tuple[float, float, float, float]


class Detector(Protocol):
    """Photos are 8-bit RGB. Threads share one detector."""

    def usual_min_face(self, width: int, height: int) -> float:
        """The width of the smallest face that is worth seeking in a photo of this size."""

    def detect(self, photo: np.ndarray, min_face: float, thorough: bool) -> list[Detection]:
        """Every face, whichever way it lies; none if there is none.

        A `thorough` search looks closer, and would rather report a false face than miss one.
        """

    def align(self, crop: np.ndarray) -> Pose | None:
        """The pose of the face that a photo is cropped to; None if none can be made out."""


class Embedder(Protocol):
    """Threads share one embedder."""

    size: int

    def embed(self, faces: FaceBatch, mirror: bool) -> np.ndarray:
        """A row of `size` numbers a face; the more alike, the higher their cosine.

        With `mirror`, a model that gains by it also looks at the mirror image.
        """

    def attribute(self, face: Face, direction: np.ndarray) -> np.ndarray:
        """What each place of the face's crop adds to its row's product with `direction`.

        The map has REGIONS_SHAPE. Only its proportions count.
        """
