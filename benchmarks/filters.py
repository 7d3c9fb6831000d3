"""Fitting UOOTF and KUOOTF beside Yan et al.'s algorithms: a matrix and a solve for each person."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, best_time
from fewface import KUOOTF, UOOTF
from fewface.evaluation import Selection, load_dataset
from fewface.features import Equalise

N_PEOPLE = 300
N_PHOTOS = 3


def spectra(X: np.ndarray) -> np.ndarray:
    """Step 1 of Algorithm 1: a column a photo, of mean squared length 1."""
    centred = X - X.mean(axis=0)
    axes = centred.T @ np.linalg.eigh(centred @ centred.T).eigenvectors[:, 1:]
    Y = np.fft.fft((axes / np.linalg.norm(axes, axis=0)).T @ centred.T, axis=0)
    return Y * (np.sqrt(len(X)) / np.linalg.norm(Y))


def correlation(columns: np.ndarray) -> np.ndarray:
    return columns @ columns.conj().T / columns.shape[1]


def paper_uootf(X: np.ndarray, names: np.ndarray, model: UOOTF) -> np.ndarray:
    """Algorithm 1."""
    Y = spectra(X)
    noise = np.sqrt(1 - model.ws**2) * model.noise * np.eye(len(Y))
    filters = []
    for person in np.unique(names):
        tradeoff = model.ws * correlation(Y[:, names != person]) + noise
        filters.append(np.linalg.solve(tradeoff, Y[:, names == person].mean(axis=1)))
    return np.conj(filters) @ Y


def paper_kuootf(X: np.ndarray, names: np.ndarray, model: KUOOTF) -> np.ndarray:
    """Algorithm 2, with a white noise vector for each photo in equation 15."""
    Y = spectra(X)
    noise = np.fft.fft(np.random.default_rng(0).normal(size=Y.shape), axis=0)
    Y, noise = (columns / np.linalg.norm(columns, axis=0) for columns in (Y, noise))
    psi, upsilon = (
        np.exp(((Y.conj().T @ columns).real - 1) * 2 / model.delta**2) for columns in (Y, noise)
    )
    weights = []
    for person in np.unique(names):
        others = names != person
        tradeoff = model.ws * correlation(psi[:, others])
        tradeoff += np.sqrt(1 - model.ws**2) * correlation(upsilon[:, others])
        weights.append(np.linalg.solve(tradeoff, psi[:, ~others].mean(axis=1)))
    return weights @ psi


def rows(data: Path) -> Iterator[Row]:
    selection = Selection(min_photos=N_PHOTOS, n_people=N_PEOPLE, n_photos=N_PHOTOS)
    photos = load_dataset(data / "lfw-a", selection).resized((64, 64))
    X = Equalise().transform(photos.pixels).astype(np.float64)
    for model, paper in ((UOOTF(), paper_uootf), (KUOOTF(), paper_kuootf)):
        yield Row(
            f"{type(model).__name__} fit, {N_PEOPLE} people x {N_PHOTOS}",
            best_time(partial(model.fit, X, photos.names)),
            "the paper's algorithm in NumPy",
            best_time(partial(paper, X, photos.names, model), repeats=1),
        )
