"""Small made-up photos in every format."""

import io
import shutil
import subprocess

import numpy as np
import pillow_heif
import pytest
import tifffile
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


def dng(picture=PICTURE, orientation=1, preview=True, packed=True, tags=()):
    """A raw file whose sensor saw `picture` at twice the size; `preview` may be another picture."""
    twice = picture.repeat(2, 0).repeat(2, 1)
    rows, columns = np.indices(twice.shape[:2])
    sensor = (65535 * (twice[rows, columns, rows % 2 + columns % 2] / 255) ** 2.2).astype("u2")
    first = [(271, "s", 0, "Maker"), (274, "H", 1, orientation), (50706, "B", 4, (1, 4, 0, 0))]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        if preview is False:
            writer.write(sensor, photometric="cfa", extratags=[*first, *tags, *mosaic])
            return file.getvalue()
        shown = picture if preview is True else preview
        writer.write(shown, subfiletype=1, subifds=1, extratags=[*first, *tags])
        writer.write(sensor, photometric="cfa", extratags=mosaic)
    if not packed:
        return file.getvalue()
    # tifffile has no JPEG encoder of its own, so the preview's strip is exchanged for one.
    jpeg, end = encoded(shown, "JPEG", quality=95), file.seek(0, io.SEEK_END)
    file.write(jpeg)
    file.seek(0)
    with tifffile.TiffFile(file) as written:
        for tag, value in {259: 7, 262: 6, 273: end, 279: len(jpeg)}.items():
            written.pages.first.tags[tag].overwrite(value)
    return file.getvalue()


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


def output(*command):
    """What a program prints. It must not complain."""
    run = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout
