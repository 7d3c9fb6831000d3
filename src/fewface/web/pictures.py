"""Pictures for a browser, which can show neither HEIC nor TIFF."""

import base64
import io

import cv2
import numpy as np
from PIL import Image

from fewface.web.schemas import Scene

SCENE_SIDE = 1400
QUALITY = 88
JPEG = "image/jpeg"


def shrunk(pixels: np.ndarray, side: int) -> np.ndarray:
    height, width = pixels.shape[:2]
    scale = min(1, side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def as_jpeg(picture: np.ndarray | Image.Image) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.asarray(picture)).save(file, "JPEG", quality=QUALITY)
    return file.getvalue()


def as_data_url(picture: np.ndarray | Image.Image) -> str:
    """A probe's pictures travel inside the answer, so that the server keeps none to fetch."""
    return f"data:{JPEG};base64,{base64.b64encode(as_jpeg(picture)).decode()}"


def scene(pixels: np.ndarray) -> Scene:
    height, width = pixels.shape[:2]
    return Scene(width=width, height=height, picture=as_data_url(shrunk(pixels, SCENE_SIDE)))
