"""AVIF, by Pillow."""

import io

from PIL.AvifImagePlugin import AvifImageFile

from fewface.errors import PhotoError
from fewface.images.containers import heif
from fewface.images.decoders import pillow
from fewface.images.encoded import EncodedPhoto

# libavif's own, which it would report as damage.
MOST_PIXELS = 16384**2
LONGEST_SIDE = 32768


def opened(data: bytes) -> EncodedPhoto:
    width, height = heif.stored_size(data)
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise PhotoError(
            f"{width} x {height} pixels is past the limit for AVIF: "
            f"{MOST_PIXELS // 10**6} megapixels, and {LONGEST_SIDE} pixels a side."
        )
    image = AvifImageFile(io.BytesIO(heif.without_metadata(data)))
    return pillow.unloaded(image, heif.turn_of(data))
