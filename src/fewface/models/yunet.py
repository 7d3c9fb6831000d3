"""YuNet (Wu et al. 2023), the pretrained detector.

A scan of the whole photo proposes faces. Each is then cut out upright at one size and looked at
again with its mirror image, which drops false boxes and steadies the five points.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import ceil, sqrt
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fewface.faces.pose import TURNS, Frame, Pose, cut, distinct
from fewface.models.files import ModelFile
from fewface.models.finder.detector import Finder
from fewface.models.finder.locating import refine
from fewface.models.protocols import Detection
from fewface.runtime.batching import batches

FILE = ModelFile(
    "face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    122_489,
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
STRIDES = (8, 16, 32)
OUTPUTS = [f"{kind}_{stride}" for stride in STRIDES for kind in ("cls", "obj", "bbox", "kps")]
# Eyes, nose and corners of the mouth: where SFace wants them, in face widths.
POINTS = np.array([-0.207 - 0.143j, 0.21 - 0.146j, 0.003 + 0.094j, -0.168 + 0.338j, 0.177 + 0.336j])
MIRRORED_POINTS = [1, 0, 2, 4, 3]
# The middle of YuNet's box and its area, in face widths.
BOX_MIDDLE, BOX_AREA = 0.026j, 1.24

# It was trained on faces of 10 to 300 pixels. The smallest sought is scanned at this width.
SCANNED_WIDTH = 20
NARROWEST_SEEN = 11
USUAL_PIXELS, SIDEWAYS_PIXELS = 750_000, 60_000
LEVEL_STEP = 4
# A level that is no longer than this is the last, and gets a border for a face that fills it.
LAST_LEVEL, BORDER = 112, 1.4
# Tiles bound the network's memory; they overlap by the widest face that a level must find.
TILE, OVERLAP = 1536, 160
SECOND_LOOK = Frame(160, 160, 88)
# Beyond the photo: a repeated edge would hide a tightly cropped face from the network.
GREY = 96
LOOKS_AT_ONCE = 16
# How wide a face may be, over the mean side of its crop.
CROP_FILLS = (0.9, 0.55)

# Scores, from 0 to 1. A face that lies on its head can reach nearly SURE as if upright.
HINTED, PROPOSED, FOUND, SURE = 0.1, 0.3, 0.5, 0.89
# A thorough search scans again, so much closer. Then widths in the first scan, and the least
# score at each: specks pass for faces more often, and show less of anyone.
CLOSER, DOUBTFUL = 1.45, ((12, 22), (0.61, 0.31))
# Shoulders and scenery pass for a face more often when any turn will do.
FOUND_TURNED, UPRIGHT_BONUS = 0.78, 0.03
MOST_HINTS = 6
# The built-in aligner's scores, and its share in the pose at each.
ALIGNER_SHARES = (-1, 5), (0, 0.6)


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
    def turn(self) -> complex:
        axis = self.pose.axis
        return max(TURNS, key=lambda turn: (axis / turn).real)

    @property
    def merit(self) -> float:
        return self.score + UPRIGHT_BONUS * (self.turn == 1)

    def covers(self, other: "Hit") -> bool:
        return abs(self.middle - other.middle) < self.size.real / 2

    def matches(self, other: "Hit") -> bool:
        return self.covers(other) and 0.5 < other.size.real / self.size.real < 2

    def mirrored(self, width: int) -> "Hit":
        points = width - 1 - self.points[MIRRORED_POINTS].conj()
        return self._replace(middle=width - 1 - self.middle.conjugate(), points=points)


class YuNet:
    files = (FILE,)

    def __init__(self, folder: Path) -> None:
        self._model = np.frombuffer(FILE.read(folder), np.uint8)
        self._idle: list[cv2.dnn.Net] = []

    def usual_min_face(self, width: int, height: int) -> float:
        return SCANNED_WIDTH * max(1, sqrt(width * height / USUAL_PIXELS))

    def detect(self, photo: np.ndarray, min_face: float, thorough: bool) -> list[Detection]:
        faces = self._faces(photo, min_face, thorough)
        if thorough:
            doubtful = self._doubtful(photo, SCANNED_WIDTH / min_face)
            faces += [hit for hit in doubtful if not any(own.covers(hit) for own in faces)]
        return [Detection(_steadied(photo, hit), _box(hit)) for hit in faces]

    def align(self, crop: np.ndarray) -> Pose | None:
        height, width = crop.shape[:2]
        middle, side = complex(width - 1, height - 1) / 2, sqrt(width * height)
        guesses = [Pose(middle, side * share) for share in CROP_FILLS]
        rough = _distinct([hit for hit in self._look(crop, guesses, mirror=False) if hit])
        found = self._review(crop, rough[:1], FOUND)
        # The built-in detector sees more in harsh light.
        return _steadied(crop, found[0]) if found else Finder().align(crop)

    def _faces(self, photo: np.ndarray, min_face: float, every_turn: bool) -> list[Hit]:
        zoom = SCANNED_WIDTH / min_face
        narrowest = max(NARROWEST_SEEN / zoom, min(min_face, SCANNED_WIDTH))

        def scan(zoom: float, turn: complex) -> list[Hit]:
            hits = _distinct(self._scan(photo, zoom, turn))
            return [hit for hit in hits if hit.size.real >= narrowest]

        hints = scan(zoom, 1)
        found = self._review(photo, [hit for hit in hints if hit.score > PROPOSED], FOUND)
        sure = [hit for hit in found if hit.score > SURE]
        # A face on its side hardly shows in an upright scan, and one on its head well.
        coarse = min(zoom / 2, sqrt(SIDEWAYS_PIXELS / photo[..., 0].size))
        hints += scan(coarse if any(hit.score > FOUND_TURNED for hit in found) else zoom, 1j)
        hints += scan(coarse, -1j)
        hints = [hit for hit in _distinct(hints) if not any(own.covers(hit) for own in sure)]
        turned = self._turned(photo, hints[: MOST_HINTS + len(found) - len(sure)], found)
        shown = {hit.turn for hit in turned}
        for turn in TURNS[1:] if every_turn else shown:
            hits = self._review(photo, [h for h in scan(zoom, turn) if h.score > FOUND], FOUND)
            # Where the whole photo lies that way, its faces need no more proof than upright ones.
            if sum(hit.score > SURE for hit in hits) <= len(sure):
                hits = [h for h in hits if h.score > (FOUND_TURNED if turn in shown else SURE)]
            turned += hits
        return _distinct(found + turned, key=lambda hit: hit.merit)

    def _turned(self, photo: np.ndarray, hints: Sequence[Hit], found: Sequence[Hit]) -> list[Hit]:
        """Those of the hints that are better faces on their side or their head."""
        poses = [
            Pose(hit.middle, hit.pose.width * turn)
            for hit in hints
            for turn in (TURNS[-1:] if hit.turn.real else TURNS[1:])
        ]
        seen = [hit for hit in self._look(photo, poses, mirror=False) if hit and hit.score > FOUND]
        return [
            hit
            for hit in self._review(photo, _distinct(seen), FOUND_TURNED)
            if hit.turn != 1 and not any(own.covers(hit) and own.merit > hit.merit for own in found)
        ]

    def _doubtful(self, photo: np.ndarray, zoom: float) -> Iterator[Hit]:
        """What two unlike scans agree on. A second look would drop profiles and covered faces."""
        far = _distinct(self._scan(photo, zoom, 1))
        near = _distinct(self._scan(np.ascontiguousarray(photo[:, ::-1]), CLOSER * zoom, 1))
        scans = far, [hit.mirrored(photo.shape[1]) for hit in near]
        for hit in _distinct([*scans[0], *scans[1]]):
            score = sum(max((o.score for o in own if hit.matches(o)), default=0) for own in scans)
            if score / 2 > np.interp(hit.size.real * zoom, *DOUBTFUL):
                yield hit

    def _review(self, photo: np.ndarray, hits: Sequence[Hit], least: float) -> list[Hit]:
        looks = self._look(photo, [hit.pose for hit in hits], mirror=True)
        reviewed = (
            look._replace(score=(2 * look.score + hit.score) / 3)
            for hit, look in zip(hits, looks, strict=True)
            if look
        )
        return [hit for hit in reviewed if hit.score > least]

    def _scan(self, photo: np.ndarray, zoom: float, turn: complex) -> list[Hit]:
        hits: list[Hit] = []
        for pose, frame in _tiles(photo.shape, zoom, turn):
            view = cut(photo, pose, frame, GREY)[None]
            _, scores, middles, sizes, points = self._see(view, frame, HINTED)
            middles, points = pose.to_photo(middles), pose.to_photo(points)
            hits += map(Hit, scores.tolist(), middles.tolist(), sizes.tolist(), points)
        return hits

    def _look(
        self, photo: np.ndarray, poses: Sequence[Pose], *, mirror: bool
    ) -> Iterator[Hit | None]:
        """For each pose, the face that is about there, as the mean of the cells that see it."""
        for few in batches(poses, LOOKS_AT_ONCE):
            views = np.array([cut(photo, pose, SECOND_LOOK, GREY) for pose in few])
            views = np.concatenate([views, views[:, :, ::-1]]) if mirror else views
            view, scores, middles, sizes, points = self._see(views, SECOND_LOOK, HINTED / 4)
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

    def _see(self, views: np.ndarray, frame: Frame, least: float) -> list[np.ndarray]:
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


def _distinct(hits: Sequence[Hit], key: Callable[[Hit], float] = attrgetter("score")) -> list[Hit]:
    ranked = sorted(hits, key=key, reverse=True)
    middles, sizes = np.array([hit.middle for hit in ranked]), np.array([h.size for h in ranked])
    return [ranked[row] for row in distinct(middles, sizes.real, apart=0.5, unlike=3)]


def _steadied(photo: np.ndarray, hit: Hit) -> Pose:
    """Towards the built-in aligner's pose, as far as that is sure: their errors differ."""
    own = Pose.fit(hit.points, POINTS)
    other = refine(photo, own)
    return own.towards(other.pose, float(np.interp(other.score, *ALIGNER_SHARES)))


def _box(hit: Hit) -> tuple[float, float, float, float]:
    size = hit.size * (1 if hit.turn.real else 1j)
    width, height = abs(size.real), abs(size.imag)
    return hit.middle.real + 0.5 - width / 2, hit.middle.imag + 0.5 - height / 2, width, height
