"""Kernels that Numba compiles once for a processor, and that are then loaded without it.

Numba takes over half a second to start, even with everything in its own cache. The machine code
of a kernel that works on bare addresses needs only the loader under Numba, llvmlite.
"""

import os
import threading
from collections.abc import Callable
from typing import NamedTuple

# By process, since a forked one may inherit a lock that is held.
_loading: dict[int, threading.Lock] = {}
_loaded: dict["Kernel", Callable[..., None]] = {}


class Kernel(NamedTuple):
    """The function `entry` of the first module. It takes integers alone, and frees the GIL.

    It is compiled anew when any of the `modules` changes.
    """

    entry: str
    n_arguments: int
    modules: tuple[str, ...]

    def __call__(self, *arguments: int) -> None:
        with _loading.setdefault(os.getpid(), threading.Lock()):
            if self not in _loaded:
                # Many commands run no kernel, and need not wait for llvmlite.
                from fewface.runtime.machine_code import load

                _loaded[self] = load(*self)
        _loaded[self](*arguments)
