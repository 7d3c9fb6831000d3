"""A gallery of enrolled people in one SQLite file."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
