"""Camera raw files, by LibRaw: the preview that the camera made, which needs no developing."""

import io

import rawpy

from fewface.errors import PhotoError
from fewface.images.decoders import jpeg
from fewface.images.encoded import EncodedPhoto, from_pixels
from fewface.images.orientation import UPRIGHT, Turn
from fewface.images.pixels import as_rgb, check_size

# A preview no longer than this is an icon, in which faces are too small.
ICON = 256


def opened(data: bytes) -> EncodedPhoto:
    try:
        with rawpy.imread(io.BytesIO(data)) as raw:
            return _preview(raw) or _developed(raw)
    except rawpy.LibRawError as error:
        raise PhotoError(
            "A camera raw file that is damaged, or of a kind that is not supported. Export a JPEG."
        ) from error


def _turn(raw: rawpy.RawPy) -> Turn:
    # LibRaw mirrors before it swaps.
    flip = raw.sizes.flip
    return Turn(False, bool(flip & 1), bool(flip & 2)).then(Turn(bool(flip & 4), False, False))


def _preview(raw: rawpy.RawPy) -> EncodedPhoto | None:
    sizes, turn = raw.sizes, _turn(raw)
    try:
        preview = raw.extract_thumb().data
        stored = (
            jpeg.opened(preview, UPRIGHT)
            if isinstance(preview, bytes)
            else from_pixels(as_rgb(preview.copy()))
        )
    except (rawpy.LibRawNonFatalError, PhotoError):
        return None
    width, height = stored.size
    if max(width, height) <= min(ICON, max(sizes.width, sizes.height) / 4):
        return None
    if turn.swap and (width - height) * (sizes.width - sizes.height) < 0:
        # This camera has turned its preview already.
        return EncodedPhoto(stored.size, turn, stored.pixels)
    return EncodedPhoto(turn.size(stored.size), turn, lambda by: turn.pixels(stored.pixels(by)))


def _developed(raw: rawpy.RawPy) -> EncodedPhoto:
    check_size(raw.sizes.width, raw.sizes.height)
    turn = _turn(raw)
    # At half size, each square of four sensor pixels is one colour, with nothing to interpolate.
    return from_pixels(raw.postprocess(half_size=True, use_camera_wb=True).copy(), turn)
