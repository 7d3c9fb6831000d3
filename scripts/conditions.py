"""Random conditions of photography: a light, a camera, something worn, a way of saving.

Strangers who share one look alike. Many are drawn, so that what is fitted on them carries over
to conditions that nobody thought of.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from fewface.faces.pose import Pose

# Takes RGB floats from 0 to 1, each pixel's place on the face, and chance that is the photo's own.
Effect = Callable[[np.ndarray, np.ndarray, Generator], np.ndarray]
Condition = Callable[[np.ndarray, Pose, Generator], np.ndarray]


def random_condition(rng: Generator) -> Condition:
    """One to three effects, to apply to 8-bit RGB photos whose faces are about 100 pixels wide."""
    chosen = sorted(rng.choice(len(EFFECTS), rng.choice([1, 1, 2, 2, 3]), replace=False))
    effects = [EFFECTS[index](rng) for index in chosen]

    def apply(photo: np.ndarray, pose: Pose, own: Generator) -> np.ndarray:
        rows, columns = np.indices(photo.shape[:2])
        place = pose.to_face(columns + 1j * rows)[..., None].astype(np.complex64)
        values = photo.astype(np.float32) / 255
        for effect in effects:
            values = effect(values, place, own).clip(0, 1).astype(np.float32)
        return np.rint(255 * values).astype(np.uint8)

    return apply


def _waves(rng: Generator, shortest: float, longest: float) -> Callable[[np.ndarray], np.ndarray]:
    """A pattern with a spread of about 1; the lengths are in face widths."""
    count = rng.integers(1, 5)
    turns = np.exp(1j * np.pi * rng.choice([0, 0.5, rng.random(), rng.random()], count))
    waves = (2 * np.pi * turns / rng.uniform(shortest, longest, count)).astype(np.complex64)
    phases = rng.uniform(0, 2 * np.pi, count).astype(np.float32)
    return lambda place: np.sin((place * waves).real + phases).sum(2, keepdims=True) / count**0.5


def _worn(rng: Generator, middle: complex, radii: complex, shade: float, rim: float = 0) -> Effect:
    """A patch on each side of the face; with a `rim`, its outline alone."""
    colour = shade * rng.uniform(0.6, 1.2, 3) if rng.random() < 0.5 else np.full(3, shade)
    pattern, contrast = _waves(rng, 0.05, 0.6), 0.25 * rng.random() ** 2
    power, opacity = rng.uniform(2, 4), rng.choice([1, 1, rng.uniform(0.6, 1)])

    def effect(values: np.ndarray, place: np.ndarray, own: Generator) -> np.ndarray:
        place = place + complex(*own.normal(0, [0.01, 0.025]))
        across, down = (abs(place.real) - middle.real) / radii.real, place.imag - middle.imag
        reach = abs(across) ** power + abs(down / radii.imag) ** power
        cover = opacity * ((reach < 1) & (reach >= rim))
        return values + cover * (colour + contrast * pattern(place) - values)

    return effect


def _sunglasses(rng: Generator) -> Effect:
    radii = complex(rng.uniform(0.17, 0.23), rng.uniform(0.1, 0.17))
    return _worn(rng, 0.22 - 0.11j, radii, 0.3 * rng.random() ** 2)


def _spectacles(rng: Generator) -> Effect:
    radii = complex(rng.uniform(0.18, 0.22), rng.uniform(0.11, 0.17))
    return _worn(rng, 0.22 - 0.12j, radii, rng.random() ** 3, rim=rng.uniform(0.45, 0.75))


def _scarf(rng: Generator) -> Effect:
    radii = complex(rng.uniform(0.4, 0.8), rng.uniform(0.3, 0.5))
    return _worn(rng, 1j * (rng.uniform(0.02, 0.28) + radii.imag), radii, rng.random())


def _hat(rng: Generator) -> Effect:
    radii = complex(rng.uniform(0.55, 0.9), rng.uniform(0.3, 0.5))
    return _worn(rng, -1j * (rng.uniform(0.18, 0.4) + radii.imag), radii, rng.random() ** 2)


def _paint(rng: Generator) -> Effect:
    middle = complex(rng.uniform(0, 0.55), rng.uniform(-0.3, 0.5))
    return _worn(rng, middle, complex(*rng.uniform(0.06, 0.25, 2)), rng.random())


def _backdrop(rng: Generator) -> Effect:
    """Plain, as in a studio."""
    colour, radii = rng.random() * rng.uniform(0.8, 1.2, 3), rng.uniform([0.48, 0.8], [0.62, 1])

    def effect(values: np.ndarray, place: np.ndarray, _: Generator) -> np.ndarray:
        reach = np.hypot(place.real / radii[0], (place.imag + 0.15) / radii[1])
        return values + (colour - values) * (20 * (reach - 1)).clip(0, 1)

    return effect


def _cropping(rng: Generator) -> Effect:
    """So close that aligning has to repeat the edge."""
    across, above, below = rng.uniform([0.36, 0.3, 0.42], [0.55, 0.7, 0.7])

    def effect(values: np.ndarray, place: np.ndarray, _: Generator) -> np.ndarray:
        inside = (abs(place.real) < across) & (place.imag > -above) & (place.imag < below)
        left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
        margins = top, len(values) - top - height, left, values.shape[1] - left - width
        kept = values[top : top + height, left : left + width]
        return cv2.copyMakeBorder(kept, *margins, cv2.BORDER_REPLICATE)

    return effect


def _lens(rng: Generator) -> Effect:
    """Pixels that are not square, or a camera held close."""
    stretch, bulge = np.exp(rng.normal(0, 0.09)), rng.uniform(0, 0.3)

    def effect(values: np.ndarray, place: np.ndarray, _: Generator) -> np.ndarray:
        source = (place.real * stretch + 1j * place.imag) * (
            1 + bulge * (abs(place).clip(0, 1) - 0.5)
        )
        pixels = (source - place[0, 0]) / (place[0, 1] - place[0, 0])
        maps = pixels.astype(np.complex64).view(np.float32)
        return cv2.remap(values, maps, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    return effect


def _lamp(rng: Generator) -> Effect:
    pattern, strength = _waves(rng, 0.6, 3), rng.uniform(0.4, 1.3)
    return lambda values, place, _: values * np.exp(strength * (pattern(place) - 0.5))


def _exposure(rng: Generator) -> Effect:
    gain, gamma = np.exp(rng.uniform([-1.6, -0.7], [0.6, 0.7]))
    haze = rng.choice([0, rng.uniform(0, 0.5)])
    return lambda values, *_: haze + (1 - haze) * gain * values**gamma


def _tint(rng: Generator) -> Effect:
    colour, tint = rng.choice([0, 0, 0.4, 1.5]), np.exp(rng.normal(0, 0.25 * rng.random(), 3))

    def effect(values: np.ndarray, *_: object) -> np.ndarray:
        grey = values.mean(axis=2, keepdims=True)
        return tint * (grey + colour * (values - grey))

    return effect


def _blur(rng: Generator) -> Effect:
    across, down = rng.uniform(0.3, 3.5, 2) if rng.random() < 0.5 else [rng.uniform(1, 3.5)] * 2
    return lambda values, *_: cv2.GaussianBlur(values, (0, 0), across, sigmaY=down)


def _distance(rng: Generator) -> Effect:
    zoom, back = rng.uniform(0.16, 0.5), int(rng.choice([cv2.INTER_LINEAR] * 3 + [0]))

    def effect(values: np.ndarray, *_: object) -> np.ndarray:
        small = cv2.resize(values, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        return cv2.resize(small, values.shape[1::-1], interpolation=back)

    return effect


def _sharpening(rng: Generator) -> Effect:
    radius, amount = rng.uniform(1, 6), rng.uniform(0.7, 3)
    return lambda values, *_: values + amount * (values - cv2.GaussianBlur(values, (0, 0), radius))


def _smoothing(rng: Generator) -> Effect:
    size = int(rng.choice([5, 7, 9]))
    return lambda values, *_: cv2.medianBlur(np.uint8(255 * values), size) / np.float32(255)


def _screen(rng: Generator) -> Effect:
    pattern, strength = _waves(rng, 0.025, 0.12), rng.uniform(0.03, 0.2)
    return lambda values, place, own: values + strength * pattern(place + own.random() * (1 + 1j))


def _grain(rng: Generator) -> Effect:
    strength, channels = rng.uniform(0.02, 0.1), rng.choice([1, 3])
    return lambda values, _, own: values + own.normal(0, strength, (*values.shape[:2], channels))


def _posterising(rng: Generator) -> Effect:
    levels = rng.integers(3, 9)
    return lambda values, *_: np.rint(levels * values) / levels


def _compression(rng: Generator) -> Effect:
    settings = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(4, 20))]

    def effect(values: np.ndarray, *_: object) -> np.ndarray:
        jpeg = cv2.imencode(".jpg", np.uint8(255 * values), settings)[1]
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) / np.float32(255)

    return effect


# In the order in which they happen to a photo. Common ones stand twice.
EFFECTS = (
    *(_paint, _spectacles, _sunglasses, _sunglasses, _scarf, _scarf, _hat),
    *(_backdrop, _backdrop, _lens, _lens),
    *(_lamp, _lamp, _exposure, _exposure, _tint),
    *(_blur, _blur, _distance, _distance, _smoothing, _sharpening),
    *(_screen, _grain, _posterising, _compression, _cropping, _cropping),
)
