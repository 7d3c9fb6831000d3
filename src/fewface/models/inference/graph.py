"""A network's layers in order, run on pictures of any size in one call that frees the GIL."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise, zip_longest

import numpy as np

from fewface.models.inference import KERNELS
from fewface.models.inference import steps as kinds
from fewface.models.inference.layers import Layer, aligned_zeros
from fewface.models.inference.steps import ALIGNMENT, STEP

SHAPES_REMEMBERED = 64


class Graph:
    """Never changes, so threads may share it. It holds addresses, and cannot be pickled."""

    def __init__(self, *outputs: Layer) -> None:
        numbered: dict[Layer, int] = {}
        for output in outputs:
            _number(Layer(kinds.WRITE, output.channels, (output,)), numbered)
        self._layers = list(numbered)
        self._steps = _steps(numbered)
        self._plan = lru_cache(SHAPES_REMEMBERED)(self._planned)

    def __call__(self, pictures: np.ndarray) -> list[np.ndarray]:
        """From (n, height, width, channels) to the same of each output, in float32."""
        *_, shapes, ends = self._plan(*pictures.shape[1:3])
        results, spans = self.flat(pictures), zip(shapes, pairwise(ends), strict=True)
        return [
            results[:, start:end].reshape(len(results), *shape) for shape, (start, end) in spans
        ]

    def flat(self, pictures: np.ndarray) -> np.ndarray:
        """A row for each picture, with its outputs one after another."""
        first, (n, height, width, channels) = self._layers[0], pictures.shape
        dtype = np.uint8 if first.kind == kinds.READ_BYTES else np.float32
        # The kernel checks no bounds.
        if channels != first.channels:
            raise ValueError(f"The network takes {first.channels} channels, not {channels}.")
        pictures = np.ascontiguousarray(pictures, dtype)
        planned, n_bytes, _, ends = self._plan(height, width)
        steps, scratch = planned.copy(), aligned_zeros(n_bytes)
        results = np.empty((n, ends[-1]), np.float32)
        table, *places = (own.ctypes.data for own in (steps, scratch, pictures, results))
        KERNELS.call("run", table, len(steps), places[0], places[1], n, places[2])
        return results

    def _planned(
        self, height: int, width: int
    ) -> tuple[np.ndarray, int, list[list[int]], list[int]]:
        """The steps, the bytes of scratch memory, each output's shape, and where each ends."""
        steps = self._steps.copy()
        sides: list[list[int]] = []
        for layer, (source, other) in zip(
            self._layers, steps[["source", "other"]].tolist(), strict=True
        ):
            given = sides[source] if sides else [height, width]
            sides.append(
                [(side + 2 * layer.padding - layer.size) // layer.stride + 1 for side in given]
            )
            halves = layer.kind != kinds.MERGE or given == [2 * side for side in sides[other]]
            if min(sides[-1]) < 1 or not halves:
                raise ValueError(f"The network cannot take a picture of {width}x{height}.")
        steps["height"], steps["width"] = np.transpose(sides)
        steps["kept"] = np.where(steps["kept"], steps["kept"], steps["height"])
        steps["pitch"] = -(-4 * (steps["width"] + 2) * steps["channels"] // ALIGNMENT) * ALIGNMENT
        starts = np.cumsum([steps["pitch"].max(), *(steps["pitch"] * steps["kept"])])
        steps["start"] = starts[:-1]
        shapes = steps[steps["kind"] == kinds.WRITE][["height", "width", "channels"]].tolist()
        return steps, int(starts[-1]), shapes, np.cumsum([0, *np.prod(shapes, axis=1)]).tolist()


def _number(layer: Layer, numbered: dict[Layer, int]) -> None:
    """Each after its sources, and straight after the first where it can be."""
    if layer not in numbered:
        for source in reversed(layer.sources):
            _number(source, numbered)
        numbered[layer] = len(numbered)


def _steps(numbered: dict[Layer, int]) -> np.ndarray:
    """All that does not depend on the picture's size. A layer that keeps 0 rows keeps them all."""
    steps = np.zeros(len(numbered), STEP)
    uses = Counter(source for layer in numbered for source in layer.sources)
    for step, layer, following in zip_longest(steps, numbered, list(numbered)[1:]):
        for name in ("kind", "channels", "size", "stride", "padding"):
            step[name] = getattr(layer, name)
        for name, source in zip(("source", "other"), layer.sources, strict=False):
            step[name] = numbered[source]
        for name, numbers in zip(("weights", "bias", "slope"), layer.numbers, strict=False):
            step[name] = numbers.ctypes.data
        if following and uses[layer] == 1 and following.sources[0] is layer:
            step["kept"] = following.size
        else:
            step["ends_chain"], step["kept"] = True, layer.kind == kinds.WRITE
    return steps
