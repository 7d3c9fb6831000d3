"""The models and their tables as one: faces in, descriptors and scores out."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from fewface.errors import PhotoError
from fewface.faces.batch import FaceBatch
from fewface.faces.face import Face
from fewface.images.decoding import Source, open_photo
from fewface.matching.descriptors import N_EXTRAS, Vectors, compare_rows
from fewface.matching.fusion import Fusion
from fewface.matching.impostors import impostor_table
from fewface.matching.matcher import Matcher
from fewface.models.finding import align_crop, detect
from fewface.models.protocols import REGIONS_SHAPE
from fewface.models.registry import EMBEDDERS, Models, load_models, runnable
from fewface.models.weights import Choice, choose_weights, fingerprint
from fewface.progress import Track, silent
from fewface.recognition.sources import label
from fewface.runtime.batching import batches
from fewface.runtime.threads import borrow_cores, side_by_side

# Raise this whenever a shipped table, or anything else that descriptors depend on, changes.
DESCRIPTOR_VERSION = 3
PHOTOS_AT_ONCE = FACES_AT_ONCE = 64


def model_id(pretrained: bool) -> str:
    """Descriptors compare only with those of the same id."""
    parts = "+".join(runnable(EMBEDDERS, pretrained)), f"v{DESCRIPTOR_VERSION}"
    return ":".join([*parts, fingerprint()] if pretrained else parts)


@cache
def fusion_of(model: str) -> Fusion:
    """By `model_id`. It needs no weights, so work on stored descriptors goes on without them."""
    names = model.partition(":")[0].split("+")
    return Fusion([impostor_table(name, EMBEDDERS[name].size) for name in names])


def descriptor_size(fusion: Fusion) -> int:
    return len(fusion.spread) + N_EXTRAS


class Recogniser:
    """What a gallery recognises with. Threads may share one, and it is light to pickle.

    Parameters
    ----------
    weights : path or bool, optional
        A folder of pretrained weights, True for the installed ones, or False for none. By
        default, any that are installed.
    """

    def __init__(self, weights: Choice = None) -> None:
        self.weights: Path | None = choose_weights(weights)
        self.model = model_id(self.weights is not None)

    @property
    def models(self) -> Models:
        return load_models(self.weights)

    @property
    def fusion(self) -> Fusion:
        return fusion_of(self.model)

    def describe(self, faces: Sequence[Face], *, mirror: bool = False) -> np.ndarray:
        """A descriptor a face. A `mirror` image as well is slower, and a little more accurate."""
        embedders, fusion, rows = list(self.models.embedders.values()), self.fusion, []
        with borrow_cores():
            for few in batches(faces, FACES_AT_ONCE):
                # One a batch, so that rounding never depends on which faces came together.
                singles = [FaceBatch([face]) for face in few]
                # The slowest models first, so that the threads finish together.
                jobs = list(product(reversed(embedders), singles))
                embedded = side_by_side(lambda job: job[0].embed(job[1], mirror), jobs)
                for number, single in enumerate(singles):
                    own = embedded[number :: len(singles)][::-1]
                    rows.append(fusion.describe(own, single.appearance)[0])
        return np.array(rows, np.int8).reshape(-1, descriptor_size(fusion))

    def regions(self, face: Face, descriptor: np.ndarray, template: np.ndarray) -> np.ndarray:
        """A map over the face's crop of what each place adds to its product with a template."""
        regions, probe = np.zeros(REGIONS_SHAPE), Vectors.of(descriptor[None]).values[0]
        for embedder, (table, own) in zip(
            self.models.embedders.values(), self.fusion.parts(), strict=True
        ):
            direction = (
                template[own] if table.whitening is None else table.whitening @ template[own]
            )
            places = embedder.attribute(face, direction).clip(0)
            regions += places * max(probe[own] @ template[own], 0) / (places.sum() + 1e-9)
        return regions

    def describe_main_faces(
        self, photos: Sequence[Source], *, cropped: bool = False, track: Track = silent
    ) -> np.ndarray:
        """A descriptor a photo. One in which no face is found is taken as a ready crop."""

        def describe(photo: Source) -> np.ndarray:
            try:
                return self.describe([self._main_face(photo, cropped)], mirror=True)[0]
            except PhotoError as error:
                raise PhotoError(f"{label(photo).file}: {error}") from error

        rows = (
            row for few in batches(photos, PHOTOS_AT_ONCE) for row in side_by_side(describe, few)
        )
        return np.array(list(track(rows, "Describing", len(photos))))

    def identity_scores(
        self, probes: np.ndarray, enrolled: np.ndarray, owner: np.ndarray
    ) -> np.ndarray:
        return Matcher(self.fusion, enrolled, owner).scores(probes)

    def pair_scores(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return compare_rows(Vectors.of(first), Vectors.of(second))

    def _main_face(self, source: Source, cropped: bool) -> Face:
        """The largest and most central."""
        photo, detector = open_photo(source), self.models.detector

        def prominence(face: Face) -> float:
            left, top, width, height = face.box
            return (
                width - abs(complex(2 * left + width, 2 * top + height) - complex(*photo.size)) / 2
            )

        faces = [] if cropped else detect(detector, photo, None)
        return max(faces, key=prominence) if faces else align_crop(detector, photo.pixels())[0]
