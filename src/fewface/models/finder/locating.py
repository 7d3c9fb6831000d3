"""The poses of the faces in a grey photo: scan it coarsely, check each hit, align what is left."""

from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import cv2
import numpy as np

from fewface.faces.pose import MEAN_POINTS, TURNS, Frame, Pose, cut, distinct, mirrored
from fewface.models.finder.stages import ALIGN, CHECK, SCAN, SCAN_STRIDE, Stage
from fewface.runtime.batching import batches
from fewface.runtime.threads import side_by_side

# Each scan covers faces this much narrower or wider than its own width.
REACH = 2**0.25
# The scan is weakest at the ends of its reach, so it starts a little below the smallest face.
LEEWAY = 0.93
# Faces seldom lie turned, so the scan passes on fewer of those to be checked.
TURNED_HANDICAP = 1.25
# Scan positions each way at a time, which bounds memory and stays in the cache.
TILE = 96
BATCH = 64
# In a smaller photo, threads would only wait for each other to let go of the GIL.
LEAST_FACES_ACROSS_FOR_THREADS = 10
# Where a face may be in a crop and how wide, over the crop's mean side.
CROP_GUESSES = ((0, 0.8), (0, 0.6), (0, 0.45), (-0.08j, 1.1), (0.08j, 0.8), (-0.12j, 0.8))
LEAST_FILL = 0.25

CROP_THRESHOLD = 1.0
SURROUNDINGS = Frame(112, 112, 60)
FIT = np.array([Pose.fit(row) for row in np.eye(len(MEAN_POINTS))])


class Thresholds(NamedTuple):
    """Scores to pass: the first two stages, and then all of them."""

    scan: float
    check: float
    beside_sure: float
    """For a face that lies as the photo's sure faces do."""
    alone: float
    """For an upright face in a photo with no sure one."""
    sure: float


USUAL = Thresholds(scan=-2, check=-3.5, beside_sure=1, alone=2, sure=3)
THOROUGH = Thresholds(scan=-2.5, check=-5, beside_sure=-3, alone=-2.5, sure=1)


class Hit(NamedTuple):
    score: float
    pose: Pose


def locate(grey: np.ndarray, min_face: float, least: Thresholds) -> list[Pose]:
    """Faces about `min_face` pixels wide or more, whichever way each lies."""
    by_turn = np.where(np.equal(SCAN.turns, 1), least.scan, least.scan + TURNED_HANDICAP)
    hits = review(CHECK, grey, scan(grey, LEEWAY * min_face, by_turn))
    hits = best_apart(align(grey, best_apart([hit for hit in hits if hit.score > least.check])))
    # Scenery passes for a face most where any turn will do, and in photos that show nobody.
    sure = [hit.pose.turn for hit in hits if hit.score > least.sure]
    turn, usual = max(TURNS, key=sure.count), least.beside_sure if sure else least.alone
    return [
        hit.pose for hit in hits if hit.score > (usual if hit.pose.turn == turn else least.sure)
    ]


def locate_in_crop(grey: np.ndarray) -> Pose | None:
    """The pose of the face that fills a crop; None if too little of it can be made out."""
    height, width = grey.shape
    middle, size = complex(width - 1, height - 1) / 2, (width * height) ** 0.5
    guesses = [Hit(0, Pose(middle + size * shift, size * share)) for shift, share in CROP_GUESSES]
    ranked = sorted(review(CHECK, grey, review(CHECK, grey, guesses)), key=_score, reverse=True)
    for tried in (ranked[:1], ranked[1:]):
        best = max(align(grey, tried), key=_score)
        if best.score > CROP_THRESHOLD and best.pose.width > LEAST_FILL * size:
            return best.pose
    return None


def refine(photo: np.ndarray, pose: Pose) -> Hit:
    """The aligner's own pose of a face that another detector found in an RGB photo."""
    grey = cv2.cvtColor(cut(photo, pose, SURROUNDINGS), cv2.COLOR_RGB2GRAY)
    (hit,) = review(ALIGN, grey, review(ALIGN, grey, [Hit(0, SURROUNDINGS.pose)]), mirror=True)
    centre, axis = SURROUNDINGS.pose.to_face(hit.pose.centre), hit.pose.axis / SURROUNDINGS.scale
    return Hit(hit.score, Pose(pose.to_photo(centre), pose.axis * axis))


def _score(hit: Hit) -> float:
    return hit.score


def align(grey: np.ndarray, hits: Sequence[Hit]) -> list[Hit]:
    """Settle roughly right poses, and score each by both later stages."""
    checked = review(CHECK, grey, hits, mirror=True)
    aligned = review(ALIGN, grey, review(ALIGN, grey, checked), mirror=True)
    return [Hit((a.score + c.score) / 2, a.pose) for a, c in zip(aligned, checked, strict=True)]


def scan(grey: np.ndarray, min_face: float, threshold: float | np.ndarray) -> list[Hit]:
    """Whatever looks at all like a face, lying any way."""

    def in_tile(tile: tuple[Pose, Frame]) -> Iterator[tuple[int, Hit]]:
        pose, frame = tile
        [scores], [shifts] = SCAN.look(cut(grey, pose, frame)[None])
        seen = rows, columns, turns = np.nonzero(scores > threshold)
        offsets = (columns + 1j * rows) * (SCAN_STRIDE / frame.scale)
        points = np.take(SCAN.turns, turns)[:, None] * SCAN.points(shifts[seen])
        poses = _fit_all(pose.to_photo(offsets[:, None] + points))
        return zip(turns.tolist(), map(Hit, scores[seen].tolist(), poses), strict=True)

    tiles: list[tuple[Pose, Frame]] = []
    width = min_face * REACH
    while width < min(grey.shape) * REACH**2:
        tiles += _tiles(grey.shape, width)
        width *= REACH**2
    hits: list[list[Hit]] = [[] for _ in SCAN.turns]
    is_large = grey.size > (LEAST_FACES_ACROSS_FOR_THREADS * min_face) ** 2
    for turn, hit in chain(*(side_by_side(in_tile, tiles) if is_large else map(in_tile, tiles))):
        hits[turn].append(hit)
    # Turn by turn, since the check is the better judge of which way a face lies.
    return [hit for alike in hits for hit in best_apart(alike, apart=0.25, unlike=1.4)]


def _tiles(shape: tuple[int, ...], face_width: float) -> Iterator[tuple[Pose, Frame]]:
    """Views that cover a photo, each with the pose of its first scan position."""
    stride = face_width * SCAN_STRIDE / SCAN.frame.scale
    n_rows, n_columns = (round(side / stride) for side in shape)
    first = (complex(shape[1] - 1, shape[0] - 1) - stride * complex(n_columns - 1, n_rows - 1)) / 2
    for row, column in product(range(0, n_rows, TILE), range(0, n_columns, TILE)):
        across = (min(TILE, n_columns - column) - 1) * SCAN_STRIDE
        down = (min(TILE, n_rows - row) - 1) * SCAN_STRIDE
        width, height, scale, _ = SCAN.frame
        frame = Frame(width + across, height + down, scale, complex(across, down) / (2 * scale))
        yield Pose(first + stride * complex(column, row), face_width), frame


def review(stage: Stage, grey: np.ndarray, hits: Sequence[Hit], mirror: bool = False) -> list[Hit]:
    """Rescore and move each hit; with `mirror`, as the mean of two looks."""

    def reviewed(few: Sequence[Hit]) -> Iterator[Hit]:
        poses = [hit.pose for hit in few]
        pictures = np.stack([cut(grey, pose, stage.frame) for pose in poses])
        if mirror:
            pictures = np.concatenate([pictures, pictures[..., ::-1]])
        scores, shifts = (output[:, 0, 0, 0] for output in stage.look(pictures))
        points = stage.points(shifts)
        if mirror:
            n = len(poses)
            scores, points = (scores[:n] + scores[n:]) / 2, (points[:n] + mirrored(points[n:])) / 2
        centres, axes = np.array(poses).T[..., None]
        return map(Hit, scores.tolist(), _fit_all(centres + axes * points))

    return [*chain(*side_by_side(reviewed, [*batches(hits, BATCH)]))]


def _fit_all(points: np.ndarray) -> Iterator[Pose]:
    """`Pose.fit` of each row, which is linear in the points."""
    return map(Pose._make, (points @ FIT).tolist())


def best_apart(hits: Sequence[Hit], **limits: float) -> list[Hit]:
    ranked = sorted(hits, key=_score, reverse=True)
    centres, axes = np.array([hit.pose for hit in ranked]).reshape(-1, 2).T
    return [ranked[row] for row in distinct(centres, abs(axes), **limits)]
