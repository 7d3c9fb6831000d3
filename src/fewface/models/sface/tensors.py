"""The named tensors of an ONNX file.

Only a file whose SHA-256 was checked comes here. The `onnx` package would add 20 MB to the
installation and a quarter of a second to every start, for these few fields.
"""

from collections import defaultdict
from typing import Any

import numpy as np

# Field numbers and element types of onnx.proto.
MODEL_GRAPH, GRAPH_TENSORS = 7, 5
DIMENSIONS, ELEMENT_TYPE, FLOATS, NAME, RAW = 1, 2, 4, 8, 9
DTYPES = {1: "<f4", 2: "u1", 3: "i1", 7: "<i8"}
WIRE_NUMBER = 0
QUANTISATION = ("scales", "zero_point")


def read_tensors(model: bytes) -> dict[str, np.ndarray]:
    """Each stored tensor; one that was quantised in blocks is given in float32, in its shape."""
    (graph,) = _fields(memoryview(model))[MODEL_GRAPH]
    tensors = {}
    for tensor in map(_fields, _fields(graph)[GRAPH_TENSORS]):
        (values,) = tensor[RAW] or tensor[FLOATS]
        array = np.frombuffer(values, DTYPES[tensor[ELEMENT_TYPE][0]])
        tensors[str(tensor[NAME][0], "ascii")] = array.reshape(tensor[DIMENSIONS])
    for name in [name for name in tensors if name.endswith("_quantized")]:
        stem = name.removesuffix("_quantized")
        scales, zeros = (tensors[f"{stem}_{part}"].reshape(-1, 1) for part in QUANTISATION)
        blocks = tensors[name].reshape(len(scales), -1).astype(np.float32)
        blocks -= zeros
        blocks *= scales
        tensors[stem] = blocks.reshape(tensors.get(f"{stem}_shape", tensors[name].shape))
    return tensors


def _fields(message: memoryview) -> dict[int, list[Any]]:
    """The values of each field of a protocol buffer that holds only integers and byte strings."""
    fields: dict[int, list[Any]] = defaultdict(list)
    place = 0
    while place < len(message):
        tag, place = _integer(message, place)
        value, place = _integer(message, place)
        if tag & 7 == WIRE_NUMBER:
            fields[tag >> 3].append(value)
        else:
            fields[tag >> 3].append(message[place : place + value])
            place += value
    return fields


def _integer(message: memoryview, place: int) -> tuple[int, int]:
    """A variable-length integer, and the place after it."""
    value = shift = 0
    while True:
        byte, place = message[place], place + 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value, place
