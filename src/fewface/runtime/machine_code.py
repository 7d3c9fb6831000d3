"""Compiling a kernel, keeping its machine code on disk, and loading that."""

import ctypes
import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

from fewface.runtime.processor import machine, processor

SYMBOL = "kernel"
DIGEST_BYTES = 32


def load(entry: str, n_arguments: int, modules: Sequence[str]) -> Callable[..., None]:
    paths = _cache_paths(entry, modules)
    if not (code := _saved(paths)):
        code = machine().emit_object(compile_kernel(entry, n_arguments, modules))
        _save(paths, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(SYMBOL)
    # The code lives in the engine, and threads may still run it while Python shuts down.
    engine.detach()
    kind = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * n_arguments)
    return kind(address)


def compile_kernel(entry: str, n_arguments: int, modules: Sequence[str]) -> llvm.ModuleRef:
    from numba import cfunc, int64, void

    function = getattr(import_module(modules[0]), entry)
    compiled = cfunc(void(*[int64] * n_arguments), error_model="numpy")(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = SYMBOL
    for other in module.functions:
        if other.name != SYMBOL and not other.is_declaration:
            other.linkage = "internal"
    # A kernel raises nothing, so these drop the code that reports errors through Numba.
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine(), llvm.PipelineTuningOptions()))
    if needed := [own.name for own in module.functions if _is_foreign(own)]:
        raise TypeError(f"The kernel {entry} may allocate or raise: it calls {', '.join(needed)}.")
    return module


def _is_foreign(function: llvm.ValueRef) -> bool:
    return bool(function.is_declaration) and not function.name.startswith("llvm.")


def _cache_paths(entry: str, modules: Sequence[str]) -> list[Path]:
    """Never the shared temporary folder, where another user could plant code."""
    sources = [Path(str(spec and spec.origin)) for spec in map(find_spec, modules)]
    key = hashlib.sha256(repr((llvmlite.__version__, machine().triple, processor())).encode())
    for source in (Path(__file__), *sources):
        key.update(source.read_bytes())
    folders = sources[0].parent / "__pycache__", user_cache_path("fewface")
    return [folder / f"{entry}-{key.hexdigest()[:16]}.o" for folder in folders]


def _saved(paths: Sequence[Path]) -> bytes | None:
    for path in paths:
        with suppress(OSError):
            saved = path.read_bytes()
            # Damaged machine code would crash the process.
            if hashlib.sha256(saved[DIGEST_BYTES:]).digest() == saved[:DIGEST_BYTES]:
                return saved[DIGEST_BYTES:]
    return None


def _save(paths: Sequence[Path], code: bytes) -> None:
    """At the first that can be written, if any."""
    for path in paths:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(hashlib.sha256(code).digest() + code)
            # An image is often built by one user and run by another.
            Path(file.name).chmod(0o644)
            Path(file.name).replace(path)
            return
