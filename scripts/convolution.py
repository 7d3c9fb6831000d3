"""Convolution as one matrix product, with each patch as a row: training needs the patches."""

import numpy as np
from numpy.lib.stride_tricks import as_strided


def patches(values: np.ndarray, size: int, stride: int) -> np.ndarray:
    """Every size x size patch of (n, height, width, channels), as (n, rows, columns, values)."""
    n, height, width, channels = values.shape
    rows, columns = (height - size) // stride + 1, (width - size) // stride + 1
    picture, row, column, _ = values.strides
    # Copying a patch's rows as single items is several times quicker than value by value.
    lines = as_strided(
        values,
        (n, rows, columns, size, size * channels),
        (picture, row * stride, column * stride, row, values.itemsize),
    ).view(f"V{size * channels * values.itemsize}")
    return lines.copy().view(values.dtype).reshape(n, rows, columns, -1)


def affine(values: np.ndarray, table: np.ndarray) -> np.ndarray:
    outputs = values.reshape(-1, values.shape[-1]) @ table[:-1]
    # Added along whole rows of the picture, as NumPy is slow over a short last axis.
    outputs.reshape(-1, values.shape[-2] * table.shape[1])[:] += (
        table[-1:].repeat(values.shape[-2], axis=0).ravel()
    )
    return outputs.reshape(*values.shape[:-1], -1)
