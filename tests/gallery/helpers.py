"""Real people from the demo's ORL photos, scenes made of them, and ways to compare galleries."""

import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from fewface.gallery.demo import INTACT_BYTES, orl_cast
from fewface.images import Face, ready_face

ROOT = Path(__file__).parents[2]
PEOPLE = 10
PHOTOS = 3
# ORL's numbers. The first 13 have ten intact photos, and the others seven or more.
SUBJECTS = (11, 12, 18, 22, 27, 5, 6, 26, 35, 34, 10, 16, 40, 24, 31, 14, 13, 32, 39, 33, 20, 1)
STRANGERS = range(14, len(SUBJECTS))
PROBE = 6
"""A photo that everyone has, and no fixture enrols."""
SLOT = 200


@cache
def _orl_folder():
    return orl_cast().strangers[0].parents[1]


def orl_crop(subject, photo):
    """Any of the 400 by ORL's numbers, with the wheel's conversion of line ends undone.

    Greys of 13 come back as 10, and two photos end a pixel short.
    """
    data = (_orl_folder() / f"s{subject}/{photo}.pgm").read_bytes()
    if len(data) != INTACT_BYTES:
        data = data.replace(b"\r\n", b"\n")
    return np.resize(np.frombuffer(data.split(b"\n", 3)[3], np.uint8), (112, 92))


@cache
def _files(person):
    folder = _orl_folder() / f"s{SUBJECTS[person]}"
    return [file for file in sorted(folder.glob("*.pgm")) if file.stat().st_size == INTACT_BYTES]


def crop(person, photo=PROBE):
    return np.array(Image.open(_files(person)[photo]))


@cache
def face(person, photo=PROBE):
    return ready_face(crop(person, photo))


def encoded(picture, kind="JPEG", **options):
    buffer = io.BytesIO()
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    image.save(buffer, kind, **{"quality": 95} | options)
    return buffer.getvalue()


def face_of(picture):
    return Face(encoded(picture), (0, 0, 112, 112))


def save(file, contents):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_bytes(contents)
    return Path(file)


def write(file, person, photo=PROBE):
    return save(file, encoded(crop(person, photo)))


def scene(*crops, slot=330):
    """A grey photo of crops in a row; each is given with its enlargement."""
    canvas = Image.new("L", (slot * len(crops), round(1.2 * slot)), 60)
    for place, (one, scale) in enumerate(crops):
        size = round(one.shape[1] * scale), round(one.shape[0] * scale)
        canvas.paste(Image.fromarray(one).resize(size), (slot * place + slot // 6, slot // 5))
    return np.array(canvas)


def group_photo(*people, photo=PROBE):
    """Each person in a SLOT of their own."""
    return scene(*((crop(person, photo), 1.3) for person in people), slot=SLOT)


def write_group(file, *people, photo=PROBE, **options):
    return save(file, encoded(group_photo(*people, photo=photo), **options))


def write_video(file, shots):
    """From pairs of a frame and its seconds, at four frames a second."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(file), cv2.VideoWriter_fourcc(*"mp4v"), 4, shots[0][0].shape[::-1])
    for frame, seconds in shots:
        for step in range(round(4 * seconds)):
            writer.write(cv2.cvtColor(np.roll(frame, 2 * step, axis=1), cv2.COLOR_GRAY2BGR))
    writer.release()
    return Path(file)


def by_place(gallery, *paths, **filters):
    """Scanned faces by their file's stem and their SLOT, as in "party:0"."""
    faces = gallery.scanned_faces(paths, **filters)
    return {f"{Path(own.file).stem}:{own.box[0] // SLOT}": own for own in faces}


def states(gallery):
    return {place: (own.state, own.name) for place, own in by_place(gallery).items()}


def enrol_people(gallery, people, photos=PHOTOS):
    for person in people:
        gallery.enrol(f"P{person}", [face(person, photo) for photo in range(photos)])


def answers(gallery, people=(0, 1, 2, STRANGERS[0])):
    """Each probe's candidates and threshold, flat, for pytest.approx."""
    found = {}
    photos = gallery.identify_all(map(face, people))
    for person, photo in zip(people, photos, strict=True):
        (match,) = photo.matches
        found[f"{person} threshold"] = match.threshold
        found |= {f"{person} {each.name}": each.score for each in match.candidates}
    return found


def name_of(gallery, person):
    return gallery.identify(face(person))[0].name


def sql(path, statement, *parameters):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


def tree(folder):
    """The contents of every file under a folder, by its path from there."""
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def python(code, *arguments):
    """Start another process on `code`, with this module's names and `Gallery` at hand."""
    prelude = "import sys; from fewface import Gallery; from tests.gallery.helpers import *\n"
    command = [sys.executable, "-c", prelude + code, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
