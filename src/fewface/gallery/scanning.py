"""From many photos to their faces: a few at a time, on every core or on a cluster."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fewface.errors import Cause, InputError, PhotoError
from fewface.gallery.matcher import Samples, as_samples
from fewface.images import (
    Face,
    Source,
    embed_faces,
    find_faces,
    is_photo,
    read_photo,
    ready_face,
    walk_files,
)
from fewface.images.decoding import Bytes
from fewface.models.weights import Weights
from fewface.runtime.batching import batches
from fewface.runtime.threads import borrow_cores, side_by_side, thread_count

Photos = Source | Face | Iterable[Source | Face] | Mapping[str, Source | Face]

PHOTOS_PER_CORE = 16
FEWEST_FOR_PROCESSES = 64
MOST_CHANNELS = 4
NO_PHOTOS = "There are no photos in what was given."


class Labelled(NamedTuple):
    file: str
    source: Source | Face


@dataclass(frozen=True)
class Scan:
    """A photo's faces, or the reason that it has none. `origin` is a digest of its pixels."""

    file: str
    faces: list[Face] = field(default_factory=list)
    embeddings: list[np.ndarray] = field(default_factory=list)
    origin: bytes | None = None
    error: str | None = None
    cause: Cause | None = None


def samples_of(scans: Sequence[Scan]) -> Samples:
    faces = [face for scan in scans for face in scan.faces]
    return as_samples(faces, [embedding for scan in scans for embedding in scan.embeddings])


def label(photo: Source | Face, otherwise: str = "photo") -> Labelled:
    return Labelled(os.fspath(photo) if isinstance(photo, str | os.PathLike) else otherwise, photo)


def label_all(photos: Photos) -> list[Labelled]:
    """Each photo with a name to report it by; a folder stands for the files under it."""
    if isinstance(photos, Mapping):
        return [Labelled(*item) for item in photos.items()]
    if isinstance(photos, np.ndarray):
        is_one = photos.ndim < 3 or (photos.ndim == 3 and photos.shape[2] <= MOST_CHANNELS)
    else:
        is_one = isinstance(photos, str | Bytes) or not isinstance(photos, Iterable)
        is_one |= hasattr(photos, "read")  # An open file would be taken line by line.
    labelled: dict[object, Labelled] = {}
    given: Any = [photos] if is_one else photos
    for number, photo in enumerate(given, 1):
        if isinstance(photo, str | os.PathLike):
            for path in walk_files([photo]):
                labelled.setdefault(path, label(photo if path == Path(photo) else path))
        else:
            labelled[number] = label(photo, f"photo {number}")
    if not labelled:
        raise InputError(NO_PHOTOS)
    return list(labelled.values())


@dataclass(frozen=True)
class Scanner:
    weights: Weights | None
    cropped: bool = False
    min_face: int | None = None
    with_origin: bool = False

    def __call__(self, photo: Labelled) -> Scan:
        origin = None
        try:
            if isinstance(photo.source, Face):
                faces = [photo.source]
            else:
                pixels = read_photo(photo.source)
                # BLAS's threads gain nothing here, and would spin on through the scoring.
                with borrow_cores():
                    faces = self._find(pixels)
                if self.with_origin:
                    origin = hashlib.sha256(np.ascontiguousarray(pixels).data).digest()[:16]
        except PhotoError as error:
            return Scan(photo.file, error=str(error), cause=error.cause)
        embeddings = list(embed_faces(faces, self.weights)) if self.weights else []
        return Scan(photo.file, faces, embeddings, origin)

    def _find(self, pixels: np.ndarray) -> list[Face]:
        if self.cropped:
            return [ready_face(pixels)]
        faces = find_faces(pixels, min_face=self.min_face, weights=self.weights)
        return sorted(faces, key=lambda face: face.box)

    def one(self, photo: Source | Face) -> Scan:
        """Scan a photo that must have a face."""
        scan = self(label(photo, ""))
        if scan.error is not None:
            message = f"{scan.file}: {scan.error}" if scan.file else scan.error
            raise PhotoError(message, scan.cause)
        return scan

    def many(
        self, photos: Sequence[Labelled], scheduler: str | None = None
    ) -> Iterator[list[Scan]]:
        """Scans in order, in batches. No core is busy while the caller handles a batch."""
        size = PHOTOS_PER_CORE * (os.cpu_count() or 1)
        if scheduler is not None:
            from fewface.runtime.cluster import run_jobs

            scans = run_jobs(self, map(_with_contents, photos), scheduler)
            yield from iter(lambda: list(islice(scans, size)), [])
        elif not self.weights:
            yield from (side_by_side(self, batch) for batch in batches(photos, size))
        elif len(photos) < FEWEST_FOR_PROCESSES:
            yield from ([self(photo)] for photo in photos)
        else:
            from joblib import Parallel, delayed

            # dlib holds the interpreter's lock, so only processes share out its work.
            # No memory mapping, which would copy photos to a temporary folder.
            in_processes = Parallel(n_jobs=thread_count(), max_nbytes=None)
            yield from (in_processes(map(delayed(self), batch)) for batch in batches(photos, size))


def _with_contents(photo: Labelled) -> Labelled:
    """Workers need not share a disk with the caller. They report a file that is not a photo."""
    if isinstance(photo.source, str | os.PathLike) and is_photo(photo.source):
        return Labelled(photo.file, Path(photo.source).read_bytes())
    return photo
