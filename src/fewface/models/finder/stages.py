"""Three small convolutional networks, each saying whether it sees a face and where its points are.

`scripts/fit_finder.py` fits their tables.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from fewface.faces.pose import MEAN_POINTS, TURNS, Frame
from fewface.models.inference.graph import Graph
from fewface.models.inference.layers import float_picture

# Pixels on each side of a picture that serve only to even out its contrast.
MARGIN = 4
N_OUTPUTS = 1 + 2 * len(MEAN_POINTS)

Tables = list[np.ndarray]
"""A matrix for each layer, (size * size * channels in + 1, channels out); the last row is bias."""


@dataclass(frozen=True)
class Stage:
    """`layers` holds each hidden layer's size, stride and channels; `unit` is in face widths.

    It gives an answer for each of `turns`, the ways that a face may lie.
    """

    name: str
    frame: Frame
    layers: tuple[tuple[int, int, int], ...]
    unit: float
    turns: tuple[complex, ...] = (1,)

    def look(self, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Slide over grey pictures, (n, height, width), no smaller than `frame`.

        Returns
        -------
        scores : ndarray of shape (n, rows, columns, turns)
            Log-odds of a face.
        shifts : ndarray of shape (n, rows, columns, turns, 10)
            For `points`.
        """
        (outputs,) = shipped_graph(self)(even_contrast(pictures))
        outputs = outputs[..., : len(self.turns) * N_OUTPUTS]
        outputs = outputs.reshape(*outputs.shape[:-1], -1, N_OUTPUTS)
        return outputs[..., 0], outputs[..., 1:]

    def points(self, shifts: np.ndarray) -> np.ndarray:
        """The five points, (..., 5), in face widths along the axes of the face's own turn."""
        return MEAN_POINTS + self.unit * (shifts[..., :5] + 1j * shifts[..., 5:])


SCAN = Stage(
    "scan", Frame(32, 32, 15), ((4, 2, 16), (3, 2, 32), (3, 1, 32), (3, 1, 64)), 0.1, TURNS
)
SCAN_STRIDE = 4
CHECK = Stage(
    "check", Frame(48, 48, 28, 0.03j), ((4, 2, 16), (3, 2, 32), (3, 2, 48), (4, 1, 96)), 0.06
)
ALIGN = Stage(
    "align", Frame(56, 56, 40, 0.05j), ((4, 2, 16), (3, 2, 32), (3, 2, 48), (5, 1, 96)), 0.03
)


def shipped_tables(name: str) -> Tables:
    with (files(__package__) / "tables" / f"{name}.npz").open("rb") as file, np.load(file) as saved:
        return [saved[key].astype(np.float32) for key in saved.files]


@cache
def shipped_graph(stage: Stage) -> Graph:
    layer, (*hidden, head) = float_picture(1), shipped_tables(stage.name)
    for (size, stride, channels), table in zip(stage.layers, hidden, strict=True):
        layer = layer.convolve(table[:-1].reshape(size, size, -1, channels), table[-1], 0, stride)
    return Graph(layer.convolve(head[None, None, :-1], head[-1], slope=1))


def even_contrast(pictures: np.ndarray) -> np.ndarray:
    """Each pixel less its neighbours' mean, over their spread: (n, height - 8, width - 8, 1)."""
    # One tall image will do: what leaks between pictures stays in the margins.
    tall = pictures.reshape(-1, pictures.shape[2])
    window = (2 * MARGIN + 1, 2 * MARGIN + 1)
    mean = cv2.boxFilter(tall, cv2.CV_32F, window)
    variance = cv2.sqrBoxFilter(tall, cv2.CV_32F, window) - mean * mean
    even = (tall - mean) / np.sqrt(variance + 0.2 * mean + 4)
    return even.reshape(pictures.shape)[:, MARGIN:-MARGIN, MARGIN:-MARGIN, None]
