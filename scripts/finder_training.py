"""Fit one stage's tables by gradient descent, in NumPy."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fewface.faces.pose import MEAN_POINTS, mirrored
from fewface.models.finder.stages import N_OUTPUTS, Stage, Tables, even_contrast
from scripts.convolution import affine, patches

BATCH = 128
RATE = 0.02
HEAD_RATE = 0.003
MOMENTUM = 0.9
DECAY = 0.01
# A face is a turn's own if tilted from it by less than the first, and not if by over the second.
OWN_TILT, OTHER_TILT = 0.9, 1.2
UPRIGHT_SHARE = 0.4


class Samples(NamedTuple):
    """Pictures in a stage's frame, and the five points in each: NaN where it shows no face."""

    pictures: np.ndarray
    points: np.ndarray


def random_tables(stage: Stage, rng: np.random.Generator) -> Tables:
    tables, channels_in = [], 1
    for size, _, channels in stage.layers:
        n_inputs = size * size * channels_in
        weights = rng.normal(0, (2 / n_inputs) ** 0.5, (n_inputs, channels))
        tables.append(np.vstack([weights, np.zeros(channels)]).astype(np.float32))
        channels_in = channels
    return [*tables, np.zeros((channels_in + 1, len(stage.turns) * N_OUTPUTS), np.float32)]


def train(
    stage: Stage,
    tables: Tables,
    mixture: list[tuple[Samples, float]],
    n_steps: int,
    rng: np.random.Generator,
) -> None:
    """Improve `tables` in place; each batch takes the given share from each set of samples."""
    momenta = [np.zeros_like(table) for table in tables]
    squares = [np.zeros_like(table) for table in tables]
    losses = []
    for step in range(1, n_steps + 1):
        slopes, loss = gradients(stage, tables, _batch(stage, mixture, rng))
        pace = min(step / 100, 1 - step / n_steps)
        for table, slope, momentum, square in zip(tables, slopes, momenta, squares, strict=True):
            momentum += (1 - MOMENTUM) * (slope - momentum)
            # Adam moves the head and the biases; Muon, which needs far fewer steps, the rest.
            adam = slice(None) if table is tables[-1] else slice(-1, None)
            square[adam] += max(0.01, 1 / step) * (slope[adam] ** 2 - square[adam])
            table[adam] -= pace * HEAD_RATE * momentum[adam] / (np.sqrt(square[adam]) + 1e-8)
            if table is not tables[-1]:
                table[:-1] *= 1 - pace * RATE * DECAY
                table[:-1] -= pace * RATE * _orthogonal(momentum[:-1])
        losses.append(loss)
        if step % 2000 == 0:
            verdict, error = np.mean(losses[-2000:], axis=0)
            print(f"{stage.name} {step}/{n_steps}: log loss {verdict:.4f}, point error {error:.4f}")


def forward(
    stage: Stage, tables: Tables, pictures: np.ndarray
) -> tuple[list[np.ndarray], list[np.ndarray], np.ndarray]:
    """What each layer is given, the same as patches, and the outputs, (n, turns, N_OUTPUTS)."""
    values = [even_contrast(pictures)]
    inputs = []
    for (size, stride, _), table in zip(stage.layers, tables, strict=False):
        inputs.append(patches(values[-1], size, stride))
        values.append(np.maximum(affine(inputs[-1], table), 0))
    inputs.append(values[-1])
    return values, inputs, affine(values[-1], tables[-1]).reshape(len(pictures), -1, N_OUTPUTS)


def gradients(stage: Stage, tables: Tables, batch: Samples) -> tuple[Tables, tuple[float, float]]:
    """Of log loss plus a smooth absolute error of the points; also both losses' means."""
    values, inputs, outputs = forward(stage, tables, batch.pictures)
    points = batch.points[:, None] / np.array(stage.turns)[:, None]
    tilts = abs(np.angle(points @ (MEAN_POINTS - MEAN_POINTS.mean()).conj()))
    is_face = tilts < OWN_TILT
    counts = is_face | ~(tilts < OTHER_TILT)
    miss = np.where(is_face[..., None], stage.points(outputs[..., 1:]) - points, 0) / stage.unit
    pull = miss / np.hypot(abs(miss), 0.2) / len(MEAN_POINTS)
    slope = np.dstack([counts * (expit(outputs[..., 0]) - is_face), pull.real, pull.imag])
    slope = slope.reshape(len(slope), -1).astype(np.float32) / len(slope)
    log_loss = np.logaddexp(0, np.where(is_face, -1, 1) * outputs[..., 0])[counts].mean()

    slopes = []
    for layer in reversed(range(len(tables))):
        seen = inputs[layer].reshape(len(slope), -1)
        slopes.append(np.vstack([seen.T @ slope, np.ones(len(slope), np.float32) @ slope]))
        if layer:
            size, stride, _ = (*stage.layers, (1, 1, 0))[layer]
            spread = _spread(slope, tables[layer], values[layer].shape, size, stride)
            spread *= values[layer] > 0
            slope = spread.reshape(-1, spread.shape[-1])
    return slopes[::-1], (log_loss, abs(miss[is_face]).mean() * stage.unit)


def _spread(
    slope: np.ndarray, table: np.ndarray, shape: tuple[int, ...], size: int, stride: int
) -> np.ndarray:
    """Carry a layer's slope back to its input, of `shape`."""
    n, side, _, channels = shape
    count = (side - size) // stride + 1
    spread = np.zeros(shape, np.float32)
    for place, weights in enumerate(table[:-1].reshape(size * size, channels, -1)):
        rows, columns = (slice(at, at + stride * count, stride) for at in divmod(place, size))
        spread[:, rows, columns] += (slope @ weights.T).reshape(n, count, count, channels)
    return spread


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """`matrix` with its singular values brought near 1, by Newton-Schulz steps on its Gram."""
    gram = matrix.T @ matrix
    norm = np.linalg.norm(gram) + 1e-20
    gram /= norm
    total = identity = np.eye(len(gram), dtype=np.float32)
    for _ in range(4):
        factor = 3.4445 * identity - 4.775 * gram + 2.0315 * gram @ gram
        total, gram = total @ factor, factor @ gram @ factor
    return matrix @ (total / np.sqrt(norm))


def _batch(stage: Stage, mixture: list[tuple[Samples, float]], rng: np.random.Generator) -> Samples:
    chosen = [(s, rng.integers(len(s.points), size=round(share * BATCH))) for s, share in mixture]
    pictures = np.concatenate([samples.pictures[rows] for samples, rows in chosen])
    points = np.concatenate([samples.points[rows] for samples, rows in chosen])
    pictures[::2], points[::2] = pictures[::2, :, ::-1], mirrored(points[::2])
    if len(stage.turns) > 1:
        turned = (1 - UPRIGHT_SHARE) / 3
        quarters = rng.choice(4, len(points), p=[UPRIGHT_SHARE, turned, turned, turned])
        for count in (1, 2, 3):
            pictures[quarters == count] = np.rot90(pictures[quarters == count], count, (1, 2))
            points[quarters == count] *= (-1j) ** count
    return Samples(pictures, points)
