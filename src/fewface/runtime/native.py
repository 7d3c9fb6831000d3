"""Kernels that Numba compiles once for a processor, and that are then loaded without it.

Numba takes over half a second to start, even with everything in its own cache. The machine code
of a kernel that works on bare addresses needs only the loader under Numba, llvmlite.
"""

import ctypes
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

ENTRY = "kernel"
DIGEST_BYTES = 32


class Kernel:
    """The function `entry` of the first module; it takes `n_arguments` integers, and frees the GIL.

    It is compiled anew when any of the `modules` changes.
    """

    _loading = threading.Lock()

    def __init__(self, entry: str, n_arguments: int, *modules: str) -> None:
        self._entry, self._n_arguments, self._modules = entry, n_arguments, modules
        self._call: Callable[..., None] | None = None

    def __call__(self, *arguments: int) -> None:
        (self._call or self._load())(*arguments)

    def _load(self) -> Callable[..., None]:
        with self._loading:
            if not self._call:
                self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine())
                self._engine.add_object_file(llvm.ObjectFileRef.from_data(self._code()))
                self._engine.finalize_object()
                kind = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * self._n_arguments)
                self._call = kind(self._engine.get_function_address(ENTRY))
            return self._call

    def _code(self) -> bytes:
        paths = list(self._cache_paths())
        for path in paths:
            with suppress(OSError):
                saved = path.read_bytes()
                # Damaged machine code would crash the process.
                if hashlib.sha256(saved[DIGEST_BYTES:]).digest() == saved[:DIGEST_BYTES]:
                    return saved[DIGEST_BYTES:]
        code = machine().emit_object(self.compile())
        for path in paths:
            with suppress(OSError):
                _save(path, hashlib.sha256(code).digest() + code)
                break
        return code

    def compile(self) -> llvm.ModuleRef:
        from numba import cfunc, int64, void

        function = getattr(import_module(self._modules[0]), self._entry)
        signature = void(*[int64] * self._n_arguments)
        compiled = cfunc(signature, error_model="numpy")(function)
        module = llvm.parse_assembly(compiled.inspect_llvm())
        module.get_function(compiled.native_name).name = ENTRY
        for other in module.functions:
            if other.name != ENTRY and not other.is_declaration:
                other.linkage = "internal"
        # The kernel raises nothing, so these drop the code that reports errors through Numba.
        passes = llvm.create_new_module_pass_manager()
        passes.add_ipsccp_pass()
        passes.add_simplify_cfg_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, llvm.create_pass_builder(machine(), llvm.PipelineTuningOptions()))
        return module

    def _cache_paths(self) -> Iterator[Path]:
        """Never the shared temporary folder, where another user could plant code."""
        sources = [Path(str(spec and spec.origin)) for spec in map(find_spec, self._modules)]
        key = hashlib.sha256(repr((llvmlite.__version__, machine().triple, processor())).encode())
        for source in (Path(__file__), *sources):
            key.update(source.read_bytes())
        for folder in sources[0].parent / "__pycache__", user_cache_path("fewface"):
            yield folder / f"{self._entry}-{key.hexdigest()[:16]}.o"


@cache
def processor() -> tuple[str, str]:
    """The name and features that Numba compiles for: this machine's, unless it is told others."""
    name = os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name())
    own = (
        ""
        if os.environ.get("NUMBA_CPU_NAME") == "generic"
        else llvm.get_host_cpu_features().flatten()
    )
    return name, os.environ.get("NUMBA_CPU_FEATURES", own)


def machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*processor(), opt=3, jit=True)


def _save(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(contents)
    # An image is often built by one user and run by another.
    Path(file.name).chmod(0o644)
    Path(file.name).replace(path)
