"""Numerical solvers: arrays in, arrays out. Nothing here knows of faces."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
