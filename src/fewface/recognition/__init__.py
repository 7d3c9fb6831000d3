"""From photos and videos to described faces, with no gallery."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
