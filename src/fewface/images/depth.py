"""Values of any type as 8 bits. The type does not give the range: cameras put 12 bits in 16."""

import numpy as np

from fewface.errors import PhotoError

WHITES = (255, 1023, 4095, 16383, 65535)
# Resampling or brightening takes a photo a little past its white; that does not make it deeper.
OVERSHOOT = 1.25
# The share of values, at either end, that may be hot or dead pixels.
STRAYS = 0.002
# The share that highlights may cover: in floats that otherwise stay below 1, and in anything.
FLOAT_HIGHLIGHTS = 0.25
HIGHLIGHTS = 0.05
# Highlights this many times brighter than the rest would leave it eight grey levels or fewer.
GLARE = 32
FEWEST_JUDGED = 100
MOST_JUDGED = 250_000
ROWS_AT_ONCE = 256


def to_8_bit(values: np.ndarray, picture: bool = True) -> np.ndarray:
    """Scale by the range in use. A `picture`, unlike alpha, may have values that stand out."""
    if values.dtype == np.uint8:
        return values
    if values.dtype == bool:
        return values * np.uint8(255)
    floats = values.dtype.kind == "f"
    low, high = _extremes(values)
    knee = 0.0
    if picture:
        low, high, knee = _without_outliers(values, low, high)
    black = min(low, 0)
    gain, rounding = _gain(high - black, floats)
    scaled = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), ROWS_AT_ONCE):
        rows = values[top : top + ROWS_AT_ONCE].astype(np.float64) - black
        if knee:
            rows = rows.clip(0, high - black)
            scaled[top : top + ROWS_AT_ONCE] = 255 * rows / (rows + knee)
        else:
            scaled[top : top + ROWS_AT_ONCE] = (rows * gain + rounding).clip(0, 255)
    return scaled


def _extremes(values: np.ndarray) -> tuple[float, float]:
    """Of the finite values: infinity is only a highlight that overflowed."""
    low, high = float(values.min()), float(values.max())
    if np.isfinite([low, high]).all():
        return low, high
    finite = values[np.isfinite(values)]
    if np.isnan(high) or not finite.size:
        raise PhotoError("The photo holds NaN, or nothing but infinite values.")
    return float(finite.min()), float(finite.max())


def _without_outliers(values: np.ndarray, low: float, high: float) -> tuple[float, float, float]:
    """The picture's own range, and the value to show as mid-grey if no straight scale would do."""
    step = int(np.sqrt(values.size / MOST_JUDGED)) + 1
    sample = values[::step, ::step].astype(np.float64).ravel()
    # Plain black and what is burnt out say nothing of the range, however much they cover.
    sample = sample[(sample > low) & (sample < high) & (sample != 0)]
    if len(sample) < FEWEST_JUDGED:
        return low, high, 0
    shares = [STRAYS, 1 - FLOAT_HIGHLIGHTS, 1 - HIGHLIGHTS, 1 - STRAYS]
    bottom, most, bulk, top = map(float, np.quantile(sample, shares, method="nearest"))
    if bottom - low > (top - bottom) / 4 > 0:
        low = bottom
    whole = values.dtype.kind != "f" or bool((sample == sample.round()).all())
    if high <= (WHITES[0] if whole else 1):
        return low, high, 0
    if not whole and most <= 1 and high > OVERSHOOT:
        return low, 1, 0
    if high > OVERSHOOT * top > 0:
        high = top
    # Glare, or else a small, bright subject on a dark ground: a curve keeps both.
    glare = high > GLARE * bulk > 0 and high > WHITES[0]
    return low, high, bulk - min(low, 0) if glare else 0


def _gain(span: float, floats: bool) -> tuple[float, float]:
    """What to multiply by, and then to add before rounding down."""
    if 255 < span < 255 * OVERSHOOT:
        return 255 / span, 0.5
    if floats:
        white = next((white for white in (1, *WHITES) if white / 8 < span <= white), span or 1)
        return 255 / white, 0.5
    return 256 / (next((white for white in WHITES if span <= white), span) + 1), 0
