"""From a photo's file to its names, beside the peer."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from benchmarks.peers import NAME, WEIGHTS, OpenCV, nearest_scores
from benchmarks.timing import Row, best_time
from fewface import Gallery
from fewface.faces.batch import FaceBatch
from fewface.images import read_photo
from fewface.models.registry import load_models
from fewface.runtime.batching import batches
from fewface.runtime.threads import side_by_side

GROUP_SHAPE = (3000, 4000)
# Pixels across an LFW photo, and across a typical face in one.
LFW_SIDE, LFW_FACE = 250, 100
PEOPLE, PHOTOS, PROBES = 100, 3, 32


def group_photo(portraits: Sequence[Path], scenery: Path, face_width: int) -> np.ndarray:
    """A 12-megapixel photo with the portraits in a row, over a grainy backdrop."""
    height, width = GROUP_SHAPE
    # So few pixels that they show no face.
    backdrop = cv2.resize(read_photo(scenery)[::70, ::50], (width, height))
    grain = np.random.default_rng(0).integers(0, 8, (height, width, 1), np.uint8)
    canvas, side = np.minimum(backdrop, 247) + grain, LFW_SIDE * face_width // LFW_FACE
    for number, portrait in enumerate(portraits):
        top, left = height // 3, number * width // len(portraits)
        canvas[top : top + side, left : left + side] = cv2.resize(
            read_photo(portrait), (side, side)
        )
    return canvas


def _embedding(gallery: Gallery, probes: Sequence[Path], peer: OpenCV) -> Row:
    faces = [gallery.faces(probe)[0] for probe in probes]
    embedder, chips = load_models(WEIGHTS).embedders["sface"], list(batches(faces, 8))
    ours = best_time(lambda: side_by_side(lambda few: embedder.embed(FaceBatch(few), False), chips))
    pictures = [cv2.resize(face.picture, (112, 112)) for face in faces]
    theirs = best_time(lambda: list(map(peer.recogniser.feature, pictures)))
    return Row("SFace, a face in a batch", ours / len(faces), NAME, theirs / len(faces))


def rows(data: Path) -> Iterator[Row]:
    """Both sides know the same people, and look for the same smallest face."""
    people = [sorted(folder.glob("*.jpg")) for folder in sorted((data / "lfw").iterdir())]
    people = [photos for photos in people if len(photos) > PHOTOS][-PEOPLE:]
    probes, peer = [photos[PHOTOS] for photos in people][:PROBES], OpenCV()
    # The peer's search takes no longer for real embeddings than for these.
    enrolled, owner = np.ones((PEOPLE * PHOTOS, 128), np.float32), np.arange(PEOPLE).repeat(PHOTOS)

    def compared(job: str, gallery: Gallery, files: Sequence[Path], bulk: bool = False) -> Row:
        smallest = load_models(WEIGHTS).detector.usual_min_face(*Image.open(files[0]).size)
        smallest = max(smallest, 20 if gallery.info().weights else 40)

        def theirs(file: Path) -> np.ndarray:
            return nearest_scores(peer.embed_all(cv2.imread(file), smallest), enrolled, owner)

        ours = best_time(
            lambda: list(gallery.identify_all(files) if bulk else map(gallery.identify, files))
        )
        peers = best_time(lambda: list(map(theirs, files)))
        counts = (
            sum(len(gallery.identify(file)) for file in files),
            sum(map(len, map(theirs, files))),
        )
        note = "{} and {} faces".format(*counts)
        return Row(job, ours / len(files), NAME, peers / len(files), note)

    with TemporaryDirectory() as scratch:
        groups = [Path(scratch, f"{number}.jpg") for number in range(PROBES // 3)]
        for file, few in zip(groups, batches(probes, 3), strict=False):
            Image.fromarray(group_photo(few, probes[-1], 300)).save(file, quality=92)
        for system, weights in ("weights", WEIGHTS), ("no weights", False):
            with Gallery(":memory:", weights=weights) as gallery:
                for photos in people:
                    gallery.enrol(photos[0].parent.name, photos[:PHOTOS])
                if weights:
                    yield _embedding(gallery, probes, peer)
                for size, files in ("250x250", probes), ("12 megapixels", groups):
                    yield compared(f"One photo, {size}, {system}", gallery, files)
                    yield compared(f"A photo of many, {size}, {system}", gallery, files, bulk=True)
