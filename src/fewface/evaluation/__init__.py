"""Data sets, protocols, metrics and reports, for any estimator."""

from fewface import exports

__getattr__, __dir__, __all__ = exports.from_stub(__name__, __file__)
