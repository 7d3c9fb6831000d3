"""The default method as an embedder, with filters that were designed once, on public photos.

`FewFace` designs its filters from the gallery's own scatter. Here the scatter is that of thousands
of other faces, so a face's row depends on nothing but the face. `scripts/fit_tables.py` fits them.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from fewface.faces.batch import FaceBatch
from fewface.faces.face import Face
from fewface.methods.default.windows import TIERS, with_mirror
from fewface.models.inference.quantised import Quantised
from fewface.models.protocols import REGIONS_SHAPE

# A covered window lies far from the mean, so its length is turned against it, to this power.
DISCOUNT = 1.5
# Without a floor, a window very like the mean would be all noise.
LEAST_LENGTH = 0.6
SHARED_AXES, SIDED_AXES = 1024, 384

Filters = Mapping[str, Any]
"""Each tier's `centre` and `filters`, then the `mean`, and the `shared` and `sided` axes."""


class Texture:
    files = ()
    size = SHARED_AXES + SIDED_AXES

    def embed(self, faces: FaceBatch, mirror: bool = False) -> np.ndarray:
        filters = shipped_filters()
        return project(*sum_and_difference(responses(faces.texture, filters)), filters)

    def attribute(self, face: Face, direction: np.ndarray) -> np.ndarray:
        filters = shipped_filters()
        seen = responses(FaceBatch([face]).texture, filters)
        shared = filters["shared"] @ direction[:SHARED_AXES]
        sided = filters["sided"] @ direction[SHARED_AXES:]
        centred = seen[0] / np.linalg.norm(seen[0].sum(axis=0)) - filters["mean"] / 2
        amounts, regions = centred * [shared + sided, shared - sided], np.zeros(REGIONS_SHAPE)
        for name, tier in TIERS.items():
            count = tier.n_windows * filters[f"{name}.filters"].shape[2]
            own, amounts = np.split(amounts, [count], axis=1)
            by_window = own.reshape(2, tier.n_windows, -1).sum(axis=2).T
            regions += tier.spread(by_window.ravel(), REGIONS_SHAPE)
        return regions


def responses(cells: np.ndarray, filters: Filters) -> np.ndarray:
    """Every window's filter outputs: (face, half of the face, outputs)."""
    mirrored, outputs = with_mirror(cells, np), []
    for name, tier in TIERS.items():
        own = (tier.view(mirrored, np) - filters[f"{name}.centre"]) @ filters[f"{name}.filters"]
        lengths = np.sqrt(np.vecdot(own, own)).clip(LEAST_LENGTH)
        own *= (np.sqrt(tier.weights[::2, None]) / lengths**DISCOUNT)[..., None]
        by_face = own.reshape(tier.n_windows, 2, len(cells), -1).transpose(2, 1, 0, 3)
        outputs.append(by_face.reshape(len(cells), 2, -1))
    return np.concatenate(outputs, axis=2)


def sum_and_difference(halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the two halves of each face share, at unit length, and how they differ."""
    shared, sided = halves[:, 0] + halves[:, 1], halves[:, 0] - halves[:, 1]
    lengths = np.linalg.norm(shared, axis=1, keepdims=True) + 1e-9
    return shared / lengths, sided / lengths


def project(shared: np.ndarray, sided: np.ndarray, filters: Filters) -> np.ndarray:
    return np.hstack([(shared - filters["mean"]) @ filters["shared"], sided @ filters["sided"]])


@cache
def shipped_filters() -> Filters:
    """Matrices are shipped as small integers, with a `.step` for each column."""
    with files(__package__).joinpath("texture.npz").open("rb") as file, np.load(file) as saved:
        filters = dict(saved)
    for name in TIERS:
        filters[f"{name}.filters"] = filters[f"{name}.filters"] * filters.pop(
            f"{name}.filters.step"
        )
    for name in ("shared", "sided"):
        filters[name] = Quantised(filters[name].T, filters.pop(f"{name}.step").T)
    return filters
