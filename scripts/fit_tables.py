"""Fit the texture's filters and each embedder's impostor table, in some 10 minutes on one core.

    python -m scripts.fit_tables DATA LFW_SAMPLE WEIGHTS [--cache DIR]

DATA holds lfw, AR, orl, CroppedYale and FERET_32x32.mat. Raise `DESCRIPTOR_VERSION` afterwards.
"""

import argparse
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import NormalDist

import numpy as np
from joblib import Memory

from fewface.faces.batch import FaceBatch
from fewface.matching import impostors
from fewface.matching.descriptors import Vectors, compare
from fewface.matching.fusion import ANCHOR, Fusion
from fewface.matching.impostors import ImpostorTable
from fewface.models import texture
from fewface.models.registry import load_models
from fewface.runtime.batching import batches
from fewface.runtime.threads import side_by_side
from scripts import development
from scripts.discriminants import Labels, design_texture, whitening

TEXTURE_BANDS = (0, 4, 16, 64, 160, 400, 1024, 1040, 1120)
OTHER_BANDS = (0, 8, 32, 64)
EVERYDAY = "LFW"
# The weight of a kind in the regression: of a real one, of everyday photos, of an imitated one.
REAL_WEIGHT, EVERYDAY_WEIGHT, IMITATED_WEIGHT = 500, 2500, 6
RIDGE = 30
# Too low a bias lets strangers in, so it counts as so many times worse than too high a one.
CAUTION = 4
# Added to the bias for each unit of log distance past that of everyday photos.
DOUBT = 0.15
MOST_A_KIND = 1500
TAIL_RATE = 1e-4


@dataclass(frozen=True)
class Faces:
    labels: Labels
    view: np.ndarray
    cells: np.ndarray
    appearance: np.ndarray
    embedded: dict[str, np.ndarray]
    """By each pretrained embedder; NaN for views that it never meets."""


def gather(data: Path, sample: Path, weights: Path) -> Faces:
    return described(development.samples(data, sample, weights), weights)


def described(samples: Sequence[development.Sample], weights: Path) -> Faces:
    embedders = {name: one for name, one in load_models(weights).embedders.items() if one.files}

    def describe(few: Sequence[development.Sample]) -> list[np.ndarray]:
        batch, met = FaceBatch([one.face for one in few]), few[0].view in ("pretrained", "imitated")
        rows = (
            own.embed(batch, False) if met else np.full((len(few), own.size), np.nan, np.float32)
            for own in embedders.values()
        )
        return [batch.texture, batch.appearance, *rows]

    views = sorted({one.view for one in samples})
    by_view = [[one for one in samples if one.view == view] for view in views]
    parts = side_by_side(describe, [few for own in by_view for few in batches(own, 8)])
    cells, appearance, *rows = map(np.concatenate, zip(*parts, strict=True))
    person, kind, view = np.array([one[:3] for own in by_view for one in own]).T
    labels = Labels(np.unique(person, return_inverse=True)[1], kind, view != "imitated")
    return Faces(labels, view, cells, appearance, dict(zip(embedders, rows, strict=True)))


def halves(labels: Labels) -> list[tuple[np.ndarray, np.ndarray]]:
    """Twice: rows to fit on, and rows of other people. These meet other imitations too."""
    people = labels.person % 2
    kinds = np.array([zlib.crc32(kind.encode()) for kind in labels.kind])
    fitted = [(people == half) & (labels.is_real | (kinds % 2 == half)) for half in (0, 1)]
    return [(fitted[half], people != half) for half in (0, 1)]


def fit_table(
    table: ImpostorTable, rows: np.ndarray, whitened: np.ndarray, faces: Faces, used: np.ndarray
) -> ImpostorTable:
    """`whitened` comes from fits that never saw the row's person, and compares within a half."""
    labels, unit = faces.labels, whitened / np.linalg.norm(whitened, axis=1, keepdims=True)
    groups = [
        np.random.default_rng(0).permutation(np.flatnonzero(own))[:MOST_A_KIND]
        for kind in np.unique(labels.kind)
        for _, half in halves(labels)
        for view in np.unique(faces.view[used])
        if (own := used & half & (labels.kind == kind) & (faces.view == view)).sum() > 8
    ]
    is_everyday = used & (labels.kind == EVERYDAY)
    targets, weights = np.full((len(rows), 2), np.nan), np.zeros(len(rows))
    for own in groups:
        scores, same = unit[own] @ unit[own].T, labels.person[own, None] == labels.person[own]
        impostor, mates = scores[~same], same & ~np.eye(len(own), dtype=bool)
        targets[own, 0] = np.log(np.mean(impostor.clip(0) ** 4)) / 4
        genuine = (scores * mates).sum(axis=1) / np.where(
            mates.any(axis=1), mates.sum(axis=1), np.nan
        )
        targets[own, 1] = np.log(((genuine - impostor.mean()) / impostor.std()).clip(1))
        weight = REAL_WEIGHT if labels.is_real[own[0]] else IMITATED_WEIGHT
        weight = EVERYDAY_WEIGHT if is_everyday[own[0]] else weight
        weights[own] = (
            weight / len(own) / len(set(faces.view[used & (labels.kind == labels.kind[own[0]])]))
        )

    traits = table.traits(rows, whitened, faces.appearance)
    scales = traits[used].std(axis=0)
    covariance = np.cov((traits[is_everyday] / scales).T) + 0.01 * np.eye(len(scales))
    table = replace(
        table,
        everyday_mean=traits[is_everyday].mean(axis=0),
        everyday_whitening=np.linalg.cholesky(np.linalg.inv(covariance)) / scales[:, None],
    )
    predictors = table.predictors(traits)
    bias = _regress(predictors, targets[:, 0], weights, np.where(is_everyday, 1, CAUTION))
    bias[-3:-1] += DOUBT, -DOUBT / 2
    regression = np.column_stack([bias, _regress(predictors, targets[:, 1], weights, 1)])
    usual = np.median(predictors[is_everyday] @ regression, axis=0)
    regression[-1] -= usual
    table = replace(table, regression=regression, usual_strength=float(np.exp(usual[1])))
    everyday = [own for own in groups if is_everyday[own[0]]]
    return _scaled(table, rows, whitened, faces, everyday)


def _regress(
    predictors: np.ndarray, targets: np.ndarray, weights: np.ndarray, caution: np.ndarray | int
) -> np.ndarray:
    """Ridge regression in which a prediction that is too low weighs `caution` times more."""
    known = np.isfinite(targets) & (weights > 0)
    X, y, caution = predictors[known], targets[known], np.broadcast_to(caution, len(known))[known]
    penalty, low = RIDGE * np.diag(X.var(axis=0)), np.zeros(len(y), bool)
    for _ in range(5):
        weighted = X.T * weights[known] * np.where(low, caution, 1)
        solution = np.linalg.solve(weighted @ X + penalty, weighted @ y)
        low = X @ solution < y
    return solution


def _scaled(
    table: ImpostorTable,
    rows: np.ndarray,
    whitened: np.ndarray,
    faces: Faces,
    everyday: list[np.ndarray],
) -> ImpostorTable:
    """With the deviation and the tail that impostors have among everyday photos."""
    scores = []
    for own in everyday:
        as_fitted = _AlreadyWhitened(**asdict(table), given=whitened[own])
        vectors = Vectors.of(Fusion([as_fitted]).describe([rows[own]], faces.appearance[own]))
        people = faces.labels.person[own]
        scores.append(compare(vectors, vectors)[people[:, None] != people])
    anchor, rare = np.quantile(np.concatenate(scores), [0.99, 1 - TAIL_RATE])
    tail = np.log(rare / anchor) / np.log(-NormalDist().inv_cdf(TAIL_RATE) / ANCHOR)
    return replace(table, deviation=table.deviation * anchor / ANCHOR, tail=max(float(tail), 1.0))


@dataclass(frozen=True)
class _AlreadyWhitened(ImpostorTable):
    given: np.ndarray | None = None

    def whitened(self, rows: np.ndarray) -> np.ndarray:
        return self.given


def _blank(whitened: np.ndarray, faces: Faces, bands: Sequence[int]) -> ImpostorTable:
    everyday = whitened[(faces.labels.kind == EVERYDAY) & np.isfinite(whitened[:, 0])]
    spread = np.var(everyday / np.linalg.norm(everyday, axis=1, keepdims=True), axis=0)
    return ImpostorTable(spread, len(spread) ** -0.5, bands=np.array(bands))


def fit_texture(faces: Faces) -> tuple[texture.Filters, ImpostorTable]:
    held_out = np.empty((len(faces.view), texture.Texture.size), np.float32)
    for fitted, others in halves(faces.labels):
        _, project = design_texture(faces.cells[fitted], faces.labels.take(fitted))
        held_out[others] = project(faces.cells[others])
    filters, _ = design_texture(faces.cells, faces.labels)
    table = _blank(held_out, faces, TEXTURE_BANDS)
    return filters, fit_table(table, held_out, held_out, faces, faces.view != "jittered")


def fit_pretrained(rows: np.ndarray, faces: Faces) -> ImpostorTable:
    used, held_out = np.isfinite(rows[:, 0]), np.empty_like(rows)
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    for fitted, others in halves(faces.labels):
        mean, matrix = whitening(unit[fitted & used], faces.labels.take(fitted & used))
        held_out[others] = (unit[others] - mean) @ matrix
    mean, matrix = whitening(unit[used], faces.labels.take(used))
    table = fit_table(_blank(held_out, faces, OTHER_BANDS), rows, held_out, faces, used)
    return replace(table, mean=mean, whitening=matrix)


def save_filters(filters: texture.Filters) -> None:
    arrays = {}
    for name, values in filters.items():
        arrays[name] = values
        if name.endswith(("filters", "shared", "sided")):
            step = np.abs(values).max(axis=-2, keepdims=True) / 127
            # The axes are read column by column.
            rounded = np.rint(values / step).astype(np.int8, order="F" if values.ndim == 2 else "C")
            arrays |= {name: rounded, f"{name}.step": step}
    np.savez(Path(texture.__file__).with_name("texture.npz"), **arrays)


def save_table(name: str, table: ImpostorTable) -> None:
    arrays = {key: np.asarray(value) for key, value in asdict(table).items() if value is not None}
    arrays = {key: own.astype(np.float32) if key != "bands" else own for key, own in arrays.items()}
    np.savez(Path(impostors.__file__).with_name("tables") / name, **arrays)
    print(f"{name}: strength {table.usual_strength:.2f}, tail {table.tail:.2f}")


def fit_and_save(faces: Faces) -> None:
    filters, table = fit_texture(faces)
    save_filters(filters)
    save_table("texture", table)
    for name, rows in faces.embedded.items():
        save_table(name, fit_pretrained(rows, faces))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "lfw_sample", "weights"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--cache", help="a folder in which to keep the described faces")
    args = parser.parse_args()
    fit_and_save(
        Memory(args.cache, verbose=0).cache(gather)(args.data, args.lfw_sample, args.weights)
    )


if __name__ == "__main__":
    main()
