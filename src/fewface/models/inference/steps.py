"""What the kernel is told of each layer."""

import numpy as np

# Kinds of layer.
READ_BYTES, READ_FLOATS, CONVOLVE, DEPTHWISE, POOL, MERGE, QUANTISE, MIX_BYTES, WRITE = range(9)
# Channels come in groups of this many, at addresses that are multiples of ALIGNMENT.
GROUP, ALIGNMENT = 16, 64
LARGEST_SIZE = 8
# After its bytes, a quantised pixel holds its step and its lowest value.
RANGE_WORDS = 2

STEP = np.dtype(
    [
        (name, np.int64)
        for name in (
            "kind",
            # Earlier layers, by number.
            "source",
            "other",
            # The window on the source.
            "size",
            "stride",
            "padding",
            # The addresses of its numbers.
            "weights",
            "bias",
            "slope",
            # Its result. A channel is four bytes, and a row has a pixel of zeros at each end.
            "channels",
            "height",
            "width",
            # Where its rows are in the scratch memory, and how many of the latest are kept.
            "start",
            "pitch",
            "kept",
            # Whether it is finished before any later layer begins.
            "ends_chain",
            "done",
        )
    ]
)
