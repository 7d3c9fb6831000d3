"""Finding faces: how many are found, and the time from a photo file to a name."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from benchmarks.peers import HOG_WINDOW, FaceRecognition, nearest
from benchmarks.timing import Row, best_time
from fewface import Gallery
from fewface.errors import PhotoError
from fewface.images import Box, Source, find_faces, read_photo

GROUP_SHAPE = (3000, 4000)
LFW_SIDE = 250
LFW_FACE = 100
"""Pixels across a typical LFW face, whose middle is the photo's."""
N_GROUPS = 4


def found_boxes(photo: Source, min_face: int | None = None) -> list[Box]:
    try:
        return [face.box for face in find_faces(photo, min_face=min_face)]
    except PhotoError:
        return []


def covers(boxes: Sequence[Box], middle: complex, width: float) -> bool:
    """Whether some box has about that middle and width."""
    return any(
        abs(complex(left + across / 2, top + down / 2) - middle) < 0.3 * width
        and 0.6 < across / width < 1.6
        for left, top, across, down in boxes
    )


def group_photo(
    portraits: Sequence[Path], widths: Sequence[int], rng: np.random.Generator
) -> tuple[np.ndarray, list[tuple[complex, int]]]:
    """A 12-megapixel photo with one LFW photo for each face width, and where the faces are."""
    height, width = GROUP_SHAPE
    # A backdrop as busy as a real one, made of photos turned on their heads.
    scraps = [read_photo(portraits[i])[::-1] for i in rng.integers(len(portraits), size=48)]
    backdrop = np.vstack([np.hstack(scraps[row::6]) for row in range(6)])
    canvas = cv2.resize(backdrop, (width, height))
    columns = int(np.ceil((len(widths) * width / height) ** 0.5))
    cell = width // columns
    faces = []
    for index, pick in enumerate(rng.choice(len(portraits), len(widths), replace=False)):
        side = LFW_SIDE * widths[index] // LFW_FACE
        row, column = divmod(index, columns)
        top, left = cell * np.array([row, column]) + rng.integers(cell - side, size=2)
        portrait = cv2.resize(read_photo(portraits[pick]), (side, side), None, 0, 0, cv2.INTER_AREA)
        canvas[top : top + side, left : left + side] = portrait
        faces.append((complex(left + side / 2, top + side / 2), widths[index]))
    return canvas, faces


def central_found(photos: Sequence[Path], tilt: int = 0) -> float:
    middle = LFW_SIDE / 2 * (1 + 1j)
    tilted = (
        Image.fromarray(read_photo(photo)).rotate(tilt * (-1) ** index, Image.Resampling.BILINEAR)
        for index, photo in enumerate(photos)
    )
    return float(np.mean([covers(found_boxes(photo), middle, LFW_FACE) for photo in tilted]))


def group_found(photos: Sequence[Path], widths: Sequence[int], min_face: int | None) -> float:
    rng = np.random.default_rng(0)
    found = []
    for _ in range(N_GROUPS):
        canvas, faces = group_photo(photos, widths, rng)
        boxes = found_boxes(canvas, min_face)
        found += [covers(boxes, *face) for face in faces]
    return float(np.mean(found))


def shares_found(sample: Path) -> dict[str, float]:
    photos = sorted(sample.rglob("*.jpg"))
    return {
        "central face": central_found(photos),
        "central face, tilted 30 degrees": central_found(photos, 30),
        "central face, tilted 45 degrees": central_found(photos, 45),
        "12 megapixels, faces of 80 pixels": group_found(photos, [80] * 48, None),
        "12 megapixels, 80 to 190 pixels": group_found(photos, range(80, 190, 3), None),
        "12 megapixels, 40 pixels, min_face=40": group_found(photos, [40] * 48, 40),
    }


def rows(data: Path) -> Iterator[Row]:
    """Both sides know 100 people from 3 photos, and look for the same smallest face."""
    people = [sorted(folder.glob("*.jpg")) for folder in sorted((data / "lfw").iterdir())]
    people = [photos for photos in people if len(photos) > 3][:100]
    probes = [photos[3] for photos in people]
    peer = FaceRecognition()
    # The peer's search takes no longer for real embeddings than for these.
    enrolled = np.random.default_rng(0).normal(size=(3 * len(people), 128))

    with TemporaryDirectory() as scratch, Gallery(Path(scratch, "g.db"), weights=False) as gallery:
        for photos in people:
            gallery.enrol(photos[0].parent.name, photos[:3])

        def row(job: str, files: Sequence[Path], upsample: int, target: float) -> Row:
            min_face = HOG_WINDOW >> upsample
            ours = best_time(lambda: [gallery.identify(file, min_face=min_face) for file in files])
            theirs = best_time(
                lambda: [nearest(enrolled, peer.encode_photo(file, upsample)[1]) for file in files],
                repeats=2,
            )
            note = f"faces from {min_face} pixels"
            return Row(
                job, ours / len(files), "face_recognition", theirs / len(files), target, note
            )

        yield row("Photo file to name, 250x250", probes[:20], 1, 2)
        for count in (1, 12):
            file = Path(scratch, "group.jpg")
            canvas, _ = group_photo(probes, [150] * count, np.random.default_rng(0))
            Image.fromarray(canvas).save(file, quality=92)
            yield row(f"Photo file to name, 12 megapixels, {count} in the group", [file], 0, 10)


if __name__ == "__main__":
    print(json.dumps(shares_found(Path(sys.argv[1])), indent=2))
