"""The named tensors of an ONNX file.

Only a file whose SHA-256 was checked comes here. The `onnx` package would add 20 MB to the
installation and a quarter of a second to every start, for these few fields.
"""

from collections import defaultdict
from typing import Any

import numpy as np

from fewface.models.inference.quantised import Quantised

# Field numbers and element types of onnx.proto.
MODEL_GRAPH, GRAPH_TENSORS = 7, 5
DIMENSIONS, ELEMENT_TYPE, FLOATS, NAME, RAW = 1, 2, 4, 8, 9
DTYPES = {1: "<f4", 2: "u1", 3: "i1", 7: "<i8"}
WIRE_NUMBER = 0


class Tensors:
    def __init__(self, model: bytes) -> None:
        (graph,) = _fields(memoryview(model))[MODEL_GRAPH]
        self._stored = {}
        for tensor in map(_fields, _fields(graph)[GRAPH_TENSORS]):
            (values,) = tensor[RAW] or tensor[FLOATS]
            array = np.frombuffer(values, DTYPES[tensor[ELEMENT_TYPE][0]])
            self._stored[str(tensor[NAME][0], "ascii")] = array.reshape(tensor[DIMENSIONS])

    def __getitem__(self, name: str) -> np.ndarray:
        """One that was quantised in blocks is given in float32, in its shape."""
        if name in self._stored:
            return self._stored[name]
        shape = self._stored.get(f"{name}_shape", self._stored[f"{name}_quantized"].shape)
        return self.quantised(name).floats().T.reshape(shape)

    def quantised(self, name: str) -> Quantised:
        """With a column for each of the tensor's outputs."""
        parts = (self._stored[f"{name}_{part}"] for part in ("quantized", "scales", "zero_point"))
        return Quantised(*map(np.atleast_2d, parts))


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
