"""Checks on the arguments of solvers and methods."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from fewface.errors import InputError


def as_matrix(values: ArrayLike, name: str) -> np.ndarray:
    """Return `values` as a 2-D array of finite real numbers, in the dtype that it came in."""
    matrix = np.asarray(values)
    if matrix.dtype.kind not in "biuf" or matrix.ndim != 2:
        raise InputError(
            f"{name} must be a 2-D array of real numbers, "
            f"not {matrix.dtype} of shape {matrix.shape}."
        )
    if not matrix.size:
        raise InputError(f"{name} is empty: its shape is {matrix.shape}.")
    with np.errstate(invalid="ignore"):
        if not np.isfinite(matrix.sum(dtype=float)):
            raise InputError(f"{name} contains NaN or infinity.")
    return matrix


def require_positive(**numbers: object) -> None:
    for name, value in numbers.items():
        if not (isinstance(value, Real) and 0 < float(value) < np.inf):
            raise InputError(f"{name} must be a positive number, not {value!r}.")


def require_share(**numbers: object) -> None:
    for name, value in numbers.items():
        if not (isinstance(value, Real) and 0 < float(value) <= 1):
            raise InputError(f"{name} must be above 0 and at most 1, not {value!r}.")


def require_count(**numbers: object) -> None:
    for name, value in numbers.items():
        if not (isinstance(value, Integral) and int(value) > 0):
            raise InputError(f"{name} must be a whole number from 1 up, not {value!r}.")
