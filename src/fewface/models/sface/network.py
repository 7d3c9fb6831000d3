"""SFace's MobileNet, run on BLAS.

OpenCV refuses the publisher's file and is slower, and ONNX Runtime reports its use to its maker.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fewface.models.sface.kernels import activate, depthwise
from fewface.models.sface.tensors import read_tensors
from fewface.runtime.patches import patches

SIDE, PLACES = 112, 7
BLOCKS = range(2, 15)
HALVING_BLOCKS = (3, 5, 7, 13)
# Of the batch normalisations in the blocks, and of the two round the last layer.
EPSILON, LAST_EPSILON = 1e-3, 2e-5
# Products of smaller weights are subnormal numbers, which are slow.
NEGLIGIBLE = 1e-20

Tensors = Mapping[str, np.ndarray]


class Layer(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray
    slope: np.ndarray


class Network:
    """Never changes, so threads may share it."""

    def __init__(self, model: bytes) -> None:
        tensors = read_tensors(model)
        self._mixers = [_layer(tensors, f"conv_{block}") for block in (1, *BLOCKS)]
        self._filters = [_layer(tensors, f"conv_{block}_dw") for block in BLOCKS]
        self._gain, self._shift = _normalisation(tensors, "bn1", LAST_EPSILON)
        self._last, self._last_bias = tensors["pre_fc1_weight"], tensors["pre_fc1_bias"]
        self._last_gain, self._last_shift = _normalisation(tensors, "fc1", LAST_EPSILON)

    def __call__(self, chips: np.ndarray) -> np.ndarray:
        """From aligned 8-bit RGB faces, (n, SIDE, SIDE, 3), to (n, 128)."""
        features = np.array([self._features(chip) for chip in chips])
        return (features @ self._last.T + self._last_bias) * self._last_gain + self._last_shift

    def attribute(self, chip: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """What each place adds to the product with `direction`: the last layer is linear."""
        weights = (direction * self._last_gain).astype(np.float32) @ self._last
        return (self._features(chip) * weights).reshape(-1, PLACES, PLACES).sum(axis=0)

    def _features(self, chip: np.ndarray) -> np.ndarray:
        bordered = np.zeros((1, SIDE + 2, SIDE + 2, 3), np.float32)
        bordered[0, 1:-1, 1:-1] = (chip - np.float32(127.5)) / 128
        values = _mix(patches(bordered, 3, 1)[0], self._mixers[0])
        for block, own, (before, after) in zip(
            BLOCKS, self._filters, pairwise(self._mixers), strict=True
        ):
            stride = 2 if block in HALVING_BLOCKS else 1
            values = _mix(depthwise(values, before.bias, before.slope, *own, stride), after)
        values = values.reshape(-1, values.shape[2])
        activate(values, after.bias, after.slope, values)
        return (values * self._gain + self._shift).T.ravel()


def _mix(values: np.ndarray, layer: Layer) -> np.ndarray:
    side, _, depth = values.shape
    return (values.reshape(-1, depth) @ layer.weights.reshape(depth, -1)).reshape(side, side, -1)


def _layer(tensors: Tensors, name: str) -> Layer:
    """A convolution with its normalisation folded in; the weights are (rows, columns, in x out)."""
    gain, bias = _normalisation(tensors, f"{name}_batchnorm", EPSILON)
    weights = np.multiply(tensors[f"{name}_conv2d_weight"].transpose(2, 3, 1, 0), gain, order="C")
    weights[abs(weights) < NEGLIGIBLE] = 0
    slope = tensors[f"{name}_relu_gamma"].flatten()
    return Layer(weights.reshape(*weights.shape[:2], -1), bias, slope)


def _normalisation(tensors: Tensors, name: str, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    gain = tensors[f"{name}_gamma"] / np.sqrt(tensors[f"{name}_moving_var"] + epsilon)
    return gain, tensors[f"{name}_beta"] - gain * tensors[f"{name}_moving_mean"]
