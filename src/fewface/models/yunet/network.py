"""Running YuNet over a whole photo, or on places in one."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil

import cv2
import numpy as np

from fewface.faces.pose import Frame, Pose, cut
from fewface.models.yunet.hits import MIRRORED_POINTS, Hit, best_apart
from fewface.runtime.batching import batches

STRIDES = (8, 16, 32)
OUTPUTS = [f"{kind}_{stride}" for stride in STRIDES for kind in ("cls", "obj", "bbox", "kps")]
# Scores run from 0 to 1.
HINTED = 0.1
LEVEL_STEP = 4
# A level that is no longer than this is the last, and gets a border for a face that fills it.
LAST_LEVEL, BORDER = 112, 1.4
# Tiles bound the network's memory; they overlap by the widest face that a level must find.
TILE, OVERLAP = 1536, 160
SECOND_LOOK = Frame(160, 160, 88)
# Beyond the photo: a repeated edge would hide a tightly cropped face from the network.
GREY = 96
LOOKS_AT_ONCE = 16


class Network:
    def __init__(self, model: bytes) -> None:
        self._model = np.frombuffer(model, np.uint8)
        self._idle: list[cv2.dnn.Net] = []

    def scan(self, photo: np.ndarray, zoom: float, turn: complex) -> list[Hit]:
        """Whatever looks at all like a face that lies that way, from `zoom` down."""
        hits: list[Hit] = []
        for pose, frame in _tiles(photo.shape, zoom, turn):
            view = cut(photo, pose, frame, GREY)[None]
            _, scores, middles, sizes, points = self._cells(view, frame, HINTED)
            middles, points = pose.to_photo(middles), pose.to_photo(points)
            hits += map(Hit, scores.tolist(), middles.tolist(), sizes.tolist(), points)
        return best_apart(hits)

    def look(
        self, photo: np.ndarray, poses: Sequence[Pose], *, mirror: bool
    ) -> Iterator[Hit | None]:
        """For each pose, the face that is about there, as the mean of the cells that see it."""
        for few in batches(poses, LOOKS_AT_ONCE):
            views = np.array([cut(photo, pose, SECOND_LOOK, GREY) for pose in few])
            views = np.concatenate([views, views[:, :, ::-1]]) if mirror else views
            view, scores, middles, sizes, points = self._cells(views, SECOND_LOOK, HINTED / 4)
            flipped = view >= len(few)
            middles[flipped] = -middles[flipped].conj()
            points[flipped] = -points[flipped].conj()[:, MIRRORED_POINTS]
            near = (abs(middles) < 0.35) & (sizes.imag > 0.7) & (sizes.imag < 2)
            for number, pose in enumerate(few):
                own = near & (view % len(few) == number)
                if not own.any():
                    yield None
                    continue
                best = sum(scores[own & side].max(initial=0) for side in (flipped, ~flipped))
                weights = scores[own] ** 8 / np.sum(scores[own] ** 8)
                yield Hit(
                    float(best) / (1 + mirror),
                    complex(pose.to_photo(weights @ middles[own])),
                    complex(weights @ sizes[own]) * pose.width,
                    pose.to_photo(weights @ points[own]),
                )

    def _cells(self, views: np.ndarray, frame: Frame, least: float) -> list[np.ndarray]:
        """The view, score, box middle, box size and points of each cell, in `frame`'s units."""
        outputs, found = iter(self._forward(views)), []
        for stride in STRIDES:
            kinds, presences, boxes, points = (next(outputs) for _ in range(4))
            scores = np.sqrt(kinds.clip(0, 1) * presences.clip(0, 1)).ravel()
            cells = np.flatnonzero(scores > least)
            grid = len(views), frame.height // stride, frame.width // stride
            view, row, column = np.unravel_index(cells, grid)
            boxes, points = boxes.reshape(-1, 4)[cells], points.reshape(-1, 10)[cells]
            offsets = np.hstack([boxes[:, :2], points]).view(np.complex64)
            places = frame.pose.to_face(stride * (offsets + (column + 1j * row)[:, None]))
            sizes = np.exp(boxes[:, 2:]).view(np.complex64)[:, 0] * stride / frame.scale
            found.append((view, scores[cells], places[:, 0], sizes, places[:, 1:]))
        return [np.concatenate(parts) for parts in zip(*found, strict=True)]

    def _forward(self, views: np.ndarray) -> Sequence[np.ndarray]:
        # A network holds its intermediate results, so each thread borrows one of its own.
        try:
            network = self._idle.pop()
        except IndexError:
            network = cv2.dnn.readNetFromONNX(self._model)
        network.setInput(cv2.dnn.blobFromImages(list(views), swapRB=True))
        outputs = network.forward(OUTPUTS)
        self._idle.append(network)
        return outputs


def _tiles(shape: tuple[int, ...], zoom: float, turn: complex) -> Iterator[tuple[Pose, Frame]]:
    """Views that cover the photo at `zoom` and at ever smaller sizes. Their unit is its pixel."""
    middle, extent = complex(shape[1] - 1, shape[0] - 1) / 2, complex(shape[1], shape[0]) / turn
    while True:
        is_last = zoom * max(shape[:2]) <= LAST_LEVEL
        sides = (
            abs(side) * zoom * (BORDER if is_last else 1) for side in (extent.real, extent.imag)
        )
        for (x, width), (y, height) in product(*map(_spans, sides)):
            yield Pose(middle + turn * complex(x, y) / zoom, turn), Frame(width, height, zoom)
        if is_last:
            return
        zoom /= LEVEL_STEP


def _spans(side: float) -> list[tuple[float, int]]:
    """The middles, from the side's own, and the length of overlapping tiles along it."""
    count = max(1, ceil((side - OVERLAP) / (TILE - OVERLAP)))
    step = (side - OVERLAP) / count
    length = STRIDES[-1] * ceil((step + OVERLAP) / STRIDES[-1])
    return [((number - (count - 1) / 2) * step, length) for number in range(count)]
