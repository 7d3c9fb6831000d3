"""What is known of how impostors score under one embedder. docs/strangers.md has the method.

`scripts/fit_tables.py` fits a table for each embedder on public photos.
"""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

# Where the log distance from everyday photos starts to count as unfamiliar, and stops growing.
UNFAMILIAR = (0.3, 0.9)
# A sharp, frontal face tells more about anyone, and so also has closer look-alikes.
BIAS_PER_STRENGTH = 1.1
MOST_BIAS = 1.9


class Judged(NamedTuple):
    """Rows whose products are standard scores among everyday photos, and two numbers for each.

    `bias` is the log of how much higher impostors score who were photographed in the same way.
    `strength` is the score that another photo of the same person should reach.
    """

    rows: np.ndarray
    bias: np.ndarray
    strength: np.ndarray


@dataclass(frozen=True)
class ImpostorTable:
    """With nothing but a `spread`, it stands for an embedder that nothing was fitted for."""

    spread: np.ndarray
    """The variance of each value of a unit row, over everyday photos."""
    deviation: float
    """Of the cosine between two people."""
    usual_strength: float = 5.0
    tail: float = 1.3
    """The power that takes a normal quantile to the impostors' own."""
    mean: np.ndarray | None = None
    whitening: np.ndarray | None = None
    """Shrinks the directions in which one person's photos, and kinds of photo, differ."""
    bands: np.ndarray = field(default_factory=lambda: np.zeros(1, int))
    """Where each band of a whitened row starts. Poor photos spread into the later ones."""
    everyday_mean: np.ndarray | None = None
    everyday_whitening: np.ndarray | None = None
    regression: np.ndarray | None = None
    """From `predictors` to the bias and the log strength."""

    def whitened(self, rows: np.ndarray) -> np.ndarray:
        if self.whitening is None:
            return rows
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True) - self.mean) @ self.whitening

    def traits(self, rows: np.ndarray, whitened: np.ndarray, appearance: np.ndarray) -> np.ndarray:
        energies = np.add.reduceat(whitened**2, self.bands, axis=1)
        energies = np.column_stack([energies, np.vecdot(rows, rows)])
        return np.hstack([np.log(energies + 1e-12), appearance])

    def predictors(self, traits: np.ndarray) -> np.ndarray:
        """The traits, how far they lie from those of everyday photos, and a constant."""
        assert self.everyday_mean is not None
        offsets = traits - self.everyday_mean
        distance = np.log(np.mean((offsets @ self.everyday_whitening) ** 2, axis=1))
        hinges = (np.maximum(distance - start, 0) for start in UNFAMILIAR)
        return np.column_stack([offsets, distance, *hinges, np.ones(len(traits))])

    def judge(self, rows: np.ndarray, appearance: np.ndarray) -> Judged:
        whitened = self.whitened(rows)
        bias = gain = np.zeros(len(rows))
        if self.regression is not None:
            predictors = self.predictors(self.traits(rows, whitened, appearance))
            bias, gain = (predictors @ self.regression).T
            gain = gain.clip(-1.5, 0.8)
        lengths = np.linalg.norm(whitened, axis=1, keepdims=True) + 1e-12
        return Judged(
            whitened / (lengths * np.sqrt(self.deviation)),
            np.maximum(bias, BIAS_PER_STRENGTH * gain).clip(0, MOST_BIAS),
            self.usual_strength * np.exp(gain),
        )


@cache
def impostor_table(embedder: str, size: int) -> ImpostorTable:
    path = files(__package__) / "tables" / f"{embedder}.npz"
    if not path.is_file():
        return ImpostorTable(np.full(size, 1 / size), size**-0.5)
    with path.open("rb") as file, np.load(file) as saved:
        return ImpostorTable(**{name: saved[name][()] for name in saved})
