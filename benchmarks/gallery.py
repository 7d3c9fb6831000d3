"""A gallery as it is used: one more person, a photo file to a name, and a cold command."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.peers import HOG_WINDOW, FaceRecognition, nearest
from benchmarks.timing import Row, best_time
from fewface import Gallery

PHOTOS = 3
MANY_PEOPLE = 1000
PEOPLE = 100
PROBES = 20
CAMERA_SIZE = (4000, 3000)
PEER = "face_recognition"

# The peer's fastest cold run, with its people's embeddings already on disk. Importing
# face_recognition loads all four of its models, though this job uses two.
COLD_PEER = """
import sys, numpy
from benchmarks.peers import FaceRecognition, nearest, packaged_weights
peer, models = FaceRecognition(), packaged_weights().folder
peer.dlib.shape_predictor(str(models / "shape_predictor_68_face_landmarks.dat"))
peer.dlib.cnn_face_detection_model_v1(str(models / "mmod_human_face_detector.dat"))
print(nearest(numpy.load(sys.argv[1]), peer.encode_photo(sys.argv[2])[1]))
"""


def _enrol(gallery: Gallery, photos: list[Path], first: int = 0) -> None:
    """Each run of photos as one person: for timing, it does not matter who they show."""
    for start in range(0, len(photos), PHOTOS):
        gallery.enrol(f"Person {first + start // PHOTOS}", photos[start : start + PHOTOS])


def one_more_person(photos: list[Path], folder: Path, people: int = MANY_PEOPLE) -> Row:
    for index, photo in enumerate(photos[: people * PHOTOS]):
        link = folder / "people" / f"Person {index // PHOTOS}" / photo.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(photo.absolute())
    newcomers = iter(range(people, len(photos) // PHOTOS))
    with Gallery(folder / "many.db", weights=False) as gallery:

        def build() -> None:
            gallery.enrol_folder(folder / "people")
            gallery.identify(photos[0])

        def add() -> None:
            person = next(newcomers)
            _enrol(gallery, photos[person * PHOTOS :][:PHOTOS], person)
            gallery.identify(photos[0])

        anew = best_time(build, repeats=1)
        job = f"Enrol one more person among {people:,}, until the next answer"
        return Row(job, best_time(add), "building the gallery anew", anew, target=10)


def photo_to_name(photos: list[Path], folder: Path) -> Iterator[Row]:
    enrolled, probes = photos[: PEOPLE * PHOTOS], photos[-PROBES:]
    path, known_file, large = folder / "club.db", folder / "known.npy", folder / "large.jpg"
    with Gallery(path, weights=False) as gallery:
        _enrol(gallery, enrolled)
    peer = FaceRecognition()
    # The peer's time does not depend on whose embeddings these are.
    known = np.resize(peer.encode_photo(enrolled[0])[1], (len(enrolled), 128))
    np.save(known_file, known)
    _group_photo(probes[:4]).save(large, quality=90)

    for label, files, upsample, target in (("250x250", probes, 1, 2), ("12 MP", [large], 0, 10)):
        smallest = HOG_WINDOW >> upsample

        def ours(files: list[Path] = files, smallest: int = smallest) -> None:
            for file in files:
                gallery.identify(file, min_face=smallest)

        def theirs(files: list[Path] = files, upsample: int = upsample) -> None:
            for file in files:
                nearest(known, peer.encode_photo(file, upsample)[1])

        yield Row(
            f"Photo file to name, {label}",
            best_time(ours) / len(files),
            PEER,
            best_time(theirs) / len(files),
            target,
            f"{PEOPLE} people; faces from {smallest} pixels",
        )

    command = Path(sys.executable).with_name("fewface")
    yield Row(
        "Cold identify of one photo",
        best_time(lambda: _run(folder, command, "identify", path, probes[0])),
        PEER,
        best_time(lambda: _run(folder, sys.executable, "-c", COLD_PEER, known_file, probes[0])),
        target=2,
        note=f"{PEOPLE} people",
    )


def _group_photo(photos: list[Path]) -> Image.Image:
    """People in a row before a background with detail at every scale, as a real one has."""
    rng = np.random.default_rng(0)
    layers = [
        Image.fromarray(rng.integers(0, 256, (3 * side, 4 * side, 3), np.uint8)).resize(CAMERA_SIZE)
        for side in (4, 40, 400)
    ]
    canvas = Image.blend(Image.blend(layers[0], layers[1], 0.3), layers[2], 0.1)
    for place, photo in enumerate(photos):
        canvas.paste(Image.open(photo).resize((700, 700)), (200 + 950 * place, 1000))
    return canvas


def _run(folder: Path, *command: str | Path) -> None:
    """Run with bytecode cached, as after an ordinary installation."""
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    root = Path(__file__).parents[1]
    subprocess.run(command, check=True, capture_output=True, cwd=root, env=os.environ | cached)


def rows(data: Path) -> Iterator[Row]:
    photos = sorted((data / "lfw").absolute().glob("*/*.jpg"))
    with TemporaryDirectory() as folder:
        yield from photo_to_name(photos, Path(folder))
        yield one_more_person(photos, Path(folder))
