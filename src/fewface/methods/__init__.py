"""The estimators. ``__init__.pyi`` is the one table of them."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
