"""The local web page and its JSON API."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
