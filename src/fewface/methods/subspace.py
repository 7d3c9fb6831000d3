"""Linear subspaces of faces. Each orders its directions best first."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from fewface.errors import InputError
from fewface.methods.divergence import geometric_mean_basis
from fewface.methods.projectors import LinearProjector
from fewface.runtime.checks import (
    require_count,
    require_not_negative,
    require_positive,
    require_zero_to_one,
)
from fewface.runtime.memory import require_memory
from fewface.solvers.classes import class_means
from fewface.solvers.discriminant import discriminants, whitener
from fewface.solvers.principal import leading_eigenpairs


class Subspace(LinearProjector):
    """A method supplies `_ranked`; `n_components` keeps its first columns, or with None all."""

    n_components: int | None

    @abstractmethod
    def _ranked(self, coordinates: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """Directions for `Principal.coordinates`, as columns, best first."""

    def _directions(self, coordinates: np.ndarray, owner: np.ndarray, xp: Any) -> np.ndarray:
        if self.n_components is not None:
            require_count(n_components=self.n_components)
        return self._ranked(coordinates, owner)[:, : self.n_components]


class Eigenface(Subspace):
    """Turk and Pentland's principal components.

    Parameters
    ----------
    n_components : int, or None for all
    whiten : bool
        Gives every component the same variance, so that lighting no longer rules distances.
    metric : {"euclidean", "cosine"}
    """

    def __init__(
        self, n_components: int | None = None, *, whiten: bool = False, metric: str = "euclidean"
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.metric = metric

    def _ranked(self, coordinates: np.ndarray, owner: np.ndarray) -> np.ndarray:
        spreads = coordinates.std(axis=0)
        return np.diag(1 / np.where(self.whiten & (spreads > 0), spreads, 1))


class Fisherface(Subspace):
    """Belhumeur et al.'s linear discriminants, scaled to equal spread within a person.

    Parameters
    ----------
    n_components : int, or None for all, at most the people less one
    ridge : float
        Added to the within-person scatter, as a share of the mean variance. With 0, the scatter
        is instead made invertible as Belhumeur et al. do: by keeping as many principal
        components as there are photos less people.
    metric : {"cosine", "euclidean"}
    """

    def __init__(
        self, n_components: int | None = None, *, ridge: float = 0.01, metric: str = "cosine"
    ) -> None:
        self.n_components = n_components
        self.ridge = ridge
        self.metric = metric

    def _ranked(self, coordinates: np.ndarray, owner: np.ndarray) -> np.ndarray:
        require_not_negative(ridge=self.ridge)
        if self.ridge:
            return discriminants(coordinates, owner, self.ridge)
        freedom = len(owner) - len(self.classes_)
        if not freedom:
            raise InputError("With one photo a person, Fisherface needs a ridge above 0.")
        kept = np.eye(coordinates.shape[1])[:, :freedom]
        return kept @ discriminants(coordinates @ kept, owner, 0)


class Laplacianface(Subspace):
    """He et al.'s locality preserving projections, on a graph that joins each person's photos.

    Parameters
    ----------
    n_components : int, or None for all
    heat : float
        An edge weighs exp(-distance² / heat), in units of the photos' mean squared distance.
    ridge : float
        Added to the graph's scatter, as a share of the mean variance.
    metric : {"cosine", "euclidean"}
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        heat: float = 4.0,
        ridge: float = 0.01,
        metric: str = "cosine",
    ) -> None:
        self.n_components = n_components
        self.heat = heat
        self.ridge = ridge
        self.metric = metric

    def _ranked(self, coordinates: np.ndarray, owner: np.ndarray) -> np.ndarray:
        require_positive(heat=self.heat, ridge=self.ridge)
        n_photos, rank = coordinates.shape
        require_memory(32 * n_photos**2, f"Laplacianface on {n_photos:,} photos")
        edges = np.exp(euclidean_distances(coordinates, squared=True) / (-2 * self.heat))
        edges *= owner[:, None] == owner
        edges /= edges.sum()
        total = (coordinates.T * edges.sum(axis=1)) @ coordinates
        whitening = whitener(total - coordinates.T @ edges @ coordinates, self.ridge / rank)
        # The smallest solutions of (local, total) are the largest of (total, local).
        return whitening @ leading_eigenpairs(whitening.T @ total @ whitening)[1]


class MGMD(Subspace):
    """Tao et al.'s subspace, which maximises the geometric mean of the classes' divergences.

    It attends to the people who are hardest to tell apart. With every direction kept it spans
    the same space as `Fisherface`, whose `n_components`, `ridge` and `metric` it shares.

    Parameters
    ----------
    eta : float from 0 to 1
        How far the divergences are measured against their arithmetic mean.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        eta: float = 0.5,
        ridge: float = 0.01,
        metric: str = "cosine",
    ) -> None:
        self.n_components = n_components
        self.eta = eta
        self.ridge = ridge
        self.metric = metric

    def _ranked(self, coordinates: np.ndarray, owner: np.ndarray) -> np.ndarray:
        require_positive(ridge=self.ridge)
        require_zero_to_one(eta=self.eta)
        n_people = len(self.classes_)
        require_memory(64 * n_people**2, f"MGMD on {n_people:,} people")
        fisher = discriminants(coordinates, owner, self.ridge)
        means, priors = class_means(coordinates @ fisher, owner), np.bincount(owner) / len(owner)
        return fisher @ geometric_mean_basis(means, priors, self.n_components, self.eta)
