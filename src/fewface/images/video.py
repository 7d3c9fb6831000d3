"""The frames of a video, by the FFmpeg that OpenCV carries."""

import io
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Self

import cv2
import numpy as np

from fewface.errors import InputError, PhotoError
from fewface.images.containers import matroska, mp4
from fewface.images.containers.data import FileBytes
from fewface.images.encoded import as_photo_error
from fewface.images.formats import open_file
from fewface.images.orientation import CLOCKWISE, UPRIGHT, Size, Turn
from fewface.images.pixels import check_size
from fewface.images.signatures import HEADER_BYTES, MP4, VIDEOS, format_of, not_a_video
from fewface.runtime.threads import thread_count

# OpenCV reports a spoilt packet as it does the end, so only a long run of failures is the end.
MOST_FAILURES = 500
# Seconds that may be missing at the end, beyond the longest gap between two frames.
SLACK = 0.25
# Frames a second. Below it, a frame that is left out may be the only one of its scene.
LEAST_RATE_TO_SKIM = 20
# OpenCV takes FFmpeg's settings from the environment alone, as it opens a video.
QUIET = {"OPENCV_FFMPEG_LOGLEVEL": "-8"}
SKIMMING = {"OPENCV_FFMPEG_CAPTURE_OPTIONS": "avdiscard;nonref"}

_opening = threading.Lock()


class Frame:
    """One frame, which is converted only when asked, and only until the next is taken.

    Attributes
    ----------
    time : float
        Seconds from the start of the video.
    """

    def __init__(self, time: float, size: Size, turn: Turn, bgr: Callable[[], np.ndarray]) -> None:
        self.time = time
        self._size, self._turn, self._bgr = size, turn, bgr

    def pixels(self) -> np.ndarray:
        """Upright 8-bit RGB of the video's size, in an array of its own."""
        stored, size = self._bgr(), self._turn.size(self._size)
        # Pixels need not be square, and a stream may change its size on the way.
        if stored.shape[1::-1] != size:
            stored = cv2.resize(stored, size)
        return self._turn.pixels(cv2.cvtColor(stored, cv2.COLOR_BGR2RGB))

    def grey(self, reduction: int = 1) -> np.ndarray:
        """Upright 8-bit grey, with each side so many times shorter. It costs less than `pixels`."""
        width, height = (max(side // reduction, 1) for side in self._turn.size(self._size))
        grey = cv2.cvtColor(self._bgr(), cv2.COLOR_BGR2GRAY)
        return self._turn.pixels(cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA))


class Video:
    """An MP4, MOV, WebM or MKV file, or its bytes, to go through once in constant memory.

    With `skim`, frames that no others depend on may be left out, which saves decoding them.

    Attributes
    ----------
    size : (width, height)
        Of an upright frame.
    duration : float or None
        In seconds, as the file gives it.
    damaged : bool
        After the last frame: whether some could not be read, or the file ended too soon.

    Raises
    ------
    PhotoError
        If not even one frame can be read, with the reason.
    """

    def __init__(
        self, source: str | PathLike[str] | bytes | bytearray | memoryview, *, skim: bool = False
    ) -> None:
        self._skims, self._capture = skim, cv2.VideoCapture()
        self._current: int | None = None
        self._converted: int | None = None
        self._buffer: np.ndarray | None = None
        with ExitStack() as stack, as_photo_error():
            self._open(
                open_file(Path(source))
                if isinstance(source, str | PathLike)
                else io.BytesIO(source),
                stack,
            )
            self._resources = stack.pop_all()
        self._frames = self._read()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Frame]:
        return self._frames

    def close(self) -> None:
        self._current = None
        self._resources.close()

    def _open(self, file: IO[bytes], stack: ExitStack) -> None:
        stack.enter_context(file)
        header = file.read(HEADER_BYTES)
        if (kind := format_of(header)) not in VIDEOS:
            raise not_a_video(header)
        self._track = (mp4 if kind == MP4 else matroska).track(FileBytes(file))
        self.damaged = self._track.cut_off
        self._file = file
        stack.callback(lambda: self._capture.release())
        self._start(skim=False)
        self._measure()
        self._skims &= self._capture.get(cv2.CAP_PROP_FPS) >= LEAST_RATE_TO_SKIM
        if self._skims:
            self._start(skim=True)

    def _start(self, *, skim: bool) -> None:
        self._capture.release()
        self._file.seek(0)
        # FFmpeg gets the open file and no name, which it could take for a URL or a pattern.
        with _opening_with(QUIET | SKIMMING if skim else QUIET):
            self._capture = cv2.VideoCapture(
                self._file,  # type: ignore[call-overload]
                cv2.CAP_FFMPEG,
                [cv2.CAP_PROP_N_THREADS, thread_count()],
            )
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)
        if not (self._capture.isOpened() and self._grab()):
            raise PhotoError(self._why_unreadable())

    def _why_unreadable(self) -> str:
        if self._track.cut_off or not self._track.codec:
            return "This video is damaged, and none of it can be read."
        return (
            f"This video's codec, {self._track.codec!r}, is not supported, or its frames are "
            "damaged. H.264, HEVC and VP9 are supported."
        )

    def _measure(self) -> None:
        get = self._capture.get
        width, height = int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT))
        wide, high = get(cv2.CAP_PROP_SAR_NUM), get(cv2.CAP_PROP_SAR_DEN)
        if wide > 0 and high > 0:
            width = max(round(width * wide / high), 1)
        check_size(width, height)
        rotation = CLOCKWISE.get(round(get(cv2.CAP_PROP_ORIENTATION_META)) % 360, UPRIGHT)
        self._turn = self._track.mirror or rotation
        self.size = self._turn.size((width, height))
        self._n_frames, rate = get(cv2.CAP_PROP_FRAME_COUNT), get(cv2.CAP_PROP_FPS)
        estimate = self._n_frames / rate if self._n_frames > 0 and rate > 0 else None
        self.duration = self._track.duration or estimate

    def _grab(self) -> bool:
        for failures in range(MOST_FAILURES):
            if self._capture.grab():
                self.damaged |= failures > 0
                return True
        return False

    def _read(self) -> Iterator[Frame]:
        number, time, longest_gap = 0, 0.0, 0.0
        while self._capture.isOpened():
            # A frame without a timestamp would seem to be the first.
            gap = max(self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 - time, 0)
            time, longest_gap = time + gap, max(longest_gap, gap)
            self._current = number
            yield Frame(time, self.size, self._turn, partial(self._bgr, number))
            self._current, number = None, number + 1
            if self._capture.isOpened() and not self._grab():
                # A trimmed file counts frames that it does not show, so time must be short too.
                short = time + longest_gap + SLACK < (self._track.duration or 0)
                if short and not self.damaged:
                    n_read = self._count() if self._skims else number
                    self.damaged |= n_read < self._n_frames
                return

    def _count(self) -> int:
        self._start(skim=False)
        return 1 + sum(iter(self._grab, False))

    def _bgr(self, number: int) -> np.ndarray:
        if number != self._current:
            raise InputError("A frame can be read only until the next one is taken.")
        if number != self._converted:
            # Into the same memory each time: fresh pages cost more than the conversion does.
            _, self._buffer = self._capture.retrieve(self._buffer)
            self._converted = number
        if self._buffer is None:
            raise PhotoError("A frame of this video cannot be decoded.")
        return self._buffer


@contextmanager
def _opening_with(settings: dict[str, str]) -> Iterator[None]:
    """Open a video without OpenCV's warnings. The user's own settings prevail."""
    logging = cv2.utils.logging
    with _opening, ExitStack() as stack:
        stack.callback(logging.setLogLevel, logging.getLogLevel())
        logging.setLogLevel(logging.LOG_LEVEL_SILENT)
        for name in settings.keys() - os.environ.keys():
            os.environ[name] = settings[name]
            stack.callback(os.environ.pop, name)
        yield
