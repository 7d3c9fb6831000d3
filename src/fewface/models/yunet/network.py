"""Running YuNet over a whole photo, or on places in one."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from math import ceil, log

import numpy as np

from fewface.faces.pose import Frame, Pose, cut
from fewface.models.yunet.hits import MIRRORED_POINTS, Hit, best_apart
from fewface.models.yunet.layers import CELL_VALUES, STRIDES, yunet
from fewface.runtime.batching import batches
from fewface.runtime.threads import side_by_side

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
NO_CELLS = [np.empty(0, kind) for kind in (int, float, complex, complex, (complex, 5))]


class Network:
    def __init__(self, model: bytes) -> None:
        self._graph = yunet(model)

    def scan(self, photo: np.ndarray, zoom: float, turn: complex) -> list[Hit]:
        """Whatever looks at all like a face that lies that way, from `zoom` down."""

        def in_tile(tile: tuple[Pose, Frame]) -> Iterator[Hit]:
            pose, frame = tile
            view = cut(photo, pose, frame, GREY)[None]
            _, scores, middles, sizes, points = self._cells(view, frame, HINTED)
            middles, points = pose.to_photo(middles), pose.to_photo(points)
            return map(Hit, scores.tolist(), middles.tolist(), sizes.tolist(), points)

        return best_apart([*chain(*side_by_side(in_tile, [*_tiles(photo.shape, zoom, turn)]))])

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
        cells = np.array(side_by_side(self._graph.flat, [*views[:, None]]))
        cells = cells.reshape(len(views), -1, CELL_VALUES)
        # The score is the geometric mean of two probabilities, so neither is below its square.
        floor = log(least**2 / (1 - least**2))
        view, number = np.nonzero(np.minimum(cells[..., 0], cells[..., 1]) > floor)
        if not len(view):
            return NO_CELLS
        scores = np.prod(1 + np.exp(-cells[view, number, :2]), axis=1) ** -0.5
        view, number, scores = (own[scores > least] for own in (view, number, scores))
        values = cells[view, number, 2:].view(np.complex64)
        corners, strides = (own[number, None] for own in _grid(frame.width, frame.height))
        places = frame.pose.to_face(corners + strides * values)
        sizes = np.exp(cells[view, number, 4:6]).view(np.complex64) * strides / frame.scale
        return [view, scores, places[:, 0], sizes[:, 0], places[:, 2:]]


@lru_cache(maxsize=16)
def _grid(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's corner and stride."""
    corners = [
        np.ravel(np.arange(0, width, stride) + 1j * np.arange(0, height, stride)[:, None])
        for stride in STRIDES
    ]
    return np.concatenate(corners), np.repeat(STRIDES, list(map(len, corners)))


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
