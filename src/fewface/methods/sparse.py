"""Sparse-representation classifiers. They differ only in the dictionary that they build."""

from abc import abstractmethod
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from fewface.methods.representation import (
    TINY,
    Penalty,
    Representation,
    class_residuals,
    residual_scores,
    sum_by_person,
    unit_rows,
)
from fewface.runtime.checks import require_positive, require_share
from fewface.runtime.devices import namespace
from fewface.runtime.memory import require_memory
from fewface.solvers import lasso, robust_pca
from fewface.solvers.classes import rows_by_size
from fewface.solvers.metafaces import learn_metafaces
from fewface.solvers.products import gram_matrix

# What is this short, beside a photo of length 1, is noise (Tang et al.'s eta).
SHORTEST_VARIATION = 1e-3
# A low-rank part shorter than this is what is left of a face, not the face less its errors.
LEAST_KEPT = 0.5


class SparseCoder(Representation):
    """Codes a probe by the lasso; the person whose atoms leave the least residual wins.

    Parameters
    ----------
    alpha : float, optional
        The lasso's penalty, as in `fewface.solvers.lasso`, on atoms and probes of length 1.
        By default it follows the photos.
    device : {"cpu", "cuda"}

    Attributes
    ----------
    alpha_ : float
        The penalty in use.
    dictionary_ : ndarray of shape (n_atoms, n_features)
        Atoms that belong to a person.
    owner_ : ndarray of shape (n_atoms,)
        Each one's index in `classes_`, ascending.
    variations_ : ndarray of shape (n_variations, n_features)
        Atoms that everyone shares, such as lighting and occlusion. There may be none.
    """

    _penalty = Penalty(1e-3, share=0.02)

    def __init__(self, alpha: float | None = None, *, device: str = "cpu") -> None:
        super().__init__(alpha)
        self.device = device

    @abstractmethod
    def _dictionaries(
        self, photos: np.ndarray, owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """People's atoms, their owners, and the shared atoms; all at any length."""

    @property
    def dictionary_(self) -> np.ndarray:
        return self.atoms_[: len(self.owner_)]

    @property
    def variations_(self) -> np.ndarray:
        return self.atoms_[len(self.owner_) :]

    def codes(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Each probe's coefficients on `dictionary_`, and on `variations_`."""
        own, shared = zip(*(self._code(unit_rows(rows)) for rows in self._batches(X)), strict=True)
        return np.concatenate(own), np.concatenate(shared)

    def residuals(self, X: ArrayLike) -> np.ndarray:
        """What each person's atoms, with the shared ones, leave of a probe of length 1."""
        return -self.identity_scores(X)

    def concentration(self, X: ArrayLike) -> np.ndarray:
        """Wright et al.'s sparsity concentration index of each probe.

        It is 1 where one person holds the whole code, and 0 where the code is even or empty.
        """
        return np.concatenate([self._concentration(rows) for rows in self._batches(X)])

    def _concentration(self, X: np.ndarray) -> np.ndarray:
        mass = sum_by_person(np.abs(self._code(unit_rows(X))[0]), self.owner_)
        share = mass.max(axis=1) / np.maximum(mass.sum(axis=1), TINY)
        n_people = len(self.classes_)
        return share if n_people == 1 else np.maximum(n_people * share - 1, 0) / (n_people - 1)

    def _learn(self, photos: np.ndarray, owner: np.ndarray) -> None:
        namespace(self.device)
        dictionary, self.owner_, variations = self._dictionaries(photos, owner)
        variations = variations[np.linalg.norm(variations, axis=1) >= SHORTEST_VARIATION]
        self.atoms_ = unit_rows(np.concatenate([dictionary, variations]))
        require_memory(
            8 * len(self.atoms_) ** 2, f"{type(self).__name__} on {len(photos):,} photos"
        )
        self.gram_ = gram_matrix(self.atoms_)

    def _code(self, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        codes = lasso(self.atoms_, probes, self.alpha_, gram=self.gram_, device=self.device)
        return codes[:, : len(self.owner_)], codes[:, len(self.owner_) :]

    def _compare(self, probes: np.ndarray) -> np.ndarray:
        own, shared = self._code(probes)
        targets = probes - shared @ self.variations_
        return residual_scores(class_residuals(targets, own, self.dictionary_, self.owner_), probes)


class SRC(SparseCoder):
    """Sparse-representation classification (Wright et al. 2009): the atoms are the photos."""

    _penalty = Penalty(5e-4, share=0.01)

    def _dictionaries(
        self, photos: np.ndarray, owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return photos, owner, photos[:0]


class ESRC(SparseCoder):
    """Extended SRC (Deng et al. 2012): everyone shares each photo's offset from its mean face."""

    def _dictionaries(
        self, photos: np.ndarray, owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return photos, owner, _means_and_offsets(photos, owner)[1]


class SSRC(SparseCoder):
    """Superposed SRC (Deng et al. 2013): ESRC with one atom a person, their mean face."""

    def _dictionaries(
        self, photos: np.ndarray, owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        means, offsets = _means_and_offsets(photos, owner)
        return means, np.arange(len(means)), offsets


def _means_and_offsets(photos: np.ndarray, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.bincount(owner)
    means = sum_by_person(photos, owner, axis=0) / sizes[:, None]
    # Two photos' offsets are one atom with either sign.
    repeats = np.cumsum(sizes)[sizes == 2] - 1
    return means, np.delete(photos - means[owner], repeats, axis=0)


class LRSESC(SparseCoder):
    """LRSE+SC (Tang et al.): robust PCA splits each person's photos in two.

    The low-rank parts are `dictionary_` (the paper's D) and the sparse errors `variations_` (E).
    See `SparseCoder` for the rest.

    Parameters
    ----------
    alpha : float, optional
        The paper's lambda 2.
    sparsity : float, optional
        The paper's lambda 1; 1 / sqrt(n_features) by default. As it grows, this becomes SRC.
    """

    _penalty = Penalty(1e-3, share=0.03)

    def __init__(
        self, alpha: float | None = None, *, sparsity: float | None = None, device: str = "cpu"
    ) -> None:
        super().__init__(alpha, device=device)
        self.sparsity = sparsity

    def _dictionaries(
        self, photos: np.ndarray, owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        low_rank, errors = robust_pca(photos, self.sparsity, groups=owner)
        # Robust PCA can call all of a lone or odd photo error, which would erase the person.
        erased = np.linalg.norm(low_rank, axis=1) < LEAST_KEPT
        whole = erased | (np.bincount(owner) == 1)[owner]
        low_rank[whole], errors[whole] = photos[whole], 0
        return low_rank, owner, errors


class LRSC(LRSESC):
    """LR+SC (Tang et al.): LRSE+SC without its shared dictionary."""

    def _dictionaries(
        self, photos: np.ndarray, owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        low_rank, owner, errors = super()._dictionaries(photos, owner)
        return low_rank, owner, errors[:0]


class MFL(SparseCoder):
    """Metaface learning (Yang et al. 2010): SRC on a small dictionary learnt for each person.

    Parameters
    ----------
    alpha : float, optional
        The penalty on a probe's code.
    atom_share : float in (0, 1]
        A person's atoms as a share of their photos, rounded up; at most n_features.
    learning_alpha : float
        The penalty on the photos' own codes while the atoms are learnt.
    """

    def __init__(
        self,
        alpha: float | None = None,
        *,
        atom_share: float = 0.75,
        learning_alpha: float = 1e-3,
        device: str = "cpu",
    ) -> None:
        super().__init__(alpha, device=device)
        self.atom_share = atom_share
        self.learning_alpha = learning_alpha

    def _dictionaries(
        self, photos: np.ndarray, owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        require_share(atom_share=self.atom_share)
        require_positive(learning_alpha=self.learning_alpha)
        atoms, kept = np.empty_like(photos), np.zeros(len(photos), dtype=bool)
        for rows in rows_by_size(owner):
            slots = rows[:, : min(ceil(self.atom_share * rows.shape[1]), photos.shape[1])]
            atoms[slots] = learn_metafaces(photos[rows], slots.shape[1], self.learning_alpha)
            kept[slots] = True
        return atoms[kept], owner[kept], photos[:0]
