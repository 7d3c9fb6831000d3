"""A matrix that stays in bytes: reading it is what a product with one vector costs."""

import numpy as np

from fewface.models.inference import KERNELS


class Quantised:
    """Each column is in equal blocks, each `(values - zero) * scale`.

    Use it as `rows @ matrix` or `matrix @ vector`.
    `columns` is int8, with a row for each column; `scales` and `zeros` have one too.
    """

    # NumPy then leaves the product to this class.
    __array_ufunc__ = None

    def __init__(
        self, columns: np.ndarray, scales: np.ndarray, zeros: np.ndarray | int = 0
    ) -> None:
        self._scales = np.ascontiguousarray(scales, np.float32)
        self._offsets = self._scales * zeros
        self._blocks = np.ascontiguousarray(columns, np.int8).reshape(*scales.shape, -1)

    def __rmatmul__(self, rows: np.ndarray) -> np.ndarray:
        blocks = np.ascontiguousarray(rows, np.float32).reshape(len(rows), *self._blocks.shape[1:])
        results = np.empty((len(rows), len(self._blocks)), np.float32)
        places = (own.ctypes.data for own in (blocks, self._blocks, self._scales, results))
        KERNELS.call("multiply", *places, len(rows), *self._blocks.shape)
        return results - blocks.sum(axis=2) @ self._offsets.T

    def __matmul__(self, vector: np.ndarray) -> np.ndarray:
        weights = self._scales * vector[:, None]
        blocks = np.einsum("cb,cbs->bs", weights, self._blocks)
        return (blocks - (vector @ self._offsets)[:, None]).ravel()

    def floats(self) -> np.ndarray:
        columns = self._blocks * self._scales[..., None]
        columns -= self._offsets[..., None]
        return columns.reshape(len(columns), -1).T
