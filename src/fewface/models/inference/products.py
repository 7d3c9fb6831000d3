"""The kernel behind `Quantised`."""

import numpy as np

from fewface.runtime.lanes import (
    LANES,
    float_at,
    int8_at,
    load_floats,
    load_int8,
    spread,
    total,
)


def multiply(
    rows: int, columns: int, scales: int, out: int, n: int, n_columns: int, n_blocks: int, size: int
) -> None:
    whole = size - size % LANES
    for column in range(n_columns):
        for row in range(n):
            sums, rest = spread(0), np.float32(0)
            for block in range(n_blocks):
                values = rows + 4 * (row * n_blocks + block) * size
                weights = columns + (column * n_blocks + block) * size
                own, scale = spread(0), float_at(scales)[column * n_blocks + block]
                for place in range(0, whole, LANES):
                    own += load_floats(values + 4 * place) * load_int8(weights + place)
                for place in range(whole, size):
                    rest += float_at(values)[place] * np.float32(int8_at(weights)[place]) * scale
                sums += own * scale
            float_at(out)[row * n_columns + column] = total(sums) + rest
