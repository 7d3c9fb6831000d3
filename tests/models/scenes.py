"""Photos composed from the demo's ORL faces, which a fresh clone has."""

from functools import cache

import cv2
import numpy as np
from sklearn.datasets import load_sample_images

from fewface.gallery.demo import orl_cast
from fewface.images import read_photo

# Of an ORL photo, which is 92 x 112: the face's width and middle.
FACE_WIDTH, FACE_MIDDLE = 80, 46 + 63j


@cache
def people():
    """Twenty people, each with five RGB photos or more."""
    cast = orl_cast()
    return [
        [read_photo(photo) for photo in (*cast.enrolled[name], *cast.probes[name])]
        for name in cast.enrolled
    ]


def scenery():
    """A temple among trees, and a flower."""
    return load_sample_images().images


def paste(canvas, crop, middle, width=FACE_WIDTH, turn=1):
    """Draw an ORL photo so that its face has this middle and width; `turn` is a unit complex."""
    step = turn * width / FACE_WIDTH
    origin = middle - step * FACE_MIDDLE
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    cv2.warpAffine(crop, matrix, canvas.shape[1::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT)
    return canvas


def portrait(person=0, photo=0):
    """250 x 250, with a face of 100 pixels in the middle."""
    return paste(np.full((250, 250, 3), 50, np.uint8), people()[person][photo], 125 + 125j, 100)


def group_photo(width, turns=(1,) * 12):
    """Twelve people before the temple, and the middle of each one's face."""
    canvas = cv2.resize(scenery()[0], (1000, 750))
    middles = [complex(140 + 240 * (n % 4), 140 + 235 * (n // 4)) for n in range(12)]
    for photos, middle, turn in zip(people(), middles, turns, strict=False):
        paste(canvas, photos[0], middle, width, turn)
    return canvas, middles


def covers(box, middle, width):
    left, top, across, down = box
    return (
        abs(complex(left + across / 2, top + down / 2) - middle) < 0.3 * width
        and 0.6 < across / width < 1.6
    )
