"""The default method's filter banks, kept current as people come and go.

Imports no scikit-learn, so that a gallery answers quickly from a cold start.
"""

from collections.abc import Mapping
from typing import Self

import cv2
import numpy as np

RIDGE = 0.3
GRID = (10, 8)
CELL = 8
BINS = 16


def describe(crops: np.ndarray) -> np.ndarray:
    """Integer descriptors, (n_windows, n_crops, depth), that depend on each crop alone."""
    rows = []
    for crop in crops:
        image = cv2.resize(crop.astype(np.float32), (64, 80), interpolation=cv2.INTER_AREA)
        dy, dx = np.gradient(cv2.GaussianBlur(image, (0, 0), 1))
        turn = np.arctan2(dy, dx)[..., None] - np.arange(BINS) * 2 * np.pi / BINS
        energy = np.hypot(dx, dy)[..., None] * np.maximum(np.cos(turn), 0) ** 8
        cells = np.sqrt(energy.reshape(GRID[0], CELL, GRID[1], CELL, BINS).mean(axis=(1, 3)))
        cells -= cells.mean(axis=-1, keepdims=True)
        cells /= np.linalg.norm(cells, axis=-1, keepdims=True) + 1e-12
        windows = np.lib.stride_tricks.sliding_window_view(cells, (3, 3), axis=(0, 1))
        rows.append(np.rint(127 * windows.reshape(-1, 9 * BINS)))
    return np.stack(rows, axis=1).astype(np.float64)


class WindowBank:
    """One ridge filter a person in each window of the face.

    People are known by integer keys. Crops are grey, (n, height, width), of any size and range.
    Adding and removing are exact: the state depends on which crops are held, not on their order.
    """

    def __init__(self, device: str = "cpu") -> None:
        self.device = device
        self._templates: dict[int, np.ndarray] = {}
        self._scatter = np.zeros((48, 9 * BINS, 9 * BINS))

    @property
    def identities(self) -> np.ndarray:
        """The keys held, ascending: the columns of every score matrix."""
        return np.array(sorted(self._templates), dtype=np.int64)

    def add(self, crops: np.ndarray, keys: np.ndarray) -> None:
        self._update(crops, keys, 1)

    def remove(self, crops: np.ndarray, keys: np.ndarray) -> None:
        """Take back crops that were added; a person with none left is forgotten."""
        self._update(crops, keys, -1)

    def _update(self, crops: np.ndarray, keys: np.ndarray, sign: int) -> None:
        described = describe(crops)
        self._scatter += sign * (described.mT @ described)
        for row, key in enumerate(map(int, keys)):
            change = sign * np.append(described[:, row].ravel(), 1).astype(np.int32)
            self._templates[key] = self._templates.get(key, 0) + change
            if not self._templates[key][-1]:
                del self._templates[key]

    def _outputs(self, crops: np.ndarray, scatter: np.ndarray) -> np.ndarray:
        sums = np.stack([self._templates[key][:-1] for key in self.identities])
        inverse = np.linalg.inv(scatter + RIDGE * 9 * 127**2 * np.eye(9 * BINS))
        filters = sums.reshape(len(sums), 48, -1).transpose(1, 2, 0)
        return np.maximum(describe(crops) @ inverse @ filters, 0) ** 2

    def scores(self, crops: np.ndarray) -> np.ndarray:
        """(n_crops, n_identities); higher is more alike."""
        return self._outputs(crops, self._scatter).mean(axis=0)

    def held_out_scores(self, crops: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Score enrolled crops as a bank would that held none of them.

        Pass all of a person's crops to see them as a stranger: their column is then -inf.
        """
        rest = self.restore(self.shared_state(), self._templates)
        rest.remove(crops, keys)
        scores = np.full((len(crops), len(self.identities)), -np.inf)
        if len(rest.identities):
            scores[:, np.isin(self.identities, rest.identities)] = rest.scores(crops)
        return scores

    def regions(self, crop: np.ndarray, key: int) -> np.ndarray:
        """A coarse map over the crop, (rows, columns), of what adds up to the person's score."""
        column = np.searchsorted(self.identities, key)
        return self._outputs(crop[None], self._scatter)[:, 0, column].reshape(8, 6) / 48

    def template(self, key: int) -> np.ndarray:
        """All that is kept of one person; it changes only when their own crops do."""
        return self._templates[key]

    def shared_state(self) -> dict[str, np.ndarray]:
        """What is kept of everyone together; its size does not grow with the gallery."""
        return {"scatter": self._scatter}

    @classmethod
    def restore(
        cls,
        shared: Mapping[str, np.ndarray],
        templates: Mapping[int, np.ndarray],
        device: str = "cpu",
    ) -> Self:
        bank = cls(device)
        bank._scatter = shared["scatter"].copy()
        bank._templates = dict(templates)
        return bank
