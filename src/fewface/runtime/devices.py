"""Where arrays live. Code that takes a device is written once, against the array API."""

from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from fewface.errors import UnavailableError
from fewface.runtime.checks import require_choice

# An array of whichever library serves the device.
Array = Any

LIBRARIES = {"cpu": "numpy", "cuda": "array_api_compat.cupy"}


def namespace(device: str) -> Any:
    """Return the array library of `device`, or raise if this machine lacks the device."""
    require_choice(LIBRARIES, device=device)
    return _working(LIBRARIES[device], device)


@cache
def _working(library: str, device: str) -> Any:
    try:
        xp = import_module(library)
        xp.zeros(1)  # CuPy imports without a GPU and fails at the first allocation.
    except (ImportError, RuntimeError) as error:
        raise UnavailableError(
            f"Device {device!r} is not available ({error}). "
            "It needs an NVIDIA GPU and fewface's 'cuda' extra."
        ) from error
    return xp


def to_numpy(array: Array) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else np.from_dlpack(array, device="cpu")
