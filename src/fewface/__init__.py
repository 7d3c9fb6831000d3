"""Identify faces from one to five photos a person."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
