"""Decode a photo; find, align and crop its faces."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
