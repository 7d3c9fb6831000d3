"""Several faces, with what more than one model needs of them worked out once."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from fewface.faces.face import Face
from fewface.methods.default.texture import CHANNELS, FINE, MIRRORED, ORIENTATIONS, describe

# Regions of a crop, across and down; each is averaged with its mirror image.
REGIONS = (4, 5)
BLURS = (0.7, 1.5, 3)


class FaceBatch:
    def __init__(self, faces: Sequence[Face]) -> None:
        self.faces = faces

    @cached_property
    def texture(self) -> np.ndarray:
        """The default method's Gabor cells of each crop."""
        return describe(np.array([face.crop for face in self.faces]))

    @cached_property
    def appearance(self) -> np.ndarray:
        """How each face was photographed, rather than whose it is: light, contrast and detail."""
        pixels = np.array([_of_pixels(face.crop) for face in self.faces], np.float32)
        return np.hstack([pixels, _of_texture(self.texture)])


def _of_pixels(crop: np.ndarray) -> np.ndarray:
    grey = crop / np.float32(255)
    mean = float(grey.mean())
    values = finer = np.log(grey + 0.05 * mean + 0.004)
    parts = [np.log(_by_region(grey) / (mean + 0.02) + 0.05)]
    for sigma in BLURS:
        coarser = cv2.GaussianBlur(values, (0, 0), sigma)
        band, finer = finer - coarser, coarser
        slopes = [
            cv2.norm(band[1:], band[:-1], cv2.NORM_L1),
            cv2.norm(band[:, 1:], band[:, :-1], cv2.NORM_L1),
        ]
        parts += [
            np.log(_by_region(abs(band)) + 0.002),
            np.log(np.divide(slopes, band.size) + 0.001),
        ]
    lopsided = cv2.norm(values, values[:, ::-1], cv2.NORM_L1)
    shares = np.array([np.count_nonzero(crop > 247), np.count_nonzero(crop < 8), lopsided])
    parts += [np.log([mean + 0.02, grey.std() + 0.01]), np.sqrt(np.divide(shares, crop.size))]
    return np.concatenate(parts)


def _by_region(values: np.ndarray) -> np.ndarray:
    means = cv2.resize(values, REGIONS, interpolation=cv2.INTER_AREA)
    return (means + means[:, ::-1])[:, : REGIONS[0] // 2].ravel() / 2


def _of_texture(cells: np.ndarray) -> np.ndarray:
    """The mean fine texture by channel, and by region and wavelength."""
    fine = cells[:, FINE.start : FINE.start + FINE.rows * FINE.columns]
    bands = fine.reshape(len(cells), 6, -1, FINE.columns, CHANNELS).sum(axis=2, dtype=np.float32)
    regions = bands.reshape(len(cells), 6, 4, -1, CHANNELS).sum(axis=3)
    regions = (regions + regions[:, :, ::-1, MIRRORED])[:, :, :2]
    waves = regions.reshape(len(cells), -1, ORIENTATIONS).mean(axis=2)
    return np.hstack([regions.mean(axis=(1, 2)), waves])
