"""YuNet, behind the protocol.

A scan of the whole photo proposes faces. Each is then cut out upright at one size and looked at
again with its mirror image, which drops false boxes and steadies the five points.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from math import sqrt
from pathlib import Path

import numpy as np

from fewface.faces.pose import TURNS, Pose, reduced
from fewface.models.files import ModelFile
from fewface.models.finder.detector import Finder
from fewface.models.finder.locating import refine
from fewface.models.protocols import Detection
from fewface.models.yunet.hits import POINTS, Hit, best_apart
from fewface.models.yunet.network import Network
from fewface.runtime.threads import both, side_by_side

FILE = ModelFile(
    "face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    122_489,
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
# It was trained on faces of 10 to 300 pixels. The smallest sought is scanned at this width.
SCANNED_WIDTH = 20
NARROWEST_SEEN = 11
USUAL_PIXELS = 750_000
# Scans of the other turns: their pixels beside an upright face, and else their share of the zoom.
TURNED_PIXELS, TURNED_ZOOM = 60_000, 0.75
# How wide a face may be, over the mean side of its crop.
CROP_FILLS = (0.9, 0.55)

# Scores, from 0 to 1. A face that lies on its head can reach nearly SURE as if upright.
PROPOSED, FOUND, SURE = 0.3, 0.5, 0.89
# A thorough search scans again, so much closer. Then widths in the first scan, and the least
# score at each: specks pass for faces more often, and show less of anyone.
CLOSER, DOUBTFUL = 1.45, ((12, 22), (0.61, 0.31))
# Shoulders and scenery pass for a face more often when any turn will do.
FOUND_TURNED = 0.78
MOST_HINTS = 6
# The built-in aligner's scores, and its share in the pose at each.
ALIGNER_SHARES = (-1, 5), (0, 0.6)


class YuNet:
    files = (FILE,)

    def __init__(self, folder: Path) -> None:
        self._network = Network(FILE.read(folder))

    def usual_min_face(self, width: int, height: int) -> float:
        return SCANNED_WIDTH * max(1, sqrt(width * height / USUAL_PIXELS))

    def detect(self, photo: np.ndarray, min_face: float, thorough: bool) -> list[Detection]:
        faces = self._faces(photo, min_face, thorough)
        if thorough:
            doubtful = self._doubtful(photo, SCANNED_WIDTH / min_face)
            faces += [hit for hit in doubtful if not any(own.covers(hit) for own in faces)]
        return side_by_side(lambda hit: Detection(_steadied(photo, hit), hit.box), faces)

    def align(self, crop: np.ndarray) -> Pose | None:
        height, width = crop.shape[:2]
        middle, side = complex(width - 1, height - 1) / 2, sqrt(width * height)
        guesses = [Pose(middle, side * share) for share in CROP_FILLS]
        rough = best_apart([hit for hit in self._network.look(crop, guesses, mirror=False) if hit])
        found = self._review(crop, rough[:1], FOUND)
        # The built-in detector sees more in harsh light.
        return _steadied(crop, found[0]) if found else Finder().align(crop)

    def _faces(self, photo: np.ndarray, min_face: float, every_turn: bool) -> list[Hit]:
        zoom = SCANNED_WIDTH / min_face
        narrowest = max(NARROWEST_SEEN / zoom, min(min_face, SCANNED_WIDTH))
        # Once, for all the scans.
        small, factor = reduced(photo, 1 / zoom)

        def scan(zoom: float, turn: complex) -> list[Hit]:
            hits = self._network.scan(small, zoom * factor, turn)
            return [hit.scaled(factor) for hit in hits if hit.size.real * factor >= narrowest]

        def upright() -> tuple[list[Hit], list[Hit]]:
            hints = scan(zoom, 1)
            return hints, self._review(photo, [hit for hit in hints if hit.score > PROPOSED], FOUND)

        def other_turns(zoom: float) -> list[Hit]:
            return list(chain(*side_by_side(partial(scan, zoom), TURNS[1:])))

        # Turned faces hardly show in an upright scan. They are rare beside upright ones.
        coarse = min(zoom / 2, sqrt(TURNED_PIXELS / photo[..., 0].size))
        seen, others = both(upright, partial(other_turns, coarse))
        hints, found = seen
        sure = [hit for hit in found if hit.score > SURE]
        is_upright = any(hit.score > FOUND_TURNED for hit in found)
        hints += others if is_upright else other_turns(TURNED_ZOOM * zoom)
        hints = [hit for hit in hints if hit.score > PROPOSED or not sure]
        hints = [hit for hit in best_apart(hints) if not any(own.covers(hit) for own in sure)]
        turned = self._turned(photo, hints[: MOST_HINTS + len(found) - len(sure)], found)
        shown = {hit.pose.turn for hit in turned}
        for turn in TURNS[1:] if every_turn else shown:
            hits = self._review(photo, [h for h in scan(zoom, turn) if h.score > FOUND], FOUND)
            # Where the whole photo lies that way, its faces need no more proof than upright ones.
            if sum(hit.score > SURE for hit in hits) <= len(sure):
                hits = [h for h in hits if h.score > (FOUND_TURNED if turn in shown else SURE)]
            turned += hits
        return best_apart(found + turned, key=lambda hit: hit.merit)

    def _turned(self, photo: np.ndarray, hints: Sequence[Hit], found: Sequence[Hit]) -> list[Hit]:
        """Those of the hints that are better faces on their side or their head."""
        poses = [
            Pose(hit.middle, hit.pose.width * turn)
            for hit in hints
            for turn in (TURNS[-1:] if hit.pose.turn.real else TURNS[1:])
        ]
        seen = [
            hit
            for hit in self._network.look(photo, poses, mirror=False)
            if hit and hit.score > FOUND
        ]
        return [
            hit
            for hit in self._review(photo, best_apart(seen), FOUND_TURNED)
            if hit.pose.turn != 1
            and not any(own.covers(hit) and own.merit > hit.merit for own in found)
        ]

    def _doubtful(self, photo: np.ndarray, zoom: float) -> Iterator[Hit]:
        """What two unlike scans agree on. A second look would drop profiles and covered faces."""
        far = self._network.scan(photo, zoom, 1)
        near = self._network.scan(np.ascontiguousarray(photo[:, ::-1]), CLOSER * zoom, 1)
        scans = far, [hit.mirrored(photo.shape[1]) for hit in near]
        for hit in best_apart([*scans[0], *scans[1]]):
            score = sum(max((o.score for o in own if hit.matches(o)), default=0) for own in scans)
            if score / 2 > np.interp(hit.size.real * zoom, *DOUBTFUL):
                yield hit

    def _review(self, photo: np.ndarray, hits: Sequence[Hit], least: float) -> list[Hit]:
        looks = self._network.look(photo, [hit.pose for hit in hits], mirror=True)
        reviewed = (
            look._replace(score=(2 * look.score + hit.score) / 3)
            for hit, look in zip(hits, looks, strict=True)
            if look
        )
        return [hit for hit in reviewed if hit.score > least]


def _steadied(photo: np.ndarray, hit: Hit) -> Pose:
    """Towards the built-in aligner's pose, as far as that is sure: their errors differ."""
    own = Pose.fit(hit.points, POINTS)
    other = refine(photo, own)
    return own.towards(other.pose, float(np.interp(other.score, *ALIGNER_SHARES)))
