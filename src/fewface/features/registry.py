"""Features by their command-line names."""

import inspect
from typing import Any

from fewface import features
from fewface.errors import InputError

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
    cls = getattr(features, CLASS_NAMES[name.lower()])
    accepted = inspect.signature(cls).parameters
    return cls(**{key: value for key, value in context.items() if key in accepted})
