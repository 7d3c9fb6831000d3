"""The kernels' machine code: keeping it on disk, and loading it."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

from fewface.errors import UnavailableError
from fewface.runtime.processor import machine, processor

COMPILER = f"{__package__}.kernel_compiler"
DIGEST_BYTES = 32


def load(modules: Sequence[str]) -> Callable[[str], int]:
    """What gives each kernel's address. The code lasts as long as that does."""
    paths = _cache_paths(modules)
    if not (code := _saved(paths)):
        code = _compiled(modules[0])
        _save(paths, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine.get_function_address


def _compiled(module: str) -> bytes:
    """In a process of its own, so that the user's settings for Numba do not reach it."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env["NUMBA_CPU_NAME"], env["NUMBA_CPU_FEATURES"] = processor()
    env["PYTHONPATH"] = os.pathsep.join(str(Path(own).absolute()) for own in sys.path)
    command = [sys.executable, "-Pm", COMPILER, module]
    result = subprocess.run(command, env=env, capture_output=True, cwd=Path(__file__).parent)
    if result.returncode:
        reason = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnavailableError(f"The kernels could not be compiled. {reason}")
    return result.stdout


def _cache_paths(modules: Sequence[str]) -> list[Path]:
    """Never the shared temporary folder, where another user could plant code."""
    sources = [Path(str(spec and spec.origin)) for spec in map(find_spec, (*modules, COMPILER))]
    key = hashlib.sha256(repr((llvmlite.__version__, machine().triple, processor())).encode())
    for source in sources:
        key.update(source.read_bytes())
    folders = [sources[0].parent / "__pycache__"]
    # A service may have no home.
    with suppress(RuntimeError):
        folders.append(user_cache_path("fewface"))
    return [folder / f"kernels-{key.hexdigest()[:16]}.o" for folder in folders]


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
