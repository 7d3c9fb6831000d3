"""From a listing of photo files to crops of one size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from fewface.errors import InputError, PhotoError
from fewface.evaluation.dataset import Dataset, Selection, resize
from fewface.faces.face import CROP
from fewface.faces.pose import MEAN_POINTS, Pose, cut
from fewface.images import CROP_SHAPE, find_faces, read_grey, ready_face
from fewface.lists.entries import person_key
from fewface.progress import Track
from fewface.runtime.batching import batches
from fewface.runtime.memory import require_memory
from fewface.runtime.threads import side_by_side
from fewface.spelling import fold, tidy

# The two eyes, each as x + iy.
Eyes = tuple[complex, complex]

# Crops are smaller than this; FERET's originals, the smallest whole photos, are 384 high.
LARGEST_CROP = 320
# From this side up, a portrait is told from a crop by how much of it the face spans.
SMALLEST_PORTRAIT = 96
LOOSEST_CROP = 0.55
LEFT_OUT = "Left out "
PHOTOS_SAMPLED = 9
PHOTOS_AT_ONCE = 128
LFW_SHAPE = (250, 250)
LFW_FACE = np.s_[50:200, 65:185]
LEFT_EYE, RIGHT_EYE = MEAN_POINTS[2:4].mean(), MEAN_POINTS[:2].mean()


@dataclass(frozen=True)
class Photo:
    path: Path
    name: str
    eyes: Eyes | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    id: str | None = None
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Listing:
    """Photos not yet decoded. With no known `layout`, `found` says what was there."""

    layout: str | None
    photos: list[Photo]
    notes: list[str] = field(default_factory=list)
    found: str = ""


def read_photos(listing: Listing, selection: Selection, track: Track) -> Dataset:
    names = _one_name_each(listing.photos)
    rows = selection.rows(names)
    photos, notes = [listing.photos[row] for row in rows], list(listing.notes)
    side, loose = _framing(photos, listing.layout == "LFW")
    without_eyes = sum(photo.eyes is None for photo in photos)
    # Beside photos that are aligned by their eyes, the others need aligning too.
    whole = loose or without_eyes < len(photos)
    if whole and without_eyes:
        notes.append(f"Took {without_eyes:,} as whole photos, and used the largest face of each.")
    require_memory(
        2 * len(photos) * (np.prod(CROP_SHAPE) if whole else side**2),
        f"Reading {len(photos):,} photos",
    )

    read = partial(_read, lfw=listing.layout == "LFW", whole=whole)
    parts = (side_by_side(read, batch) for batch in batches(photos, PHOTOS_AT_ONCE))
    readings = track(chain.from_iterable(parts), "Reading photos", len(photos))
    crops, kept = [], []
    for index, (crop, note) in enumerate(readings):
        if note:
            notes.append(note)
        if crop is not None:
            crops.append(crop)
            kept.append(index)
    if not crops:
        raise InputError(f"None of the {len(photos)} photos could be read. {notes[-1]}")

    [(shape, count)] = Counter(crop.shape for crop in crops).most_common(1)
    if count < len(crops):
        notes.append(f"Resized {len(crops) - count} photo(s) to the usual {shape[1]}x{shape[0]}.")
    columns = {key: np.array([photos[i].facts[key] for i in kept]) for key in photos[0].facts}
    columns["source"] = np.array([str(photos[i].path) for i in kept])
    images = np.stack([resize(crop, shape) for crop in crops])
    return Dataset(
        images,
        names[rows[kept]],
        columns,
        str(listing.layout),
        tuple(notes),
        fields={key: np.array([photos[i].fields[key] for i in kept]) for key in photos[0].fields},
        paths=np.array([str(photos[i].path.absolute()) for i in kept]),
    )


def parse_eyes(numbers: Sequence[str], place: str) -> Eyes:
    """Read x, y, x, y, with the eyes in either order; `place` names the line for an error."""
    try:
        x1, y1, x2, y2 = (float(number.replace(",", ".")) for number in numbers)
    except ValueError as error:
        raise InputError(
            f"{place}: expected the x and y of each eye; found {list(numbers)}."
        ) from error
    if not np.isfinite([x1, y1, x2, y2]).all() or abs(x1 - x2) < 2:
        raise InputError(f"{place}: expected eyes side by side, in pixels; found {list(numbers)}.")
    first, second = complex(x1, y1), complex(x2, y2)
    return (first, second) if x1 < x2 else (second, first)


def _one_name_each(photos: list[Photo]) -> np.ndarray:
    """Each person's first spelling; namesakes are told apart by their IDs."""
    keys = [person_key(photo.name, photo.id) for photo in photos]
    first = dict(zip(reversed(keys), reversed(photos), strict=True))
    bearers = Counter(fold(photo.name) for photo in first.values())
    names = {
        key: tidy(photo.name)
        if bearers[fold(photo.name)] == 1 or photo.id in (None, photo.name)
        else f"{photo.name} ({photo.id})"
        for key, photo in first.items()
    }
    return np.array([names[key] for key in keys])


def _framing(photos: list[Photo], lfw: bool) -> tuple[float, bool]:
    """The usual longer side, and whether the photos are more than crops.

    Both are medians of a sample, so that a whole set is framed in one way.
    """
    sides, fills = [], []
    for photo in photos[:: max(1, len(photos) // PHOTOS_SAMPLED)]:
        try:
            grey = read_grey(photo.path)
        except PhotoError:
            continue  # It is reported when its turn comes.
        sides.append(max(grey.shape))
        fills.append(1.0 if lfw and grey.shape == LFW_SHAPE else _fill(grey))
    return float(np.median(sides or [0])), bool(np.median(fills or [1]) < LOOSEST_CROP)


def _fill(grey: np.ndarray) -> float:
    """The share of a photo's shorter side that its face spans; 0 if it is too large for a crop."""
    if max(grey.shape) > LARGEST_CROP:
        return 0.0
    if min(grey.shape) < SMALLEST_PORTRAIT:
        return 1.0
    try:
        return find_faces(grey)[0].box[2] / min(grey.shape)
    except PhotoError:
        return 1.0


def _read(photo: Photo, lfw: bool, whole: bool) -> tuple[np.ndarray | None, str]:
    """A photo's crop, if it has one, and anything to say of it."""
    try:
        grey = read_grey(photo.path)
    except PhotoError as error:
        return None, f"{LEFT_OUT}{photo.path}: {error}"
    height, width = grey.shape
    if photo.eyes:
        left, right = photo.eyes
        if not all(0 <= eye.real <= width and 0 <= eye.imag <= height for eye in photo.eyes):
            raise InputError(f"{photo.path}: an eye lies outside its {width}x{height} pixels.")
        axis = (right - left) / (RIGHT_EYE - LEFT_EYE)
        return cut(grey, Pose(left - axis * LEFT_EYE, axis), CROP), ""
    if lfw and grey.shape == LFW_SHAPE:
        return grey[LFW_FACE].copy(), ""
    if whole:
        try:
            return find_faces(grey)[0].crop, ""
        except PhotoError:
            return ready_face(grey).crop, f"No face found in {photo.path}: taken as a crop."
    shrink = min(1, LARGEST_CROP / max(height, width))
    return resize(grey, (max(1, round(height * shrink)), max(1, round(width * shrink)))), ""
