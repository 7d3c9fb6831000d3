"""TIFF, by Pillow's libtiff.

libtiff unpacks every layout and compression, but Pillow and OpenCV each misread or cut down some
deep ones. So those are put to it as rows of plain bytes, and the samples are taken from these.
"""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import TiffImageFile

from fewface.images.containers import raw, tiff
from fewface.images.containers.tiff import Directory, Tag
from fewface.images.decoders import pillow
from fewface.images.encoded import EncodedPhoto, damaged, decoded_once
from fewface.images.pixels import as_rgb

# What it takes to find and unpack bytes, and then to know what they mean.
LAYOUT = {256, 257, 259, 266, 273, 278, 279, 322, 323, 324, 325}
MEANING = {258, 262, 277, 284, 292, 293, 317, 320, 332, 338, 339, 347, *range(512, 533)}
INVERTED_GREY, GREY, RGB, CMYK, LAB = 0, 1, 2, 5, 8
N_COLOURS = {INVERTED_GREY: 1, GREY: 1, RGB: 3, CMYK: 4, LAB: 3}
# LZW, Deflate twice, LZMA and Zstandard; then none and PackBits, which take no predictor.
PREDICTING = (5, 8, 32946, 34925, 50000)
OF_BYTES = (*PREDICTING, 1, 32773)
BY_DIFFERENCE, BY_FLOAT_BYTES = 2, 3
SEPARATE_PLANES = 2
PREMULTIPLIED, ALPHA = 1, 2
KINDS = {2: "i", 3: "f"}


def opened(data: bytes) -> EncodedPhoto:
    page = raw.full_page(data) or Directory(data)
    size = page.number(Tag.WIDTH), page.number(Tag.HEIGHT)
    if not all(size):
        raise damaged("its header is missing or gives no size")
    turn = tiff.turn_of(tiff.metadata(data))
    return EncodedPhoto(turn.size(size), turn, decoded_once(lambda: turn.pixels(_rgb(page))))


def _rgb(page: Directory) -> np.ndarray:
    space, bits = page.number(Tag.PHOTOMETRIC, GREY), page.number(Tag.BITS, 1)
    n_colours = N_COLOURS.get(space, 0)
    unusual = bits > 8 or (bits == 8 and page.number(Tag.SAMPLES, 1) > n_colours)
    if not (unusual and n_colours and page.number(Tag.COMPRESSION, 1) in OF_BYTES):
        return pillow.rgb(_image(page, {}, LAYOUT | MEANING))
    # Many programs add alpha without saying so. A channel that is said to be spare is dropped.
    uses = (page.numbers(Tag.EXTRA_SAMPLES) or (ALPHA,))[: page.number(Tag.SAMPLES, 1) - n_colours]
    use = next((use for use in uses if use in (PREMULTIPLIED, ALPHA)), None)
    samples = _samples(page, [*range(n_colours), *([n_colours + uses.index(use)] if use else [])])
    colour, alpha = samples[..., :n_colours], samples[..., -1] if use else None
    full = 1 if samples.dtype.kind == "f" else 2**bits - 1
    if space == INVERTED_GREY:
        colour = full - colour
    elif space in (CMYK, LAB):
        high_bytes = (colour * 255 if full == 1 else colour >> (bits - 8)).astype(np.uint8)
        mode = "CMYK" if space == CMYK else "LAB"
        colour = pillow.rgb(Image.frombytes(mode, colour.shape[1::-1], high_bytes.tobytes()))
    return as_rgb(colour, alpha, premultiplied=use == PREMULTIPLIED)


def _image(page: Directory, changes: Mapping[int, Sequence[int]], only: set[int]) -> Image.Image:
    if page.data[:4] == b"MM\0+":
        # Pillow misreads a big-endian BigTIFF, so it is shown an ordinary one.
        changes = {tag: page.values(tag) for tag in only if page.values(tag)} | dict(changes)
        page = Directory(b"MM\0*" + bytes(4) + page.data[8:])
    image = TiffImageFile(io.BytesIO(page.rewritten(changes, only)))
    # Pillow applies its limit of pixels only where it makes room for them itself.
    image.im = Image.new(image.mode, image.size, None).im
    return image


def _samples(page: Directory, channels: list[int]) -> np.ndarray:
    """(height, width, channels), in the type that the file gives."""
    n_samples = page.number(Tag.SAMPLES, 1)
    if page.number(Tag.PLANAR) == SEPARATE_PLANES:
        return np.dstack([_plane(page, plane, n_samples, 1) for plane in channels])
    samples = _plane(page, 0, 1, n_samples)
    return samples if len(channels) == n_samples else samples[..., channels]


def _plane(page: Directory, plane: int, n_planes: int, n_samples: int) -> np.ndarray:
    width, height, bits = (page.number(tag) for tag in (Tag.WIDTH, Tag.HEIGHT, Tag.BITS))
    # A strip is a tile as wide as the picture.
    tile_width = page.number(Tag.TILE_WIDTH, width)
    across, row_bytes = -(-width // tile_width), -(-tile_width * n_samples * bits // 8)
    changes: dict[int, Sequence[int]] = {
        Tag.WIDTH: [across * row_bytes],
        Tag.BITS: [8],
        Tag.PHOTOMETRIC: [GREY],
    }
    if Tag.TILE_WIDTH in page:
        changes[Tag.TILE_WIDTH] = [row_bytes]
    for tag in (Tag.STRIP_OFFSETS, Tag.STRIP_BYTES, Tag.TILE_OFFSETS, Tag.TILE_BYTES):
        if values := page.numbers(tag):
            each = len(values) // n_planes
            changes[tag] = values[plane * each : (plane + 1) * each]
    rows = np.asarray(_image(page, changes, LAYOUT)).reshape(height * across, row_bytes)
    return _values(page, rows, tile_width, n_samples).reshape(height, -1, n_samples)[:, :width]


def _values(page: Directory, rows: np.ndarray, width: int, n_samples: int) -> np.ndarray:
    """Rows of bytes as (rows, width, n_samples)."""
    shape, bits = (len(rows), width, n_samples), page.number(Tag.BITS)
    if bits not in (8, 16, 32, 64):
        digits = np.unpackbits(rows, axis=1, count=width * n_samples * bits).reshape(*shape, bits)
        return np.einsum("...b,b", digits, 2 ** np.arange(bits, dtype=np.uint32)[::-1])
    size, kind = bits // 8, KINDS.get(page.number(Tag.SAMPLE_FORMAT), "u")
    predictor = page.number(Tag.PREDICTOR) if page.number(Tag.COMPRESSION) in PREDICTING else None
    if predictor == BY_FLOAT_BYTES:
        # A row holds the differences of every sample's highest byte, then of the next, and so on.
        summed = rows.reshape(len(rows), -1, n_samples).cumsum(axis=1, dtype=np.uint8)
        gathered = summed.reshape(len(rows), size, -1).swapaxes(1, 2).copy()
        return gathered.view(f">{kind}{size}").reshape(shape).astype(f"{kind}{size}")
    words = rows.view(f"{page.order}u{size}").reshape(shape).astype(f"u{size}", copy=False)
    if predictor == BY_DIFFERENCE:
        words = words.cumsum(axis=1, dtype=words.dtype)
    return words.view(f"{kind}{size}")
