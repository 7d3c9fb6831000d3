"""The gallery's whole recogniser, as one more method to evaluate."""

from collections import Counter
from pathlib import Path
from typing import Any, Self

import numpy as np

from fewface.evaluation.dataset import Dataset, eight_bit
from fewface.evaluation.protocols import Split
from fewface.progress import Track

GALLERY = "gallery"
# What stands for its features in a table.
PHOTOS = "photos"

# A folder, False for none, or None for those that are installed.
Weights = Path | bool | None


def open_recogniser(weights: Weights) -> Any:
    from fewface.recognition import Recogniser

    return Recogniser(weights=weights)


class DescribedPhotos:
    """The recogniser's descriptors of a data set, from its uncropped files where it has them."""

    def __init__(self, dataset: Dataset, recogniser: Any, track: Track) -> None:
        self.names, self.image_shape = dataset.names, dataset.image_shape
        paths = [None] * len(dataset) if dataset.paths is None else dataset.paths
        # A photo that is listed for several faces has but one main face: those need their crops.
        listed = Counter(paths)
        photos = [
            Path(path) if path is not None and listed[path] == 1 else eight_bit(crop)
            for path, crop in zip(paths, dataset.images, strict=True)
        ]
        self.rows = recogniser.describe_main_faces(
            photos, cropped=dataset.paths is None, track=track
        )

    def for_split(self, split: Split) -> Any:
        return self.rows


class GalleryMethod:
    """A classifier of descriptors. The recogniser learns as it scores, so `fit` only notes them."""

    def __init__(self, recogniser: Any) -> None:
        self.recogniser = recogniser

    def __sklearn_clone__(self) -> Self:
        """Its networks are shared: a deep copy for each split would cost more than the split."""
        return type(self)(self.recogniser)

    def fit(self, described: Any, names: np.ndarray) -> Self:
        self.enrolled_ = described
        self.classes_, self.owner_ = np.unique(names, return_inverse=True)
        return self

    def identity_scores(self, described: Any) -> np.ndarray:
        return self.recogniser.identity_scores(described, self.enrolled_, self.owner_)
