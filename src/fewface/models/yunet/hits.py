"""What YuNet reports of one face."""

from collections.abc import Callable, Sequence
from math import sqrt
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fewface.faces.pose import Pose, distinct

# Eyes, nose and corners of the mouth: where SFace wants them, in face widths.
POINTS = np.array([-0.207 - 0.143j, 0.21 - 0.146j, 0.003 + 0.094j, -0.168 + 0.338j, 0.177 + 0.336j])
MIRRORED_POINTS = [1, 0, 2, 4, 3]
# The middle of YuNet's box and its area, in face widths.
BOX_MIDDLE, BOX_AREA = 0.026j, 1.24
UPRIGHT_BONUS = 0.03


class Hit(NamedTuple):
    """`size` is the box's width + i height, along the face's own axes."""

    score: float
    middle: complex
    size: complex
    points: np.ndarray

    @property
    def pose(self) -> Pose:
        """By the box, since the points of a profile lie too close together to give its size."""
        axis = Pose.fit(self.points, POINTS).axis
        axis *= sqrt(self.size.real * self.size.imag / BOX_AREA) / abs(axis)
        return Pose(self.middle - BOX_MIDDLE * axis, axis)

    @property
    def merit(self) -> float:
        return self.score + UPRIGHT_BONUS * (self.pose.turn == 1)

    @property
    def box(self) -> tuple[float, float, float, float]:
        size = self.size * (1 if self.pose.turn.real else 1j)
        width, height = abs(size.real), abs(size.imag)
        corner = self.middle + complex(1 - width, 1 - height) / 2
        return corner.real, corner.imag, width, height

    def covers(self, other: "Hit") -> bool:
        return abs(self.middle - other.middle) < self.size.real / 2

    def matches(self, other: "Hit") -> bool:
        return self.covers(other) and 0.5 < other.size.real / self.size.real < 2

    def scaled(self, factor: int) -> "Hit":
        shift = (factor - 1) * (0.5 + 0.5j)
        middle, points = self.middle * factor + shift, self.points * factor + shift
        return Hit(self.score, middle, self.size * factor, points)

    def mirrored(self, width: int) -> "Hit":
        points = width - 1 - self.points[MIRRORED_POINTS].conj()
        return self._replace(middle=width - 1 - self.middle.conjugate(), points=points)


def best_apart(hits: Sequence[Hit], key: Callable[[Hit], float] = attrgetter("score")) -> list[Hit]:
    if len(hits) < 2:
        return list(hits)
    ranked = sorted(hits, key=key, reverse=True)
    middles, sizes = np.array([hit.middle for hit in ranked]), np.array([h.size for h in ranked])
    return [ranked[row] for row in distinct(middles, sizes.real, apart=0.5, unlike=3)]
