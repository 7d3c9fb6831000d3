"""Fit the default method's mean face and main variations: methods/default/background.npz.

    python -m scripts.fit_background LFW LFW_SAMPLE

It takes LFW's development people. Run it whenever the texture or the gallery's crop changes.
"""

import argparse
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from sklearn.decomposition import PCA

from fewface.images import read_photo
from fewface.methods.default import filters
from fewface.methods.default.texture import CELLS, CHANNELS, describe
from fewface.models.finder.detector import Finder
from scripts.development import central_face, lfw_people

DIRECTIONS = 32
LEVELS = 31
# People with more are in the figures on LFW-a.
MOST_PHOTOS = 4


def reframed(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Framed and blurred at random, so that filters learn to ignore what a camera decides."""
    height, width = crop.shape
    degrees, zoom = rng.normal(0, 3), np.exp(rng.normal(0, 0.06))
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    warp[:, 2] += rng.normal(0, 2, 2)
    moved = cv2.warpAffine(crop, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
    shrink = rng.choice([1, 1, 0.7, 0.45])
    return cv2.resize(moved, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", type=Path)
    parser.add_argument("lfw_sample", type=Path)
    args = parser.parse_args()
    rng, rows = np.random.default_rng(0), []
    people = (own for own in lfw_people(args.lfw, args.lfw_sample) if len(own) <= MOST_PHOTOS)
    for photo in chain(*people):
        if face := central_face(Finder(), read_photo(photo)):
            rows.append(describe(reframed(face.crop, rng)[None]).ravel())
    pca = PCA(DIRECTIONS, random_state=0).fit(np.array(rows, np.float32))
    scaled = pca.components_ * np.sqrt(pca.explained_variance_)[:, None]
    variation = scaled.reshape(DIRECTIONS, CELLS, CHANNELS)
    steps = np.abs(variation).max(axis=(1, 2), keepdims=True) / LEVELS
    np.savez_compressed(
        Path(filters.__file__).with_name("background.npz"),
        mean=pca.mean_.reshape(CELLS, CHANNELS).round().astype(np.uint8),
        directions=(variation / steps).round().astype(np.int8),
        steps=steps,
    )


if __name__ == "__main__":
    main()
