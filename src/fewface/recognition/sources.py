"""Whatever a caller gives as photos, each with a name to report it by."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fewface.errors import InputError
from fewface.faces.face import Face
from fewface.images.decoding import Bytes, Source
from fewface.images.formats import walk_names

Photos = Source | Face | Iterable[Source | Face] | Mapping[str, Source | Face]
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MOST_CHANNELS = 4
NO_PHOTOS = "There are no photos in what was given."


class Labelled(NamedTuple):
    file: str
    source: Source | Face


def label(photo: Source | Face, otherwise: str = "photo") -> Labelled:
    """A path is made absolute now: the working folder may change before it is read."""
    if isinstance(photo, str | os.PathLike):
        return Labelled(os.fspath(photo), Path(photo).absolute())
    return Labelled(otherwise, photo)


def label_all(photos: Photos) -> list[Labelled]:
    """A folder stands for the files under it."""
    if isinstance(photos, Mapping):
        return [Labelled(file, label(photo).source) for file, photo in photos.items()]
    if isinstance(photos, np.ndarray):
        is_one = photos.ndim < 3 or (photos.ndim == 3 and photos.shape[2] <= MOST_CHANNELS)
    else:
        is_one = isinstance(photos, str | Bytes) or not isinstance(photos, Iterable)
        is_one |= hasattr(photos, "read")  # An open file would be taken line by line.
    labelled: dict[object, Labelled] = {}
    given: Any = [photos] if is_one else photos
    for number, photo in enumerate(given, 1):
        if isinstance(photo, str | os.PathLike):
            root = str(Path(photo))
            for path in walk_names([photo]):
                labelled.setdefault(path, label(photo if path == root else path))
        else:
            labelled[number] = label(photo, f"photo {number}")
    if not labelled:
        raise InputError(NO_PHOTOS)
    return list(labelled.values())


def listed_paths(paths: Paths) -> list[str]:
    return [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
