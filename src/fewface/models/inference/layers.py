"""The layers that a network is made of, with their numbers laid out as the kernel reads them."""

from dataclasses import dataclass, field

import numpy as np

from fewface.models.inference import steps as kinds
from fewface.models.inference.steps import ALIGNMENT, GROUP, LARGEST_SIZE, RANGE_WORDS

# Products of smaller weights are subnormal numbers, which are slow.
NEGLIGIBLE = 1e-20
ANY_CHANNELS = (kinds.CONVOLVE, kinds.MIX_BYTES, kinds.WRITE)

Slope = np.ndarray | float
"""What a layer's negative results are multiplied by: 0 is a rectifier, and 1 is none."""


@dataclass(frozen=True, eq=False)
class Layer:
    """Each method gives a further layer, which works on this one's result."""

    kind: int
    channels: int
    sources: tuple["Layer", ...] = ()
    size: int = 1
    stride: int = 1
    padding: int = 0
    numbers: tuple[np.ndarray, ...] = field(default=(), repr=False)
    """Weights, bias and slope."""

    def __post_init__(self) -> None:
        # The kernel takes these on trust.
        assert self.size <= LARGEST_SIZE
        assert self.padding <= 1
        assert self.kind in ANY_CHANNELS or not any(own.channels % GROUP for own in self.sources)

    def convolve(
        self, weights: np.ndarray, bias: np.ndarray, slope: Slope, stride: int = 1, padding: int = 0
    ) -> "Layer":
        """`weights` are (size, size, in, out). Channels of zeros round the result up to a group."""
        assert weights.shape[1:] == (len(weights), self.channels, len(bias))
        numbers = _numbers(_by_group(weights), bias, slope)
        size = len(weights)
        return Layer(kinds.CONVOLVE, numbers[1].size, (self,), size, stride, padding, numbers)

    def depthwise(
        self, taps: np.ndarray, bias: np.ndarray, slope: Slope, stride: int = 1
    ) -> "Layer":
        """Each channel through its own `taps`, (3, 3, channels), at a stride of 1 or 2."""
        assert taps.size == 9 * len(bias) == 9 * self.channels
        numbers = _numbers(_by_group(taps), bias, slope)
        return Layer(kinds.DEPTHWISE, self.channels, (self,), 3, stride, 1, numbers)

    def mix_in_bytes(self, weights: np.ndarray, bias: np.ndarray, slope: Slope) -> "Layer":
        """A 1x1 convolution by (out, in), of 7-bit values with 8-bit weights: up to 4x as fast."""
        assert weights.shape == (len(bias), self.channels)
        n_groups = len(weights) // GROUP
        scales = np.maximum(weights.max(axis=1), -weights.min(axis=1)).clip(NEGLIGIBLE) / 127
        rounded = np.rint(weights / scales[:, None])
        ends = np.stack([scales, rounded.sum(axis=1) * scales], axis=1).astype(np.float32)
        words = np.hstack([rounded.astype(np.int8, order="C").view(np.int32), ends.view(np.int32)])
        numbers = _numbers(words.reshape(n_groups, GROUP, -1).swapaxes(1, 2), bias, slope)
        quantised = Layer(kinds.QUANTISE, self.channels // 4 + RANGE_WORDS, (self,))
        return Layer(kinds.MIX_BYTES, len(weights), (quantised,), numbers=numbers)

    def pool(self) -> "Layer":
        """The largest of each 2x2."""
        return Layer(kinds.POOL, self.channels, (self,), 2, 2)

    def plus_enlarged(self, coarse: "Layer") -> "Layer":
        """With a layer of exactly half the height and width added."""
        return Layer(kinds.MERGE, self.channels, (self, coarse))


def byte_picture(channels: int, shift: float = 0) -> Layer:
    return Layer(kinds.READ_BYTES, channels, numbers=(np.empty(0), np.array([shift], np.float32)))


def float_picture(channels: int) -> Layer:
    return Layer(kinds.READ_FLOATS, channels)


def aligned_zeros(n_bytes: int) -> np.ndarray:
    spare = np.zeros(n_bytes + ALIGNMENT, np.uint8)
    start = -spare.ctypes.data % ALIGNMENT
    return spare[start : start + n_bytes]


def _by_group(values: np.ndarray) -> np.ndarray:
    """From (..., channels) to (group, ..., GROUP)."""
    *_, channels = values.shape
    rows = np.zeros((values.size // channels, -(-channels // GROUP) * GROUP), np.float32)
    rows[:, :channels] = values.reshape(-1, channels)
    rows[abs(rows) < NEGLIGIBLE] = 0
    return rows.reshape(len(rows), -1, GROUP).swapaxes(0, 1)


def _numbers(weights: np.ndarray, bias: np.ndarray, slope: Slope) -> tuple[np.ndarray, ...]:
    copies = []
    for own in weights, _by_group(bias), _by_group(np.broadcast_to(slope, bias.shape)):
        copies.append(aligned_zeros(own.nbytes).view(own.dtype).reshape(own.shape))
        copies[-1][:] = own
    return tuple(copies)
