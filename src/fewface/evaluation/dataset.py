"""Labelled face crops of one size."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256

import cv2
import numpy as np

from fewface.errors import InputError
from fewface.evaluation.protocols import people_of, positions
from fewface.features.geometry import Shape


@dataclass(frozen=True, eq=False)
class Dataset:
    """Grey crops and their people; ``Dataset(images, names)`` wraps arrays of your own.

    Attributes
    ----------
    images : ndarray of shape (n_photos, height, width)
        Feature vectors that are no pictures have a height of 1.
    names : ndarray of shape (n_photos,)
    columns : mapping of str to ndarray of shape (n_photos,)
        What else is known of each photo: its "source" file, AR's photo "number", and a mask
        for each of CAS-PEAL's lists.
    layout : str
        How the files were read.
    notes : tuple of str
        What a user should hear, such as each photo left out and why.
    fields : mapping of str to ndarray of shape (n_photos,)
        A list's other columns, such as a group, by heading.
    paths : ndarray of shape (n_photos,), optional
        The files that the crops were cut from.
    """

    images: np.ndarray
    names: np.ndarray
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)
    layout: str = "arrays"
    notes: tuple[str, ...] = ()
    fields: Mapping[str, np.ndarray] = field(default_factory=dict)
    paths: np.ndarray | None = None

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "images", np.asarray(self.images))
        except ValueError as error:
            raise InputError(
                "Expected images of one size. load_dataset reads files of any size."
            ) from error
        object.__setattr__(self, "names", np.asarray(self.names).astype(str))
        shape = self.images.shape
        if len(shape) != 3 or self.names.shape != shape[:1] or not self.images.size:
            raise InputError(
                "Expected grey images of shape (n_photos, height, width) and a name for each; "
                f"found shapes {shape} and {self.names.shape}."
            )
        if self.images.dtype.kind not in "buif":
            raise InputError(f"Expected pixels that are real numbers; found {self.images.dtype}.")
        if not (finite := np.isfinite(self.images).all(axis=(1, 2))).all():
            raise InputError(f"{self.source(int(finite.argmin()))} holds NaN or infinity.")

    def __len__(self) -> int:
        return len(self.names)

    @property
    def image_shape(self) -> Shape:
        return self.images.shape[1], self.images.shape[2]

    @property
    def pixels(self) -> np.ndarray:
        """A row a photo, as every estimator takes them."""
        return self.images.reshape(len(self), -1)

    @property
    def summary(self) -> str:
        height, width = self.image_shape
        size = f"{width}x{height} pixels" if height > 1 else f"{width} values"
        n_people = len(set(self.names))
        people = "one person" if n_people == 1 else f"{n_people:,} people"
        return f"{len(self):,} photos of {people}, {size} ({self.layout})"

    def source(self, row: int) -> str:
        return str(self.columns["source"][row]) if "source" in self.columns else f"Photo {row + 1}"

    def take(self, rows: np.ndarray) -> "Dataset":
        """Keep `rows`, given as numbers or as a mask."""
        return replace(
            self,
            images=self.images[rows],
            names=self.names[rows],
            columns={key: values[rows] for key, values in self.columns.items()},
            fields={key: np.asarray(values)[rows] for key, values in self.fields.items()},
            paths=None if self.paths is None else np.asarray(self.paths)[rows],
        )

    def resized(self, shape: Shape) -> "Dataset":
        if self.image_shape[0] == 1:
            raise InputError(f"Expected pictures; found vectors of {self.image_shape[1]} values.")
        return replace(self, images=np.stack([resize(image, shape) for image in self.images]))

    def without_repeats(self) -> "Dataset":
        """Keep the first of identical photos: as probes, the others would test nothing."""
        first: dict[bytes, int] = {}
        notes = list(self.notes)
        for row, image in enumerate(self.images):
            original = first.setdefault(sha256(image.tobytes()).digest(), row)
            if original != row:
                notes.append(f"Left out {self.source(row)}: the same as {self.source(original)}.")
        return replace(self.take(np.array(list(first.values()))), notes=tuple(notes))


@dataclass(frozen=True)
class Selection:
    """The first `n_people` people who have `min_photos` or more, and their first `n_photos`."""

    min_photos: int = 1
    n_people: int | None = None
    n_photos: int | None = None

    def rows(self, names: np.ndarray) -> np.ndarray:
        owner = people_of(names)
        counts = np.bincount(owner)
        if counts.max() < self.min_photos:
            raise InputError(
                f"Expected people with {self.min_photos} photos or more; "
                f"found nobody with more than {counts.max()}."
            )
        chosen = np.isin(owner, np.flatnonzero(counts >= self.min_photos)[: self.n_people])
        return np.flatnonzero(chosen & (positions(owner) < (self.n_photos or len(owner))))


EVERYONE = Selection()


def eight_bit(image: np.ndarray) -> np.ndarray:
    """An 8-bit crop as it is; any other with its range stretched over the greys."""
    if image.dtype == np.uint8:
        return image
    return (255 * (image - float(image.min())) / (np.ptp(image * 1.0) or 1)).astype(np.uint8)


def resize(image: np.ndarray, shape: Shape) -> np.ndarray:
    if image.shape == shape:
        return image
    shrinking = shape[0] <= image.shape[0] and shape[1] <= image.shape[1]
    return cv2.resize(
        image if image.dtype == np.uint8 else image.astype(np.float32),
        shape[::-1],
        interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC,
    )
