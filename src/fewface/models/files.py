"""A pretrained model's file: checked before it is used, and fetched only when asked for."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from pathlib import Path

from fewface.errors import UnavailableError
from fewface.progress import Track

SOURCES = (
    "https://huggingface.co/opencv/{model}/resolve/main/{name}",
    "https://media.githubusercontent.com/media/opencv/opencv_zoo/"
    "966be4cb6eefc2a4f586ed0581bf4bbaa2533070/models/{model}/{name}",
)
CHUNK = 2**16
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class ModelFile:
    """A file of the OpenCV Model Zoo."""

    model: str
    name: str
    size: int
    sha256: str

    def read(self, folder: Path) -> bytes:
        path = folder / self.name
        if not path.is_file():
            raise UnavailableError(
                f"No pretrained weights in {folder}: {self.name} is missing.", "weights-missing"
            )
        status = path.stat()
        return _checked(self, path, (status.st_size, status.st_ctime_ns))

    def download(self, by_hand: str, track: Track) -> bytes:
        """From the first source that has the file whole. `by_hand` says how to do without."""
        from http.client import HTTPException
        from urllib.request import urlopen

        failures, n_chunks = [], ceil((self.size + 1) / CHUNK)
        for source in SOURCES:
            url = source.format(model=self.model, name=self.name)
            try:
                with urlopen(url, timeout=TIMEOUT_SECONDS) as reply:
                    steps = track(range(n_chunks), self.name, n_chunks)
                    contents = b"".join(reply.read(CHUNK) for _ in steps)
            except (OSError, HTTPException) as error:
                failures.append(f"{url}: {getattr(error, 'reason', error)}")
                continue
            if fault := self.fault(contents):
                failures.append(f"{url} {fault}")
                continue
            return contents
        raise UnavailableError(
            f"Could not download {self.name}; is this machine offline? Try again or, from "
            f"another machine, {by_hand}. Tried {'; '.join(failures)}."
        )

    def fault(self, contents: bytes) -> str | None:
        if len(contents) < self.size:
            return f"is cut short: it has {len(contents):,} of {self.size:,} bytes"
        if hashlib.sha256(contents).hexdigest() != self.sha256:
            return "is not the publisher's file: its SHA-256 differs"
        return None


@lru_cache(maxsize=4)
def _checked(model: ModelFile, path: Path, version: object) -> bytes:
    """Once for each `version` of the file."""
    with path.open("rb") as file:
        contents = file.read(model.size + 1)
    if fault := model.fault(contents):
        raise UnavailableError(f"{path} {fault}.", "weights-missing")
    return contents
