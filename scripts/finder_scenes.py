"""Scenes to learn from: labelled faces in disguise, and photos and clutter to seek errors in."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from fewface.faces.pose import MEAN_POINTS, Frame, Pose, cut
from scripts.finder_labels import Labelled

SIDE = 250
PORTRAIT = Frame(SIDE, SIDE, 100)

N_LAMPS = 300
RELIEF = Frame(96, 112, 64)
# Nose tip and bridge, eye sockets, brows, lips and chin: place, spread and height.
BUMPS = (
    (0, 0.12, 0.085, 0.075, 0.11),
    (0, 0, 0.055, 0.12, 0.06),
    (0.2, -0.11, 0.13, 0.07, -0.05),
    (0.18, -0.23, 0.2, 0.05, 0.02),
    (0, 0.33, 0.16, 0.07, 0.04),
    (0, 0.56, 0.15, 0.08, 0.04),
)


class Scene(NamedTuple):
    """A grey picture, and the five points of its central face."""

    grey: np.ndarray
    points: np.ndarray


def portrait(grey: np.ndarray, face: Pose) -> Scene:
    """The face keeps its tilt, so that its pixels are disturbed as little as may be."""
    level = Pose(face.centre, face.width)
    points = PORTRAIT.pose.to_photo(level.to_face(face.to_photo(MEAN_POINTS)))
    return Scene(cut(grey, level, PORTRAIT), points)


def disguised(scene: Scene, rng: np.random.Generator) -> Scene:
    """The scene with, by chance, things worn or held before the face, a tight crop, poor light."""
    grey, points = scene.grey.copy(), scene.points
    pose = Pose.fit(points)
    kind = rng.random()
    if kind < 0.14:
        _paint(grey, _sunglasses(points, pose, rng), rng.uniform(0, 70), rng)
    elif kind < 0.28:
        _paint(grey, _scarf(points, pose, rng), 255 * rng.random() ** 2, rng)
    elif kind < 0.36:
        radii = complex(*rng.uniform(0.1, 0.3, 2))
        blot = _oval(complex(*rng.uniform(-0.5, 0.5, 2)), radii, rng.uniform(0.2, 1))
        _paint(grey, [pose.to_photo(blot)], rng.uniform(0, 255), rng)
    if rng.random() < 0.25:
        near = pose.centre - pose.width * complex(rng.uniform(0.36, 0.65), rng.uniform(0.25, 0.8))
        far = pose.centre + pose.width * complex(rng.uniform(0.36, 0.65), rng.uniform(0.5, 0.8))
        left, top, right, bottom = np.clip([near.real, near.imag, far.real, far.imag], 0, SIDE)
        left, top, right, bottom = int(left), int(top), int(right), int(bottom)
        margins = top, SIDE - bottom, left, SIDE - right
        grey = cv2.copyMakeBorder(grey[top:bottom, left:right], *margins, cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:
        stretch = np.exp(rng.normal(0, 0.1))
        grey = cv2.resize(grey, None, fx=1, fy=stretch)
        points = points.real + 1j * ((points.imag + 0.5) * stretch - 0.5)
    return Scene(_relit(grey, points[4], rng), points)


def hardened(scene: Scene, rng: np.random.Generator) -> Scene:
    """As `disguised`, and more often under one lamp or behind shiny glasses that sit askew."""
    grey, points = scene.grey.copy(), scene.points
    kind = rng.random()
    # Neither fits the face exactly, or the aligner would learn to go by them alone.
    x, y, size, tilt = rng.normal(0, [0.012, 0.025, 0.07, 0.03])
    face = Pose.fit(points)
    pose = Pose(face.centre + face.axis * complex(x, y), face.axis * np.exp(complex(size, tilt)))
    if kind < 0.25:
        worn = pose.to_photo(face.to_face(points))
        _paint(grey, _sunglasses(worn, pose, rng), rng.uniform(0, 40), rng)
        glint = complex(rng.uniform(0, 0.08), rng.normal(0, 0.03))
        for eye, inward in zip(worn[:4].reshape(2, 2).mean(axis=1), (-1, 1), strict=True):
            place = eye + pose.axis * complex(inward * glint.real, glint.imag)
            radius = pose.width * rng.uniform(-0.02, 0.05)
            if radius > 0:
                cv2.circle(grey, (round(place.real), round(place.imag)), round(radius), 255, -1)
    elif kind < 0.5:
        shading = _lamplit(int(rng.integers(N_LAMPS)))
        inverse = Pose(RELIEF.pose.to_photo(pose.to_face(0)), RELIEF.scale / pose.axis)
        light = cut(shading, inverse, Frame(SIDE, SIDE, 1, complex(SIDE - 1, SIDE - 1) / 2))
        flat = 255 * (grey / np.float32(255)) ** np.float32(rng.uniform(0.4, 1))
        grey = np.clip(flat * (1.3 * light + rng.uniform(0.02, 0.15)), 0, 255).astype(np.uint8)
    return disguised(Scene(grey, points), rng)


@cache
def _lamplit(seed: int) -> np.ndarray:
    """The light and cast shadows of one lamp on a head of bumps, as RELIEF shows it."""
    rng = np.random.default_rng(seed)
    rows, columns = np.mgrid[: RELIEF.height, : RELIEF.width]
    place = RELIEF.pose.to_face(columns + 1j * rows)
    x, y = place.real, place.imag
    depth = 0.45 * np.sqrt(np.maximum(1 - (x / 0.55) ** 2 - ((y - 0.03) / 0.85) ** 2, 0))
    for at_x, at_y, across, down, height in BUMPS:
        bump = np.exp(-(((abs(x) - at_x) / across) ** 2) - ((y - at_y) / down) ** 2)
        depth += height * rng.uniform(0.6, 1.3) * bump
    depth = (depth * RELIEF.scale).astype(np.float32)
    azimuth, elevation = rng.uniform(-1.7, 1.7), rng.uniform(-1.2, 0.7)
    lamp = np.array([np.sin(azimuth), np.tan(elevation), np.cos(azimuth)]) * np.cos(elevation)
    down, across = np.gradient(depth)
    light = (lamp[2] - lamp[0] * across - lamp[1] * down) / np.sqrt(1 + across**2 + down**2)
    for distance in range(2, 24):
        dx, dy, dz = lamp * distance
        ahead = cv2.warpAffine(depth, np.array([[1, 0, -dx], [0, 1, -dy]]), depth.shape[::-1])
        light[ahead > depth + dz + 0.3] = 0
    return cv2.GaussianBlur(np.maximum(light, 0).astype(np.float32), (0, 0), 0.8)


def varied(photo: Labelled, rng: np.random.Generator) -> Labelled:
    """At another size, tilt and light: new errors from the same photo."""
    height, width = photo.grey.shape
    zoom, tilt = np.exp(rng.uniform(-0.4, 0.3)), rng.uniform(-0.8, 0.8) * (rng.random() < 0.5)
    view = Pose(complex(width - 1, height - 1) / 2, np.exp(1j * tilt))
    frame = Frame(round(zoom * width), round(zoom * height), zoom)

    def moved(poses: Sequence[Pose]) -> list[Pose]:
        return [
            Pose(frame.pose.to_photo(view.to_face(centre)), zoom * axis / view.axis)
            for centre, axis in poses
        ]

    grey = _relit(cut(photo.grey, view, frame, int(rng.integers(256))), frame.pose.centre, rng)
    return photo._replace(grey=grey, faces=moved(photo.faces), occupied=moved(photo.occupied))


def clutter(photos: Sequence[Labelled], rng: np.random.Generator) -> Labelled:
    """A heap of scraps of photos, with their faces painted out, and of shapes and writing."""

    def scrap() -> np.ndarray:
        photo = photos[rng.integers(len(photos))]
        grey = photo.grey.copy()
        for pose in photo.occupied:
            _paint(grey, [pose.to_photo(_oval(0, 0.5 + 0.6j, 1))], rng.uniform(0, 255), rng)
        return np.rot90(cv2.resize(grey, (SIDE, SIDE)), rng.integers(4))

    # LFW is enlarged and soft; halving it gives detail as fine as a camera's.
    grey = cv2.pyrDown(np.block([[scrap() for _ in range(2)] for _ in range(2)]))
    if rng.random() < 0.5:
        grey = cv2.addWeighted(grey, rng.uniform(0, 0.6), _noise(grey.shape, rng), 0.7, 0)
    largest = rng.uniform(8, 50)
    for _ in range(int(rng.uniform(0, 2500) / largest)):
        centre, radii = rng.integers(SIDE, size=2), rng.uniform(1, largest, 2) * rng.random()
        shade, line = rng.uniform(0, 255), int(rng.choice([-1, -1, -1, 1, 3]))
        cv2.ellipse(grey, (centre.tolist(), (2 * radii).tolist(), rng.uniform(0, 180)), shade, line)
    for _ in range(rng.poisson(2)):
        text = "".join(map(chr, rng.integers(40, 123, 12)))
        corner = int(rng.integers(-50, 150)), int(rng.integers(SIDE))
        cv2.putText(grey, text, corner, 0, rng.uniform(0.4, 2), rng.uniform(0, 255), 2)
    return Labelled("clutter", "", _relit(grey, PORTRAIT.pose.centre, rng), [], [])


def blank(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """One shade, with anything from no grain or mottling to a great deal."""
    grain, mottling = 80 * rng.random(2) ** 5
    grey = 255 * rng.random() ** 2 + grain * rng.normal(size=shape)
    return (grey + mottling * (_noise(shape, rng) / 64 - 2)).clip(0, 255).astype(np.uint8)


def _oval(centre: complex, radii: complex, roundness: float) -> np.ndarray:
    circle = np.exp(2j * np.pi * np.arange(24) / 24)
    x, y = (np.sign(part) * abs(part) ** roundness for part in (circle.real, circle.imag))
    return centre + radii.real * x + 1j * radii.imag * y


def _sunglasses(points: np.ndarray, pose: Pose, rng: np.random.Generator) -> list[np.ndarray]:
    eyes = pose.to_face(points[:4].reshape(2, 2).mean(axis=1)) + 1j * rng.normal(0.02, 0.02)
    radii = complex(rng.uniform(0.15, 0.2), rng.uniform(0.1, 0.17))
    roundness, outward = rng.uniform(0.5, 1), rng.uniform(0, 0.03)
    lenses = [_oval(eye + outward * np.sign(eye.real), radii, roundness) for eye in eyes]
    frame = _oval(eyes.mean() - 0.05j, complex(0.45, rng.uniform(0.01, 0.03)), 0.2)
    return [pose.to_photo(outline) for outline in (*lenses, frame)]


def _scarf(points: np.ndarray, pose: Pose, rng: np.random.Generator) -> list[np.ndarray]:
    top = pose.to_face(points[4]) + 1j * rng.uniform(-0.17, 0.1)
    radii = complex(rng.uniform(0.45, 0.9), rng.uniform(0.3, 0.6))
    outline = _oval(top + 1j * radii.imag, radii, rng.uniform(0.3, 1))
    return [pose.to_photo(top + (outline - top) * np.exp(1j * rng.normal(0, 0.1)))]


def _paint(
    grey: np.ndarray, outlines: list[np.ndarray], shade: float, rng: np.random.Generator
) -> None:
    mask = np.zeros_like(grey)
    for outline in outlines:
        cv2.fillPoly(mask, [np.column_stack([outline.real, outline.imag]).astype(np.int32)], 1)
    grain = 0.5 * rng.random() ** 2
    cloth = cv2.addWeighted(_noise(grey.shape, rng), grain, grey, 0, shade - 128 * grain)
    cv2.copyTo(cloth, mask, grey)


def _noise(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    coarse, fine = (
        cv2.resize(rng.integers(256, size=size, dtype=np.uint8), shape[::-1], interpolation=2)
        for size in (rng.integers(4, 24, 2), rng.integers(24, 100, 2))
    )
    return cv2.addWeighted(coarse, 0.6, fine, 0.4, 0)


def _relit(grey: np.ndarray, nose: complex, rng: np.random.Generator) -> np.ndarray:
    levels = np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.35))
    gain = rng.uniform(0.15, 1.5) if rng.random() < 0.4 else 1
    grey = cv2.LUT(grey, np.clip(255 * gain * levels, 0, 255).astype(np.uint8))
    height, width = grey.shape
    if rng.random() < 0.2:
        across = (np.arange(width) - nose.real - rng.normal(0, 10)) * rng.choice([-1, 1])
        shadow = 1 - rng.uniform(0.4, 0.97) * (1 + np.tanh(across / rng.uniform(4, 40))) / 2
        grey = (grey * shadow.astype(np.float32)).astype(np.uint8)
    if rng.random() < 0.15:
        shrink = rng.uniform(0.22, 0.5)
        small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        grain = rng.normal(0, rng.uniform(0, 5), small.shape)
        grey = cv2.resize(np.clip(small + grain, 0, 255).astype(np.uint8), (width, height))
    return grey
