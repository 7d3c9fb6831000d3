"""Kernels that Numba compiles once for a processor, and that are then loaded without it.

Numba takes over half a second to start, even with everything in its own cache. The machine code
of a kernel that works on bare addresses needs only the loader under Numba, llvmlite.
"""

import ctypes
import os
import threading
from collections.abc import Callable


class Kernels:
    """The functions in the first module's `__all__`. They take integers alone, and free the GIL.

    They are compiled anew when any of the modules changes.
    """

    def __init__(self, *modules: str) -> None:
        self._modules = modules
        self._address_of: Callable[[str], int] | None = None
        self._functions: dict[str, Callable[..., None]] = {}
        # By process, since a forked one may inherit a lock that is held.
        self._loading: dict[int, threading.Lock] = {}

    def call(self, name: str, *arguments: int) -> None:
        if name not in self._functions:
            # Many commands run no kernel, and need not wait for llvmlite.
            from fewface.runtime.machine_code import load

            with self._loading.setdefault(os.getpid(), threading.Lock()):
                self._address_of = self._address_of or load(self._modules)
                kind = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(arguments))
                self._functions[name] = kind(self._address_of(name))
        self._functions[name](*arguments)
