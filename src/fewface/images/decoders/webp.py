"""WebP, by Pillow."""

import io

from PIL.Image import DecompressionBombError
from PIL.WebPImagePlugin import WebPImageFile

from fewface.errors import PhotoError
from fewface.images.containers import webp
from fewface.images.containers.tiff import turn_of
from fewface.images.decoders import pillow
from fewface.images.encoded import EncodedPhoto, damaged

PICTURES = (webp.LOSSY, webp.LOSSLESS, b"ANMF")
NEEDED = (webp.EXTENDED, b"ANIM", b"ALPH", *PICTURES)


def opened(data: bytes) -> EncodedPhoto:
    try:
        image = WebPImageFile(io.BytesIO(_first_picture(data)))
    except DecompressionBombError as error:
        raise PhotoError("This WebP is past Pillow's limit of pixels.") from error
    return pillow.unloaded(image, turn_of(webp.metadata(data)))


def _first_picture(data: bytes) -> bytes:
    needed = []
    for part in webp.chunks(data):
        if part.end > len(data):
            break
        if part.kind in NEEDED:
            needed.append((part.kind, data[part.start : part.end]))
        if part.kind in PICTURES:
            return webp.assembled(needed)
    raise damaged("the picture is cut off")
