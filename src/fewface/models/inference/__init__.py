"""Running small convolutional networks on the processor."""

from fewface.runtime.native import Kernels

KERNELS = Kernels(
    *(f"{__name__}.{module}" for module in ("entries", "kernels", "products", "steps")),
    "fewface.runtime.lanes",
)
