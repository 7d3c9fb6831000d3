"""A package's public names, loaded on first use so that a cold start imports only what it needs."""

import ast
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def from_stub(
    package: str, file: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """The `__getattr__`, `__dir__` and `__all__` that export what `__init__.pyi` imports.

    Unlike lazy-loader's, a name may live in another package.
    """
    homes = {
        alias.name: "." * line.level + (line.module or "")
        for line in ast.parse(Path(f"{file}i").read_bytes()).body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }
    if starred := homes.pop("*", None):
        homes |= dict.fromkeys(dir(import_module(starred, package)), starred)

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(homes[name], package), name)
        setattr(sys.modules[package], name, value)
        return value

    return load, lambda: sorted(homes), sorted(homes)
