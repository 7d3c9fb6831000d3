"""Any number of people, for timing only: each is a blend of real people's crops."""

from pathlib import Path

import numpy as np

from fewface.evaluation import load_dataset

SHAPE = (80, 64)
BLENDED = 3
SIZES = (10, 100, 1000, 10_000)


def blends(data: Path, n_people: int, n_photos: int, seed: int = 0) -> np.ndarray:
    """8-bit crops, (n_people, n_photos, *SHAPE), from ORL."""
    orl = load_dataset(data / "orl").resized(SHAPE)
    real = np.array([orl.images[orl.names == name] for name in np.unique(orl.names)], np.float32)
    rng = np.random.default_rng(seed)
    crops = np.empty((n_people, n_photos, *SHAPE), np.uint8)
    for own in crops:
        chosen = real[rng.choice(len(real), BLENDED, replace=False)]
        photos = chosen[:, rng.choice(real.shape[1], n_photos, replace=False)]
        own[:] = np.tensordot(rng.dirichlet([4] * BLENDED), photos, 1)
    return crops


def enrolment(data: Path, n_people: int, n_probes: int) -> tuple[np.ndarray, ...]:
    """Three photos a person as rows, their names, and rows of further photos of them."""
    crops = blends(data, n_people, 4).reshape(n_people, 4, -1)
    probes = crops[np.arange(n_probes) % n_people, 3]
    return crops[:, :3].reshape(3 * n_people, -1), np.repeat(np.arange(n_people), 3), probes
