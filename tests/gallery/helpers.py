"""Generated people, whom any working method tells apart, and ways to compare galleries."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from scripts.make_format_1_gallery import generated_face

ROOT = Path(__file__).parents[2]
PEOPLE = 10
PHOTOS = 3

face = cache(generated_face)


def write(file, person, photo):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_bytes(face(person, photo).jpeg)


def enrol_people(gallery, people, photos=PHOTOS):
    for person in people:
        gallery.enrol(f"P{person}", [face(person, photo) for photo in range(photos)])


def answers(gallery, people=(0, 1, 2, 99)):
    """Each probe's candidates and threshold, flat, for pytest.approx."""
    found = {}
    photos = gallery.identify_all([face(person, 9) for person in people])
    for person, photo in zip(people, photos, strict=True):
        (match,) = photo.matches
        found[f"{person} threshold"] = match.threshold
        found |= {f"{person} {each.name}": each.score for each in match.candidates}
    return found


def name_of(gallery, person):
    return gallery.identify(face(person, 9))[0].name


def python(code, *arguments):
    """Start another process on `code`, with this module's names and `Gallery` at hand."""
    prelude = "import sys; from fewface import Gallery; from tests.gallery.helpers import *\n"
    command = [sys.executable, "-c", prelude + code, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def scene(*crops):
    """A grey photo of crops in a row; each is given with its enlargement."""
    canvas = Image.new("L", (330 * len(crops), 400), 60)
    for place, (crop, scale) in enumerate(crops):
        size = round(crop.shape[1] * scale), round(crop.shape[0] * scale)
        canvas.paste(Image.fromarray(crop).resize(size), (330 * place + 50, 70))
    return np.array(canvas)
