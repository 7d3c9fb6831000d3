"""Features by their command-line names."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from fewface import features
from fewface.errors import InputError

Built = TypeVar("Built")

CLASS_NAMES = {
    "pixels": "Pixels",
    "equalised": "Equalise",
    "tantriggs": "TanTriggs",
    "gabor": "Gabor",
    "lbp": "LBP",
    "random": "RandomFaces",
    "blocklda": "BlockLDA",
    "embedding": "Embedding",
}


def make_features(name: str, **context: Any) -> Any:
    """Build a transformer, giving it those of `context` (`image_shape`, `device`) that it takes."""
    if name.lower() not in CLASS_NAMES:
        raise InputError(f"Unknown features {name!r}. Choose from: {', '.join(CLASS_NAMES)}.")
    return build(getattr(features, CLASS_NAMES[name.lower()]), context)


def build(cls: type[Built], context: Mapping[str, Any]) -> Built:
    """An instance of `cls`, given only those of `context` that its constructor names."""
    return cls(**arguments_for(cls, context))


def arguments_for(maker: Callable[..., Any], context: Mapping[str, Any]) -> dict[str, Any]:
    accepted = inspect.signature(maker).parameters
    return {key: value for key, value in context.items() if key in accepted}
