"""PNG, by Pillow, or by OpenCV where Pillow would keep only the high byte of each sample."""

import io

import cv2
import numpy as np
from PIL.PngImagePlugin import PngImageFile

from fewface.images.containers import png
from fewface.images.containers.tiff import turn_of
from fewface.images.decoders import pillow
from fewface.images.encoded import EncodedPhoto, damaged, decoded_once
from fewface.images.pixels import as_rgb

GREY, COLOUR, PALETTE = 0, 2, 3
# The lengths that a transparency chunk may have, for each type of colour.
TRANSPARENCY = {GREY: [2], COLOUR: [6], PALETTE: range(1, 257)}


def opened(data: bytes) -> EncodedPhoto:
    parts = list(png.chunks(data))
    if not any(part.kind == b"IDAT" for part in parts):
        raise damaged("it ends before its picture begins")
    depth, colours = data[24:26]
    needed = [
        png.chunk(part.kind, data[part.start : part.end])
        for part in parts
        if part.kind in (b"IHDR", b"IDAT")
        or (part.kind == b"PLTE" and colours == PALETTE)
        or (part.kind == b"tRNS" and part.end - part.start in TRANSPARENCY.get(colours, []))
    ]
    bare = b"".join([png.SIGNATURE, *needed, png.chunk(b"IEND", b"")])
    image, turn = PngImageFile(io.BytesIO(bare)), turn_of(png.metadata(data))
    if depth < 16 or colours == GREY:
        return pillow.unloaded(image, turn)
    return EncodedPhoto(turn.size(image.size), turn, decoded_once(lambda: turn.pixels(_deep(bare))))


def _deep(data: bytes) -> np.ndarray:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise damaged("its pixels cannot be decoded")
    return as_rgb(pixels[..., [2, 1, 0, 3][: pixels.shape[2]]])
