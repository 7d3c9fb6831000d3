"""Checks on the arguments of solvers, features and methods."""

from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any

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
    _require(numbers, Real, lambda value: 0 < value < np.inf, "a positive number")


def require_not_negative(**numbers: object) -> None:
    _require(numbers, Real, lambda value: 0 <= value < np.inf, "0 or more")


def require_share(**numbers: object) -> None:
    _require(numbers, Real, lambda value: 0 < value <= 1, "above 0 and at most 1")


def require_zero_to_one(**numbers: object) -> None:
    _require(numbers, Real, lambda value: 0 <= value <= 1, "from 0 to 1")


def require_count(**numbers: object) -> None:
    _require(numbers, Integral, lambda value: value >= 1, "a whole number from 1 up")


def require_seed(**numbers: object) -> None:
    _require(numbers, Integral, lambda value: value >= 0, "a whole number from 0 up")


def require_choice(choices: Collection[str], **settings: object) -> None:
    for name, value in settings.items():
        if value not in choices:
            raise InputError(f"Unknown {name} {value!r}: choose {' or '.join(choices)}.")


def _require(
    numbers: dict[str, Any], kind: type, holds: Callable[[Any], bool], wanted: str
) -> None:
    for name, value in numbers.items():
        if not (isinstance(value, kind) and holds(value)):
            raise InputError(f"{name} must be {wanted}, not {value!r}.")
