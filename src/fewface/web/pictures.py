"""Pictures for a browser, which can show neither HEIC nor TIFF."""

import base64
import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from fewface.images.decoding import open_photo
from fewface.images.encoded import REDUCTIONS
from fewface.images.orientation import Size
from fewface.images.video import Video
from fewface.recognition.photos import shows_video
from fewface.web.schemas.recognition import Scene

THUMBNAIL_SIDE, SCENE_SIDE, LARGEST_SIDE = 320, 1400, 6000
QUALITY = 88
JPEG = "image/jpeg"


def as_jpeg(picture: np.ndarray | Image.Image) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.asarray(picture)).save(file, "JPEG", quality=QUALITY)
    return file.getvalue()


def as_data_url(picture: np.ndarray | Image.Image) -> str:
    """A probe's pictures travel inside the answer, so that the server keeps none to fetch."""
    return f"data:{JPEG};base64,{base64.b64encode(as_jpeg(picture)).decode()}"


def preview(source: bytes | Path, side: int) -> tuple[np.ndarray, Size]:
    """A photo, or a video's first frame, no larger than `side`; and its full size."""
    if shows_video(source):
        with Video(source) as video:
            return _shrunk(next(iter(video)).pixels(), side), video.size
    photo = open_photo(source)
    reduction = max((own for own in REDUCTIONS if own * side <= max(photo.size)), default=1)
    return _shrunk(photo.pixels(reduction), side), photo.size


def scene(source: bytes) -> Scene:
    pixels, (width, height) = preview(source, SCENE_SIDE)
    return Scene(
        width=width, height=height, picture=as_data_url(pixels), is_video=shows_video(source)
    )


def _shrunk(pixels: np.ndarray, side: int) -> np.ndarray:
    height, width = pixels.shape[:2]
    scale = min(1, side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
