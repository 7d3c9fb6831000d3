"""The network kernels, beside the same arithmetic in NumPy."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from fewface.models.inference.graph import Graph
from fewface.models.inference.layers import byte_picture, float_picture
from fewface.models.inference.quantised import Quantised
from fewface.runtime.processor import processor

sides = st.integers(4, 21)


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def windows(values, size, stride, padding):
    """(n, rows, columns, channels, size, size)"""
    padded = np.pad(values, [(0, 0), (padding, padding), (padding, padding), (0, 0)])
    return sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]


def rectified(values, slope):
    return np.where(values > 0, values, values * slope)


@given(sides, sides, st.integers(1, 4), st.integers(1, 3), st.integers(0, 1), st.integers(1, 40))
def test_a_convolution(height, width, size, stride, padding, channels):
    pictures = np.random.default_rng(0).integers(256, size=(2, height, width, 3), dtype=np.uint8)
    weights, (bias, slope) = normal(size, size, 3, channels) / 100, normal(2, channels)
    (found,) = Graph(byte_picture(3, -99).convolve(weights, bias, slope, stride, padding))(pictures)
    sums = np.einsum("nyxcij,ijco->nyxo", windows(pictures - 99.0, size, stride, padding), weights)
    np.testing.assert_allclose(found[..., :channels], rectified(sums + bias, slope), atol=1e-4)
    assert not found[..., channels:].any()


@given(sides, sides, st.integers(1, 2), st.sampled_from([16, 48]))
def test_a_depthwise_convolution_and_a_pooling(height, width, stride, channels):
    pictures, taps = normal(2, height, width, channels), normal(3, 3, channels)
    bias, slope = normal(2, channels)
    (found,) = Graph(float_picture(channels).depthwise(taps, bias, slope, stride).pool())(pictures)
    sums = np.einsum("nyxcij,ijc->nyxc", windows(pictures, 3, stride, 1), taps)
    expected = windows(rectified(sums + bias, slope), 2, 2, 0).max(axis=(4, 5))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@given(sides, sides)
def test_branches_that_part_and_meet(height, width):
    pictures, given = normal(3, 2 * height, 2 * width, 16), float_picture(16)
    coarse = given.pool()
    merged, pooled = Graph(given.plus_enlarged(coarse), coarse)(pictures)
    expected = windows(pictures, 2, 2, 0).max(axis=(4, 5))
    np.testing.assert_array_equal(pooled, expected)
    np.testing.assert_array_equal(merged, pictures + expected.repeat(2, 1).repeat(2, 2))


@given(sides, st.sampled_from([16, 96]), st.sampled_from([1e-3, 1, 1e4]))
def test_a_product_in_bytes_is_within_its_rounding(width, channels, size):
    pictures, weights = size * (normal(1, 3, width, channels) + 2), normal(32, channels)
    pictures[0, 0, :2] = [[0], [size]]
    bias = size * normal(32)
    (found,) = Graph(float_picture(channels).mix_in_bytes(weights, bias, 0.5))(pictures)
    expected = rectified(pictures @ weights.T + bias, 0.5)
    np.testing.assert_allclose(found, expected, atol=0.1 * size * channels**0.5)
    assert np.linalg.norm(found - expected) < 0.015 * np.linalg.norm(expected)


@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 70))
def test_a_quantised_matrix_multiplies_as_its_floats_do(n, n_blocks, size):
    rng = np.random.default_rng(0)
    values = rng.integers(-128, 128, (5, n_blocks, size), np.int8)
    scales, zeros = normal(5, n_blocks), rng.integers(-128, 128, (5, n_blocks), np.int8)
    matrix, rows = Quantised(values.reshape(5, -1), scales, zeros), normal(n, n_blocks * size)
    expected = ((values.astype(float) - zeros[..., None]) * scales[..., None]).reshape(5, -1).T
    np.testing.assert_allclose(matrix.floats(), expected, atol=1e-3)
    np.testing.assert_allclose(rows @ matrix, rows @ expected, atol=0.01)
    np.testing.assert_allclose(matrix @ normal(5), expected @ normal(5), atol=0.01)


@pytest.mark.parametrize("shape", [(1, 4, 4, 3), (1, 1, 4, 16), (1, 4, 5, 16)])
def test_a_picture_that_does_not_fit_is_refused(shape):
    given = float_picture(16)
    with pytest.raises(ValueError, match="The network"):
        Graph(given.plus_enlarged(given.pool()))(np.zeros(shape))


ELSEWHERE = """
import pickle, sys
from fewface.models.inference.graph import Graph
from fewface.models.inference.layers import float_picture
pictures, taps, weights, bias = pickle.load(sys.stdin.buffer)
layer = float_picture(32).mix_in_bytes(weights, bias, 1).convolve(taps, bias, 0, padding=1)
pickle.dump(Graph(layer)(pictures), sys.stdout.buffer)
"""


@pytest.mark.parametrize(
    ("name", "needs"), [("haswell", "+avx2,+fma"), ("core2", "+ssse3"), ("x86-64", "+sse2")]
)
def test_older_processors_give_the_same_results(name, needs):
    if not set(needs.split(",")) <= set(processor()[1].split(",")):
        pytest.skip(f"this processor cannot run code for {name}")
    # The largest bytes throughout, where sums of pairs come nearest to overflowing.
    pictures, weights = normal(2, 5, 13, 32), normal(32, 32)
    pictures[0, ..., 1:], weights[0] = 9, 1
    given = pickle.dumps((pictures, normal(3, 3, 32, 32) / 100, weights, normal(32)))
    own, theirs = (
        pickle.loads(
            subprocess.check_output([sys.executable, "-c", ELSEWHERE], input=given, env=env)
        )
        for env in (None, os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": needs})
    )
    np.testing.assert_allclose(theirs, own, atol=1e-4)
