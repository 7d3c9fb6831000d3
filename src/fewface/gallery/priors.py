"""Where strangers score in a gallery, foretold from what the gallery can see of itself.

scripts/fit_stranger_priors.py fits the table on public data.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import exp, log, nan
from typing import Any, NamedTuple

import numpy as np

from fewface.gallery.thresholds import Tail
from fewface.methods.default.filters import background_cells
from fewface.methods.default.texture import CHANNELS, FINE, MIRRORED, ORIENTATIONS

# Photos this odd are no longer everyday ones, and get no benefit of the doubt.
UNFAMILIAR = 0.15
# Scales added for a look that is as far past the fitted range as that range is wide.
DOUBT = 4
# The share of photos that count as a gallery's vaguest.
VAGUEST = 0.15
# In cells of the fine texture.
REGION = (4, 5)
WINDOW = (2, 5)
SIZE, SCORES, LOOKS = slice(0, 2), slice(2, 4), slice(4, None)

Model = Mapping[str, Any]


class Traits(NamedTuple):
    """What foretells strangers' scores in a gallery.

    One that is unknown counts as usual, or as usual for the gallery's size if that is higher.
    """

    people: int
    photos: float
    """A person."""
    likeness: float = nan
    """The median best score of held-out photos."""
    spread: float = nan
    """How far the higher of those scores lie above it."""
    sameness: float = nan
    """The share of their departure from the mean face that all half faces have in common."""
    oddness: float = nan
    """How far the photos' texture lies from that of everyday photos, which have about 0."""
    harshness: float = nan
    """Contrast over brightness, in the most harshly lit photo."""
    vagueness: float = nan
    """How near embeddings lie to the mean one. Faces that the network cannot read gather there."""

    @property
    def predictors(self) -> np.ndarray:
        """Those of SIZE, SCORES and LOOKS."""
        unfamiliar = np.clip(self.oddness / UNFAMILIAR, 0, 1)
        return np.array([log(self.people), 1 / self.photos, *self[2:], unfamiliar])


def likeness_and_spread(best: np.ndarray) -> tuple[float, float]:
    median, *upper = np.quantile(best, [0.5, 0.7, 0.8, 0.9])
    return float(median), float(np.mean(upper) - median)


def looks(crops: np.ndarray, cells: np.ndarray) -> tuple[float, float, float]:
    """The sameness, oddness and harshness of some photos."""
    contrast = crops.std(axis=(1, 2)) / (crops.mean(axis=(1, 2)) + 1)
    oddness = _log_distances(outline(cells), table()["everyday"]["texture"]).mean()
    return _sameness(cells), float(oddness), float(contrast.max())


def vagueness(embeddings: np.ndarray) -> float:
    distances = np.exp(_log_distances(embeddings, table()["everyday"]["embedding"]))
    return -float(np.quantile(distances, VAGUEST))


def outline(cells: np.ndarray) -> np.ndarray:
    """Each photo's mean fine texture by channel, and by region and wavelength."""
    regions = _block_means(_fine(cells), REGION)
    waves = regions.reshape(len(cells), -1, ORIENTATIONS).mean(axis=2)
    return np.hstack([regions.mean(axis=(1, 2)), waves])


def _fine(cells: np.ndarray) -> np.ndarray:
    grid = cells[:, FINE.start : FINE.start + FINE.rows * FINE.columns]
    return grid.reshape(-1, FINE.rows, FINE.columns, CHANNELS).astype(np.float32)


def _block_means(grids: np.ndarray, block: tuple[int, int]) -> np.ndarray:
    n, rows, columns, depth = grids.shape
    bands = grids.reshape(n, -1, block[0], columns, depth).mean(axis=2)
    return bands.reshape(n, rows // block[0], -1, block[1], depth).mean(axis=3)


def _sameness(cells: np.ndarray) -> float:
    # A mirror image is a second opinion, so that even one photo has a sameness.
    offsets = _fine(cells) - _fine(background_cells()[0])
    total, n = offsets.sum(axis=0), 2 * len(cells)
    total += total[:, ::-1, MIRRORED]
    energy = np.vecdot(offsets, offsets).sum(axis=0)
    both = np.stack([np.vecdot(total, total), energy + energy[:, ::-1]])
    together, apart = _block_means(both[..., None], WINDOW)
    return float(np.mean(together / apart) - 1) / (n - 1)


def _log_distances(rows: np.ndarray, everyday: Model) -> np.ndarray:
    """From the mean of everyday photos, in units of their own scatter."""
    whitened = (rows - everyday["mean"]) @ np.array(everyday["whitening"])
    return np.log(np.mean(whitened**2, axis=1)) / 2


@cache
def table() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("priors.json").read_text())


def prior_tail(method: str, traits: Traits) -> Tail | None:
    """Strangers' best scores in a gallery with these traits, if they are known for the method."""
    models = table()["methods"].get(method)
    return predict(models, traits) if models else None


def predict(models: Sequence[Model], traits: Traits) -> Tail:
    """By the last of the `models`, which ascend in size, that the gallery has the people for."""
    model = [model for model in models if model["people"] <= traits.people][-1]
    given, least, most = traits.predictors, np.array(model["least"]), np.array(model["most"])
    offsets = given.clip(least, most) - model["usual"]
    guesses = np.maximum(offsets[SIZE] @ model["trends"], 0)
    offsets = np.where(np.isnan(offsets), guesses, offsets)
    scale = model["scale"] * exp(offsets @ model["stretches"])
    # Past the fitted range, held-out scores are still evidence, but looks only cause for doubt.
    beyond = np.nan_to_num(given - given.clip(least, most))
    offsets[SCORES] += beyond[SCORES]
    doubt = DOUBT * np.sum(beyond[LOOKS].clip(0) / (most - least + 1e-9)[LOOKS])
    return Tail(float(model["location"] + offsets @ model["shifts"] + doubt * scale), scale)
