"""Decode photos and videos, read and write face tags; find, align and crop faces."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
