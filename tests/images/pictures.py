"""Small made-up photos in every format."""

import io

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

ROWS, COLUMNS = np.mgrid[:48, :64]
PICTURE = np.dstack([4 * COLUMNS, 5 * ROWS, 255 - 2 * (ROWS + COLUMNS)]).astype(np.uint8)
GREY = PICTURE[..., 0]
NOISE = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
FORMATS = ["JPEG", "MPO", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP", "PPM"]


def encoded(picture, kind, **options):
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, quality=90, **options)
    elif kind == "MPO":
        image.save(file, kind, save_all=True, append_images=[ImageOps.flip(image)], **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def exif_for(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif.tobytes()


def turned(picture, orientation):
    """As Pillow would show it."""
    image = Image.fromarray(picture)
    image.info["exif"] = exif_for(orientation)
    return np.asarray(ImageOps.exif_transpose(image))


def difference(first, second):
    assert first.shape == second.shape
    return abs(first.astype(int) - second).mean()
