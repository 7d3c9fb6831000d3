"""Methods by their command-line names."""

from typing import TYPE_CHECKING, Any

from fewface import methods
from fewface.errors import InputError
from fewface.features.registry import build

if TYPE_CHECKING:
    from fewface.methods.base import Identifier

DEFAULT_METHOD = "fewface"
CLASS_NAMES = {name.lower(): name for name in dir(methods)}


def method_class(name: str) -> "type[Identifier]":
    if name.lower() not in CLASS_NAMES:
        raise InputError(f"Unknown method {name!r}. Choose from: {', '.join(CLASS_NAMES)}.")
    return getattr(methods, CLASS_NAMES[name.lower()])


def make_method(name: str, **context: Any) -> "Identifier":
    """Build a method, giving it those of `context` (`image_shape`, `device`) that it takes."""
    return build(method_class(name), context)
