"""Make tests/gallery/data/format-1.sqlite, which every later release must open.

    python -m scripts.make_format_1_gallery

Once format 1 is released the file is never made again: a later format gets a file of its own.
"""

from pathlib import Path

import cv2
import numpy as np

from fewface import Gallery
from fewface.faces.face import PICTURE
from fewface.images import Face

FILE = Path(__file__).parents[1] / "tests" / "gallery" / "data" / "format-1.sqlite"
NAMES = ("Pattern A", "Pattern B", "Pattern Ç", "Pattern Δ", "Pattern 五")
STRANGERS = range(100, 103)


def generated_face(person: int, photo: int) -> Face:
    """A texture that is the person's own, under a weaker one that is the photo's."""

    def texture(*seed: int) -> np.ndarray:
        noise = np.random.RandomState(seed).standard_normal((26, 22))
        return cv2.resize(noise, (PICTURE.width, PICTURE.height), interpolation=cv2.INTER_CUBIC)

    picture = (128 + 35 * texture(person) + 8 * texture(person, photo)).clip(0, 255)
    _, jpeg = cv2.imencode(".jpg", picture.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 70])
    return Face(jpeg.tobytes(), (0, 0, 112, 112))


def main() -> None:
    FILE.unlink(missing_ok=True)
    with Gallery(FILE, weights=False) as gallery:
        for person, name in enumerate(NAMES):
            gallery.enrol(name, {f"{person}-{n}.jpg": generated_face(person, n) for n in range(2)})
        gallery.add_strangers([generated_face(person, 0) for person in STRANGERS])
        gallery.set_false_accept(0.02)


if __name__ == "__main__":
    main()
