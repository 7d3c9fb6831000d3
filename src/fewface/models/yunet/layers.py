"""YuNet's layers, from the publisher's file."""

from itertools import count

import numpy as np

from fewface.models.inference.graph import Graph
from fewface.models.inference.layers import Layer, byte_picture
from fewface.models.inference.tensors import Tensors

STRIDES = (8, 16, 32)
# Of a cell: two logits of a face, its box and its five points.
HEADS, CELL_VALUES = ("cls", "obj", "bbox", "kps"), 16
# Folding in the normalisations left those filters with numbers for names: every third from this.
FIRST_FILTER = 420


def yunet(model: bytes) -> Graph:
    """From 8-bit RGB pictures, with sides that the last stride divides, to each stride's cells."""
    tensors = Tensors(model)
    names = count(FIRST_FILTER, 3)

    def named(*stems: str) -> tuple[np.ndarray, np.ndarray]:
        weights, bias = (
            np.concatenate([tensors[f"{stem}.{part}"] for stem in stems])
            for part in ("weight", "bias")
        )
        return weights.transpose(2, 3, 1, 0), bias

    def numbered() -> tuple[np.ndarray, np.ndarray]:
        number = next(names)
        return tensors[str(number)].transpose(2, 3, 1, 0), tensors[str(number + 1)]

    def unit(layer: Layer, stem: str) -> Layer:
        return layer.convolve(*named(f"{stem}.conv1"), slope=1).depthwise(*numbered(), slope=0)

    def block(layer: Layer, number: int) -> Layer:
        return unit(unit(layer, f"backbone.model{number}.conv1"), f"backbone.model{number}.conv2")

    def head(layer: Layer, level: int) -> Layer:
        stems = [f"bbox_head.multi_level_{kind}.{level}" for kind in HEADS]
        mixed = layer.convolve(*named(*(f"{stem}.conv1" for stem in stems)), slope=1)
        return mixed.depthwise(*named(*(f"{stem}.conv2" for stem in stems)), slope=1)

    weights, bias = numbered()
    # It was trained on BGR.
    stem = byte_picture(3).convolve(weights[:, :, ::-1], bias, slope=0, stride=2, padding=1)
    fine = block(block(block(unit(stem, "backbone.model0.conv2").pool(), 1), 2).pool(), 3)
    middling = block(fine.pool(), 4)
    coarse = unit(block(middling.pool(), 5), "neck.lateral_convs.2")
    middling = unit(middling.plus_enlarged(coarse), "neck.lateral_convs.1")
    fine = unit(fine.plus_enlarged(middling), "neck.lateral_convs.0")
    return Graph(head(fine, 0), head(middling, 1), head(coarse, 2))
