"""Identify faces from one to five photos a person."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fewface import methods

if TYPE_CHECKING:
    from fewface.errors import FewFaceError as FewFaceError
    from fewface.gallery import Gallery as Gallery
    from fewface.methods import *  # noqa: F403

# Names load on first use, so that `fewface --help` never waits for NumPy.
_HOMES = {"Gallery": "gallery", "FewFaceError": "errors"} | dict.fromkeys(dir(methods), "methods")
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fewface' has no attribute {name!r}")
    return getattr(import_module(f"fewface.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
