"""Rows of pixels as images."""

from math import isqrt

import numpy as np

from fewface.errors import InputError

Shape = tuple[int, int]


def resolve_shape(image_shape: Shape | None, n_pixels: int) -> Shape:
    """Check `image_shape` (height, width) against a row's length.

    None means a square. As in `numpy.reshape`, a height of -1 follows from the width.
    """
    if image_shape is None:
        side = isqrt(n_pixels)
        if side * side != n_pixels:
            raise InputError(
                f"X has {n_pixels} feature(s) a row, which is not a square image: "
                "pass image_shape=(height, width)."
            )
        return side, side
    if len(image_shape) == 2 and image_shape[0] == -1 and image_shape[1] > 0:
        image_shape = max(n_pixels // image_shape[1], 1), image_shape[1]
    if len(image_shape) != 2 or min(image_shape) < 1:
        raise InputError(f"image_shape must be a positive (height, width), not {image_shape!r}.")
    height, width = image_shape
    if height * width != n_pixels:
        raise InputError(
            f"image_shape={height, width} needs {height * width} pixels a row, "
            f"but X has {n_pixels} feature(s)."
        )
    return height, width


def as_images(X: np.ndarray, image_shape: Shape | None) -> np.ndarray:
    """View rows of pixels, (n, height * width), as (n, height, width)."""
    return X.reshape(len(X), *resolve_shape(image_shape, X.shape[1]))
