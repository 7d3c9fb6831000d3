"""The steps between SFace's matrix products, fused so that each picture is read once.

Pictures are (side, side, channels) of float32.
"""

import numpy as np

from fewface.runtime.compiling import compiled

kernel = compiled(nogil=True, fastmath=True)


@kernel
def activate(values: np.ndarray, bias: np.ndarray, slope: np.ndarray, out: np.ndarray) -> None:
    """Add the bias and apply a leaky rectifier, to (pixels, channels)."""
    for pixel in range(values.shape[0]):
        given, result = values[pixel], out[pixel]
        for channel in range(len(bias)):
            value = given[channel] + bias[channel]
            result[channel] = value if value > 0 else value * slope[channel]


@kernel
def depthwise(
    values: np.ndarray,
    bias_before: np.ndarray,
    slope_before: np.ndarray,
    taps: np.ndarray,
    bias: np.ndarray,
    slope: np.ndarray,
    stride: int,
) -> np.ndarray:
    """Activate, filter each channel by its own 3x3 `taps`, and activate again."""
    side, _, channels = values.shape
    out = np.empty((side // stride, side // stride, channels), np.float32)
    # The three activated rows under the filter, with their border of zeros, used in rotation.
    rows, ready = np.zeros((3, side + 2, channels), np.float32), 0
    for y in range(len(out)):
        middle = y * stride
        while ready <= middle + 1:
            if ready < side:
                activate(values[ready], bias_before, slope_before, rows[ready % 3, 1:-1])
            else:
                rows[ready % 3] = 0
            ready += 1
        above, level, below = rows[(middle + 2) % 3], rows[middle % 3], rows[(middle + 1) % 3]
        for x in range(len(out)):
            result, left = out[y, x], x * stride
            for channel in range(channels):
                value = bias[channel]
                for step in range(3):
                    value += above[left + step, channel] * taps[0, step, channel]
                    value += level[left + step, channel] * taps[1, step, channel]
                    value += below[left + step, channel] * taps[2, step, channel]
                result[channel] = value if value > 0 else value * slope[channel]
    return out
