"""The kernels that Python calls. Only the compiler imports this, since it needs Numba."""

from fewface.models.inference.kernels import run
from fewface.models.inference.products import multiply

__all__ = ["multiply", "run"]
