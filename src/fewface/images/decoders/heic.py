"""HEIC, by libheif, which turns the picture upright itself."""

import io

import numpy as np
import pillow_heif

from fewface.images.containers import heif
from fewface.images.encoded import EncodedPhoto, decoded_once
from fewface.images.pixels import as_rgb


def opened(data: bytes) -> EncodedPhoto:
    file = pillow_heif.open_heif(io.BytesIO(heif.without_metadata(data)))
    picture = file[file.primary_index]
    return EncodedPhoto(
        picture.size, heif.turn_of(data), decoded_once(lambda: as_rgb(np.asarray(picture)))
    )
