"""A gallery as it is used: one more person, and a cold command."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps

from benchmarks.peers import FaceRecognition
from benchmarks.timing import FEWFACE, Row, best_time, with_bytecode
from fewface import Gallery

PHOTOS = 3
MANY_PEOPLE = 1000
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


def _enrol(gallery: Gallery, photos: list[Path], first: int = 0, cropped: bool = False) -> None:
    """Each run of photos as one person: for timing, it does not matter who they show."""
    for start in range(0, len(photos), PHOTOS):
        gallery.enrol(
            f"Person {first + start // PHOTOS}", photos[start : start + PHOTOS], cropped=cropped
        )


def one_more_person(
    photos: list[Path], folder: Path, people: int = MANY_PEOPLE, *, cropped: bool = False
) -> Row:
    for index, photo in enumerate(photos[: people * PHOTOS]):
        link = folder / "people" / f"Person {index // PHOTOS}" / photo.name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(photo.absolute())
    newcomers = iter(range(people, len(photos) // PHOTOS))
    with Gallery(folder / "many.db", weights=False) as gallery:

        def build() -> None:
            gallery.enrol_folder(folder / "people", cropped=cropped)
            gallery.identify(photos[0], cropped=cropped)

        def add() -> None:
            person = next(newcomers)
            _enrol(gallery, photos[person * PHOTOS :][:PHOTOS], person, cropped)
            gallery.identify(photos[0], cropped=cropped)

        anew = best_time(build, repeats=1)
        job = f"Enrol one more person among {people:,}, until the next answer"
        note = "ready crops" if cropped else "250x250 photos"
        return Row(job, best_time(add), "building the gallery anew", anew, 10, note)


def cold_identify(photos: list[Path], folder: Path, people: int) -> Row:
    enrolled, probe = photos[: people * PHOTOS], photos[-1]
    path, known_file = folder / f"{people}.db", folder / "known.npy"
    with Gallery(path, weights=False) as gallery:
        _enrol(gallery, enrolled)
    peer = FaceRecognition()
    # The peer's time does not depend on whose embeddings these are.
    known = np.resize(peer.encode_photo(enrolled[0])[1], (len(enrolled), 128))
    np.save(known_file, known)

    return Row(
        f"Cold identify of one photo, {people:,} people",
        best_time(lambda: _run(folder, FEWFACE, "identify", path, probe)),
        PEER,
        best_time(lambda: _run(folder, sys.executable, "-c", COLD_PEER, known_file, probe)),
        target=2,
    )


def _with_mirrors(crops: list[Path], folder: Path) -> list[Path]:
    """AR alone has too few photos for so many people."""
    for crop in crops:
        ImageOps.mirror(Image.open(crop)).save(folder / f"mirror-{crop.name}")
    return crops + sorted(folder.glob("mirror-*"))


def _run(folder: Path, *command: str | Path) -> None:
    root = Path(__file__).parents[1]
    subprocess.run(command, check=True, capture_output=True, cwd=root, env=with_bytecode(folder))


def rows(data: Path) -> Iterator[Row]:
    photos = sorted((data / "lfw").absolute().glob("*/*.jpg"))
    with TemporaryDirectory() as folder:
        yield from (cold_identify(photos, Path(folder), n) for n in (10, 100, MANY_PEOPLE))
        yield one_more_person(photos, Path(folder))
    with TemporaryDirectory() as folder:
        crops = sorted((data / "AR").absolute().glob("*.pgm"))
        yield one_more_person(_with_mirrors(crops, Path(folder)), Path(folder), cropped=True)
