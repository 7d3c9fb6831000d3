"""JPEG, by Pillow's libjpeg-turbo, which can decode straight to a half, a quarter or an eighth."""

import struct
from itertools import product

import cv2
import numpy as np
from PIL import Image

from fewface.errors import PhotoError
from fewface.images.containers import jpeg
from fewface.images.containers.tiff import turn_of
from fewface.images.encoded import EncodedPhoto, damaged
from fewface.images.orientation import Turn

FRAMES = {bytes([marker]) for marker in range(0xC0, 0xD0)} - {b"\xc4", b"\xc8", b"\xcc"}
PROGRESSIVE = (b"\xc2", b"\xca")
LOSSLESS = (b"\xc3", b"\xcb")
END = b"\xff" + jpeg.END
# Data that a whole picture never reaches, with each restart marker that a cut one may wait for.
FILLER = b"".join(bytes([*range(1, 255), 0xFF, restart]) for restart in range(0xD0, 0xD8)) * 2
# A flat picture may end in some zeros. Many are what an unfinished copy leaves.
MOST_ZEROS = 16
# What libjpeg gives where it has no data.
BLANK = 128


def opened(data: bytes, turn: Turn | None = None) -> EncodedPhoto:
    """`turn` takes the place of the file's own orientation."""
    picture = _Picture(data, turn or turn_of(jpeg.metadata(data)))
    return EncodedPhoto(picture.turn.size(picture.size), picture.turn, picture.decode)


class _Picture:
    def __init__(self, data: bytes, turn: Turn) -> None:
        header = list(jpeg.header(data))
        frame = next((part for part in header if part.kind in FRAMES), None)
        if frame is None or len(frame.read(data)) < 6:
            raise damaged("it ends before its picture begins")
        bits, height, width, n_components = struct.unpack_from(">BHHB", data, frame.start)
        if bits != 8 or frame.kind in LOSSLESS:
            kind = "lossless" if frame.kind in LOSSLESS else f"{bits}-bit"
            raise PhotoError(f"A {kind} JPEG, which is not supported. Save it as a TIFF or PNG.")
        if not width or not height:
            raise damaged("its header gives no size")
        self.data, self.turn, self.size = data, turn, (width, height)
        self.n_components, self.progressive = n_components, frame.kind in PROGRESSIVE
        self.has_end, self.checked = data.rfind(END, header[-1].end) >= 0, False

    def decode(self, reduction: int) -> np.ndarray:
        pixels = self._draw(self.data, reduction) if self.has_end else None
        if not self.checked and (pixels is None or (pixels[-1, :, :3] == BLANK).all()):
            self.data, self.has_end, self.checked = self._whole(), True, True
            pixels = self._draw(self.data, reduction)
        if pixels is None:
            raise damaged("its pixels cannot be decoded")
        if self.n_components == 4:
            return self.turn.pixels(np.asarray(Image.fromarray(pixels, "CMYK").convert("RGB")))
        # Pixels of four bytes are turned faster than those of three.
        return cv2.cvtColor(self.turn.pixels(pixels), cv2.COLOR_RGBA2RGB)

    def _draw(self, data: bytes, reduction: int) -> np.ndarray | None:
        """Decode straight into an array: Pillow takes longer to hand pixels over than to decode."""
        width, height = (-(-side // reduction) for side in self.size)
        mode, stored = ("CMYK", "CMYK;I") if self.n_components == 4 else ("RGBX", "RGB")
        pixels = np.empty((height, width, 4), np.uint8)
        target = Image.frombuffer(mode, (width, height), pixels, "raw", mode, 0, 1)
        target.readonly = False
        try:
            target.frombytes(data, "jpeg", (stored, "", reduction, 0))
        except ValueError:
            return None
        return pixels

    def _whole(self) -> bytes:
        """The file, properly ended after its last scan, if no part of the picture is missing.

        libjpeg makes up what is missing, from whatever comes next. So the picture is whole if
        what comes next makes no difference.
        """
        body = self.data[: self._end_of_scans()]
        if body.endswith(bytes(MOST_ZEROS + 1)):
            body = body.rstrip(b"\0") + bytes(2)
        body = body.rstrip(b"\xff")
        plain, filled = self._draw(body + END, 1), self._draw(body + FILLER + END, 1)
        if plain is None:
            raise damaged("its pixels cannot be decoded")
        if filled is None or not np.array_equal(plain, filled):
            raise damaged("the picture is cut off")
        return body + END

    def _end_of_scans(self) -> int:
        """Where the scan ends that gives the last bit of the last coefficient."""
        finished: set[tuple[int, int]] = set()
        for segment in jpeg.segments(self.data):
            if segment.kind != jpeg.SCAN or len(scan := segment.read(self.data)) < 6:
                continue
            first, last, bits = scan[-3:] if self.progressive else (0, 63, 0)
            if bits % 16 == 0:
                finished.update(product(scan[1:-3:2], range(first, last + 1)))
            if len(finished) >= 64 * self.n_components:
                return jpeg.next_marker(self.data, segment.end)
        raise damaged("the picture is cut off")
