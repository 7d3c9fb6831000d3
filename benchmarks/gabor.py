"""Gabor features beside the usual way: two calls of `cv2.filter2D` a wavelet."""

from collections.abc import Iterator
from math import ceil, pi
from pathlib import Path

import cv2
import numpy as np

from benchmarks.timing import Row, best_time
from fewface.evaluation import load_dataset
from fewface.features import Gabor

SHAPE = (64, 64)
N_PHOTOS = 256
# Standard deviations at which the peer's kernels are cut; ours are not cut.
PEER_REACH = 3


def opencv_kernels(gabor: Gabor) -> list[list[np.ndarray]]:
    """The even and the odd kernel of each of `gabor`'s wavelets."""
    kernels = []
    for wavelength in gabor.wavelengths:
        spread = gabor.sigma * wavelength / (2 * pi)
        size = (2 * ceil(PEER_REACH * spread) + 1,) * 2
        for turn in range(gabor.orientations):
            wave = (size, spread, turn * pi / gabor.orientations, wavelength, 1)
            kernels.append([cv2.getGaborKernel(*wave, phase, cv2.CV_32F) for phase in (0, pi / 2)])
    return kernels


def opencv_magnitudes(images: np.ndarray, kernels: list[list[np.ndarray]], step: int) -> np.ndarray:
    return np.array(
        [
            [
                np.hypot(*(cv2.filter2D(image, -1, kernel)[::step, ::step] for kernel in pair))
                for pair in kernels
            ]
            for image in images
        ]
    )


def rows(data: Path) -> Iterator[Row]:
    photos = load_dataset(data / "AR").take(np.arange(N_PHOTOS)).resized(SHAPE)
    gabor = Gabor(SHAPE)
    images, kernels = photos.images.astype(np.float32), opencv_kernels(gabor)
    ours = gabor.transform(photos.pixels[:1]).reshape(len(kernels), -1)
    peers = opencv_magnitudes(images[:1], kernels, gabor.step).reshape(ours.shape) ** gabor.power
    agreement = min(np.corrcoef(pair)[0, 1] for pair in zip(ours, peers, strict=True))
    yield Row(
        f"Gabor 5 x 8, {N_PHOTOS} photos of 64x64",
        best_time(lambda: gabor.transform(photos.pixels)),
        "cv2.filter2D",
        best_time(lambda: opencv_magnitudes(images, kernels, gabor.step), repeats=2),
        note=f"least correlation of a wavelet's magnitudes with the peer's: {agreement:.3f}",
    )
