"""The layers, each as a function that makes one row, and the loop that runs a network.

A row is made only when the next layer needs it, so that a large picture's layers never leave the
processor's cache. Everything is passed by address: see `runtime.native`.
"""

from typing import Any

import numpy as np
from numba import carray, int64, njit

from fewface.models.inference import steps as kinds
from fewface.models.inference.steps import LARGEST_SIZE, RANGE_WORDS, STEP
from fewface.runtime.lanes import (
    FEATURES,
    LANES,
    Floats,
    Integers,
    add_dots,
    as_floats,
    float_at,
    floats_at,
    int32_at,
    integers_at,
    larger,
    largest,
    local,
    no_integers,
    rectified,
    smaller,
    store_bytes,
    uint8_at,
    void_at,
)

Step = Any
# Python never calls these, so no time is spent on compiling a way in for it.
OPTIONS: Any = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
part = njit(**OPTIONS)

# Pixels worked on at once: as many as the registers hold sums for.
PIXELS, BYTE_PIXELS = (8, 7) if "+avx512f" in FEATURES else (6, 5)
float_sums, byte_sums = local(Floats, PIXELS), local(Integers, BYTE_PIXELS)
addresses = local(int64, LARGEST_SIZE)
LEVELS = 127
assert kinds.GROUP == LANES


def run(table: int, n_steps: int, scratch: int, pictures: int, n: int, results: int) -> None:
    steps = carray(void_at(table), n_steps, STEP)
    for picture in range(n):
        for number in range(n_steps):
            steps[number].done = 0
        for last in range(n_steps):
            number = last
            while steps[last].ends_chain and steps[last].done < steps[last].height:
                step = steps[number]
                source = steps[step.source]
                needed = min(step.done * step.stride + step.size - step.padding, source.height)
                # Within a chain, a layer's source is the one before it.
                if number and source.done < needed:
                    number -= 1
                    continue
                out = _row(step, step.done, scratch) + 4 * step.channels
                if not number:
                    _read(step, pictures, picture * step.height + step.done, out)
                elif step.kind == kinds.WRITE:
                    _copy(step, _line(step, source, 0, scratch), results)
                    results += 4 * step.width * step.channels
                else:
                    _make_row(step, source, steps[step.other], scratch, out)
                step.done += 1
                number = min(number + 1, last)


@part
def _make_row(step: Step, source: Step, other: Step, scratch: int, out: int) -> None:
    if step.kind == kinds.CONVOLVE:
        _convolve(step, source, scratch, out)
    elif step.kind == kinds.DEPTHWISE:
        _depthwise(step, source, scratch, out)
    elif step.kind == kinds.POOL:
        _pool(step, source, scratch, out)
    elif step.kind == kinds.MERGE:
        _merge(step, source, other, scratch, out)
    elif step.kind == kinds.QUANTISE:
        _quantise(step, source, scratch, out)
    else:
        _mix_bytes(step, source, scratch, out)


@part
def _row(step: Step, y: int, scratch: int) -> int:
    """The address of its border pixel. The scratch memory begins with a row of zeros."""
    return scratch + step.start + y % step.kept * step.pitch if 0 <= y < step.height else scratch


@part
def _line(step: Step, source: Step, line: int, scratch: int) -> int:
    """The address of the first pixel under a line of the window."""
    y = step.done * step.stride + line - step.padding
    return _row(source, y, scratch) + (1 - step.padding) * 4 * source.channels


@part
def _read(step: Step, pictures: int, row: int, out: int) -> None:
    count = step.width * step.channels
    if step.kind == kinds.READ_FLOATS:
        _copy(step, pictures + 4 * row * count, out)
        return
    given, values, shift = uint8_at(pictures + row * count), float_at(out), float_at(step.bias)[0]
    for place in range(count):
        values[place] = np.float32(given[place]) + shift


@part
def _copy(step: Step, source: int, out: int) -> None:
    given, values = float_at(source), float_at(out)
    for place in range(step.width * step.channels):
        values[place] = given[place]


@part
def _convolve(step: Step, source: Step, scratch: int, out: int) -> None:
    size, last, groups = step.size, step.width - 1, step.channels // LANES
    length, hop = size * source.channels, step.stride * source.channels
    weights, bias, slope = floats_at(step.weights), floats_at(step.bias), floats_at(step.slope)
    lines, sums, results = addresses(), float_sums(), floats_at(out)
    for line in range(size):
        lines[line] = _line(step, source, line, scratch)
    for x in range(0, last + 1, PIXELS):
        for group in range(groups):
            for pixel in range(PIXELS):
                sums[pixel] = bias[group]
            for line in range(size):
                values, first = float_at(lines[line]), (group * size + line) * length
                for place in range(length):
                    for pixel in range(PIXELS):
                        value = values[min(x + pixel, last) * hop + place]
                        sums[pixel] += weights[first + place] * value
            own_slope = slope[group]
            for pixel in range(PIXELS):
                results[min(x + pixel, last) * groups + group] = rectified(sums[pixel], own_slope)


@part
def _depthwise(step: Step, source: Step, scratch: int, out: int) -> None:
    """3x3. Each column is read once, and added to the three pixels whose windows hold it."""
    above = floats_at(_line(step, source, 0, scratch))
    level = floats_at(_line(step, source, 1, scratch))
    below = floats_at(_line(step, source, 2, scratch))
    groups, width, skips = step.channels // LANES, source.width, step.stride - 1
    results = floats_at(out)
    for group in range(groups):
        taps = floats_at(step.weights + group * 9 * 4 * LANES)
        left = taps[0], taps[3], taps[6]
        middle = taps[1], taps[4], taps[7]
        right = taps[2], taps[5], taps[8]
        bias, slope = floats_at(step.bias)[group], floats_at(step.slope)[group]
        begun = nearly = bias
        for x in range(-1, width):
            place = (x + 2) * groups + group
            a, b, c = above[place], level[place], below[place]
            if x >= 0 and not x & skips:
                whole = nearly + a * right[0] + b * right[1] + c * right[2]
                results[(x >> skips) * groups + group] = rectified(whole, slope)
            nearly = begun + a * middle[0] + b * middle[1] + c * middle[2]
            begun = bias + a * left[0] + b * left[1] + c * left[2]


@part
def _pool(step: Step, source: Step, scratch: int, out: int) -> None:
    upper = floats_at(_line(step, source, 0, scratch))
    lower = floats_at(_line(step, source, 1, scratch))
    groups, results = step.channels // LANES, floats_at(out)
    for x in range(step.width):
        for group in range(groups):
            left, right = 2 * x * groups + group, (2 * x + 1) * groups + group
            results[x * groups + group] = larger(
                larger(upper[left], upper[right]), larger(lower[left], lower[right])
            )


@part
def _merge(step: Step, source: Step, coarse: Step, scratch: int, out: int) -> None:
    own = floats_at(_line(step, source, 0, scratch))
    added = floats_at(_row(coarse, step.done // 2, scratch) + 4 * coarse.channels)
    groups, results = step.channels // LANES, floats_at(out)
    for x in range(step.width):
        for group in range(groups):
            results[x * groups + group] = own[x * groups + group] + added[x // 2 * groups + group]


@part
def _quantise(step: Step, source: Step, scratch: int, out: int) -> None:
    """Each pixel over its own range, so that no calibration is needed and nothing is clipped."""
    first, channels = _line(step, source, 0, scratch), source.channels
    groups, pitch, width = channels // LANES, 4 * step.channels, step.width
    for x in range(width):
        values, ends = floats_at(first + 4 * x * channels), float_at(out + x * pitch + channels)
        low = high = values[0]
        for group in range(1, groups):
            low, high = smaller(low, values[group]), larger(high, values[group])
        ends[1] = lowest = -largest(low * -1)
        ends[0] = (largest(high) - lowest) * np.float32(1 / LEVELS) + np.float32(1e-12)
    for x in range(width):
        values, ends = floats_at(first + 4 * x * channels), float_at(out + x * pitch + channels)
        gain, lowest = np.float32(1) / ends[0], ends[1]
        for group in range(groups):
            store_bytes(out + x * pitch + group * LANES, (values[group] - lowest) * gain + 0.5)


@part
def _mix_bytes(step: Step, source: Step, scratch: int, out: int) -> None:
    """A 1x1 convolution. After a group's bytes come their steps, and the sums of their weights."""
    first, hop = _line(step, source, 0, scratch), source.channels
    words, last, groups = hop - RANGE_WORDS, step.width - 1, step.channels // LANES
    values, ends, sums, results = int32_at(first), float_at(first), byte_sums(), floats_at(out)
    for group in range(groups):
        own = step.weights + group * hop * 4 * LANES
        weights, scale, total = integers_at(own), floats_at(own)[words], floats_at(own)[words + 1]
        bias, slope = floats_at(step.bias)[group], floats_at(step.slope)[group]
        for x in range(0, last + 1, BYTE_PIXELS):
            for pixel in range(BYTE_PIXELS):
                sums[pixel] = no_integers()
            for word in range(words):
                for pixel in range(BYTE_PIXELS):
                    four = values[min(x + pixel, last) * hop + word]
                    sums[pixel] = add_dots(sums[pixel], four, weights[word])
            for pixel in range(BYTE_PIXELS):
                place = min(x + pixel, last)
                gain, lowest = ends[place * hop + words], ends[place * hop + words + 1]
                value = as_floats(sums[pixel]) * scale * gain + (total * lowest + bias)
                results[place * groups + group] = rectified(value, slope)
