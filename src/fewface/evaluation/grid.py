"""From the methods and features that a user names to the estimators that will run."""

import inspect
import re
import runpy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.base import clone

from fewface.errors import InputError
from fewface.evaluation.dataset import Dataset
from fewface.evaluation.recogniser import GALLERY, PHOTOS, GalleryMethod, Weights, open_recogniser
from fewface.features.geometry import Shape
from fewface.features.registry import arguments_for, make_features
from fewface.methods.registry import DEFAULT_METHOD, method_class

Methods = Iterable[Any] | Mapping[str, Any]

PIXELS, EMBEDDING = "pixels", "embedding"
PICTURES = (PIXELS, "equalised", "tantriggs")
PLAIN_METHOD = "nearestneighbour"
# As file.py:Name, package.module:Name and package.module.Name are.
IMPORTED = re.compile(r"[.:]")


@dataclass(frozen=True, eq=False)
class Contender:
    method: str
    features: str
    estimator: Any

    def for_rows(self, X: np.ndarray, image_shape: Shape) -> Any:
        """The estimator, told its rows' shape if it asks; a vector is a picture of one line."""
        if _parameters(self.estimator).get("image_shape", "unused") is not None:
            return self.estimator
        shape = image_shape if self.features in PICTURES else (1, X.shape[1])
        return clone(self.estimator).set_params(image_shape=shape)


@dataclass
class MethodGrid:
    """Each method on each kind of features, and the transformers that make those."""

    contenders: list[Contender] = field(default_factory=list)
    transformers: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def make_grid(
    dataset: Dataset,
    methods: Methods,
    features: Iterable[str],
    *,
    device: str,
    weights: Weights,
    recogniser: Any,
    seed: int,
) -> MethodGrid:
    """Pair each method with each of the features."""
    chosen = _by_label(methods)
    shape = dataset.image_shape
    grid = MethodGrid()
    pairs: dict[tuple[str, str], Contender] = {}
    for name in dict.fromkeys(name.lower() for name in several(features)):
        grid.transformers[name] = make_transformer(name, shape, device, weights)
        if "image_shape" in grid.transformers[name].get_params():
            _require_pictures(dataset, name, "other features")
        for label, method in chosen.items():
            if method is GalleryMethod:
                _require_pictures(dataset, label, "another method, such as uootf")
                recogniser = open_recogniser(weights) if recogniser is None else recogniser
                pairs[label, PHOTOS] = Contender(label, PHOTOS, GalleryMethod(recogniser))
                continue
            used = name
            if method is method_class(DEFAULT_METHOD):
                _require_pictures(dataset, label, "another method, such as uootf")
                if name not in PICTURES:
                    used = PIXELS
                    grid.transformers.setdefault(PIXELS, make_features(PIXELS))
                    grid.notes.append(f"{label} describes faces itself: it cannot use {name}.")
            context = {"device": device, "image_shape": shape if used in PICTURES else None}
            pairs[label, used] = Contender(label, used, _build(method, context, seed))
        if name == EMBEDDING or (name != PIXELS and all(used != name for _, used in pairs)):
            plain = Contender(PLAIN_METHOD, name, method_class(PLAIN_METHOD)())
            pairs.setdefault((PLAIN_METHOD, name), plain)
    if not chosen or not pairs:
        raise InputError("A comparison needs at least one method and one kind of features.")
    grid.contenders = list(pairs.values())
    return grid


def make_transformer(name: str, shape: Shape | None, device: str, weights: Weights) -> Any:
    if name == EMBEDDING and weights is False:
        raise InputError(f"The features {EMBEDDING!r} need the pretrained weights.")
    return make_features(name, image_shape=shape, device=device, weights=weights)


def several(items: Iterable[Any]) -> Iterable[Any]:
    """A lone name or pipeline would otherwise be taken apart."""
    return [items] if isinstance(items, str) or hasattr(items, "fit") else items


def _by_label(methods: Methods) -> dict[str, Any]:
    """Each method as a class or an estimator."""
    if isinstance(methods, Mapping):
        return {label: _resolve(method) for label, method in methods.items()}
    chosen: dict[str, Any] = {}
    for given in several(methods):
        method = _resolve(given)
        if isinstance(given, str):
            label = given if IMPORTED.search(given) else given.lower()
        else:
            label = getattr(method, "__name__", type(method).__name__).lower()
        if chosen.setdefault(label, method) is not method:
            raise InputError(f"Two methods are called {label!r}: pass a dict that labels each.")
    return chosen


def _resolve(method: Any) -> Any:
    if isinstance(method, str) and method.lower() == GALLERY:
        return GalleryMethod
    found = method
    if isinstance(method, str) and not IMPORTED.search(method):
        try:
            found = method_class(method)
        except InputError as error:
            raise InputError(f"{str(error).removesuffix('.')}, {GALLERY}.") from None
    elif isinstance(method, str):
        try:
            found = _import(method)
        except (ImportError, AttributeError, ValueError, SyntaxError, OSError) as error:
            raise InputError(f"Cannot import the method {method!r}: {error}.") from error
    if inspect.isfunction(found):
        found = _call(found, {})
    if not (hasattr(found, "fit") and hasattr(found, "predict")):
        raise InputError(f"{method!r} is not a scikit-learn classifier: it needs fit and predict.")
    return found


def _import(method: str) -> Any:
    file, _, name = method.rpartition(":")
    if method.lower().endswith(".py"):
        raise ImportError(f"name the classifier too, as in {method}:Name")
    if not file.lower().endswith(".py"):
        return resolve_name(method)
    # Run from its path, since a file such as my-model.py or random.py cannot be imported by name.
    defined = runpy.run_path(file)
    if name not in defined:
        raise ImportError(f"{file} defines no {name!r}")
    return defined[name]


def _call(maker: Callable[..., Any], context: dict[str, Any]) -> Any:
    """Call a class or a function with as much of `context` as it asks for."""
    arguments = arguments_for(maker, context)
    try:
        inspect.signature(maker).bind(**arguments)
    except TypeError as error:
        raise InputError(
            f"Name an instance, or give {maker.__name__} defaults: {error}."
        ) from error
    return maker(**arguments)


def _parameters(estimator: Any) -> dict[str, Any]:
    """A plain class, with only `fit` and `predict`, has none."""
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _build(method: Any, context: dict[str, Any], seed: int) -> Any:
    if isinstance(method, type):
        method = _call(method, context)
    # Left unseeded, a classifier would give other figures on every run.
    unseeded = [
        key
        for key, value in _parameters(method).items()
        if key.endswith("random_state") and value is None
    ]
    estimator = clone(method, safe=False)
    if unseeded:
        estimator.set_params(**dict.fromkeys(unseeded, seed))
    return estimator


def _require_pictures(dataset: Dataset, user: str, alternative: str) -> None:
    height, width = dataset.image_shape
    if height == 1:
        raise InputError(
            f"{user} needs pictures, and these are vectors of {width} values: choose {alternative}."
        )
