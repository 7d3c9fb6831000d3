"""SFace's MobileNet.

OpenCV refuses the publisher's file and is slower, and ONNX Runtime reports its use to its maker.
"""

import cv2
import numpy as np

from fewface.models.inference.graph import Graph
from fewface.models.inference.layers import Layer, byte_picture
from fewface.models.inference.tensors import Tensors

PLACES = 7
BLOCKS = range(2, 15)
HALVING_BLOCKS = (3, 5, 7, 13)
# Of the batch normalisations in the blocks, and of the two round the last layer.
EPSILON, LAST_EPSILON = 1e-3, 2e-5
MIDDLE_GREY, GREY_RANGE = 127.5, 128


class Network:
    """Never changes, so threads may share it."""

    def __init__(self, model: bytes) -> None:
        tensors = Tensors(model)
        self._graph = Graph(_blocks(tensors))
        self._gain, self._shift = _normalisation(tensors, "bn1", LAST_EPSILON)
        self._last, self._last_bias = tensors.quantised("pre_fc1_weight"), tensors["pre_fc1_bias"]
        self._last_gain, self._last_shift = _normalisation(tensors, "fc1", LAST_EPSILON)

    def __call__(self, chips: np.ndarray) -> np.ndarray:
        """From aligned 8-bit RGB faces, (n, 112, 112, 3), to (n, 128)."""
        outputs = self._features(chips) @ self._last + self._last_bias
        return outputs * self._last_gain + self._last_shift

    def attribute(self, chip: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """What each place adds to the product with `direction`: the last layer is linear."""
        weights = self._last @ (direction * self._last_gain).astype(np.float32)
        return (self._features(chip[None]) * weights).reshape(-1, PLACES, PLACES).sum(axis=0)

    def _features(self, chips: np.ndarray) -> np.ndarray:
        (values,) = self._graph(chips)
        by_place = values.reshape(len(chips), PLACES**2, -1) * self._gain + self._shift
        # NumPy is slow to transpose rows whose length is a power of two.
        return np.array([cv2.transpose(own).ravel() for own in by_place])


def _blocks(tensors: Tensors) -> Layer:
    weights, bias, slope = _folded(tensors, "conv_1")
    first = weights.transpose(2, 3, 1, 0) / GREY_RANGE
    layer = byte_picture(3, -MIDDLE_GREY).convolve(first, bias, slope, padding=1)
    for block in BLOCKS:
        taps, bias, slope = _folded(tensors, f"conv_{block}_dw")
        stride = 2 if block in HALVING_BLOCKS else 1
        layer = layer.depthwise(taps.transpose(2, 3, 1, 0), bias, slope, stride)
        weights, bias, slope = _folded(tensors, f"conv_{block}")
        layer = layer.mix_in_bytes(weights[..., 0, 0], bias, slope)
    return layer


def _folded(tensors: Tensors, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A convolution's weights with its normalisation folded in, its bias and its slope."""
    gain, bias = _normalisation(tensors, f"{name}_batchnorm", EPSILON)
    weights = tensors[f"{name}_conv2d_weight"] * gain[:, None, None, None]
    return weights, bias, tensors[f"{name}_relu_gamma"].ravel()


def _normalisation(tensors: Tensors, name: str, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    gain = tensors[f"{name}_gamma"] / np.sqrt(tensors[f"{name}_moving_var"] + epsilon)
    return gain, tensors[f"{name}_beta"] - gain * tensors[f"{name}_moving_mean"]
