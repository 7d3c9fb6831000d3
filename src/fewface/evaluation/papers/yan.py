"""The experiments of Yan et al., on correlation filters."""

from dataclasses import replace

import numpy as np

from fewface.evaluation.dataset import Dataset
from fewface.evaluation.papers.sets import CAS_PEAL_SIZES
from fewface.evaluation.papers.study import Experiment, Settings, Source, Study, photos
from fewface.evaluation.protocols import Split, random_shots, unseen_people
from fewface.evaluation.reports import charts
from fewface.evaluation.reports.page import Section
from fewface.evaluation.sharing import SpanFeatures
from fewface.evaluation.trials import fit_split
from fewface.features.registry import make_features

TITLE = (
    "Yan et al., An Effective Unconstrained Correlation Filter and Its Kernelization "
    "for Face Recognition"
)
SETS = ("ar", "feret", "frgc", "lfw", "cas-peal")

SHAPE = (64, 64)
SHOTS = (2, 3)
SPLITS = 20
SPLITS_A_SWEEP = 5
METHODS = (
    *("eigenface", "fisherface", "mgmd", "laplacianface", "otf"),
    *("uotf", "uootf", "erkda", "kotf", "kuootf"),
)
SWEEPS: dict[str, tuple[str, tuple[str, ...], list[float]]] = {
    "ws": ("Trade-off weight ws", ("otf", "uotf", "uootf"), [i / 10 for i in range(1, 10)]),
    "delta": ("Width of the RBF kernel", ("erkda", "kotf", "kuootf"), [1, 2, 3, 4, 6, 8, 10]),
}
CAVEATS = (
    "As in the paper, a subspace is shown at its best dimension (in brackets) on the probes, "
    "which flatters it. Our kernel methods first whiten by the within-person scatter; "
    "'kuootf, plain' does not, as in the paper."
)


def run(study: Study, dataset: Dataset) -> list[Section]:
    """Record the paper's tables in `study` and return its figures."""
    small = dataset.resized(SHAPE)
    equalised = make_features("equalised").transform(small.pixels)
    small = replace(small, images=equalised.reshape(small.images.shape))
    gabor = make_features("gabor", image_shape=SHAPE, device=study.device)
    pixels = Source("equalised", small, make_features("pixels"), SpanFeatures)
    sources = [pixels, Source("gabor", small, gabor, SpanFeatures)]
    methods = {name: study.method(name) for name in METHODS}
    methods["kuootf, plain"] = study.method("kuootf", whiten=False, noise=2e-4)
    methods["eigenface, whitened"] = study.method("eigenface", whiten=True, metric="cosine")

    if study.set_name == "cas-peal":
        settings = _cas_peal_settings(dataset)
        text = "Methods learn from the training set; the gallery has one photo a person."
    else:
        settings = {photos(m): random_shots(small.names, m, **study.repeats(SPLITS)) for m in SHOTS}
        text = "A few photos a person are enrolled at random; the rest are probes."
    table = study.table("Recognition rate", f"{text} {CAVEATS}", sources, settings, methods)

    if study.set_name not in ("ar", "cas-peal"):
        study.table(
            "Unseen people",
            "The paper's CAS-PEAL design on this set: methods learn from half the people, and "
            f"the other half are enrolled from one photo each. {CAVEATS}",
            sources,
            {"1 photo": unseen_people(small.names, 1, **study.repeats(SPLITS))},
            methods,
        )
    first_split = next(iter(settings.values()))[0]
    sections = [_origin_outputs(study, pixels, first_split), _dimensions(table)]
    if study.set_name == "ar":
        sections += [_sweep(study, pixels, settings, parameter) for parameter in SWEEPS]
    return sections


def _cas_peal_settings(dataset: Dataset) -> Settings:
    lists = {key: dataset.columns[key] for key in CAS_PEAL_SIZES if key in dataset.columns}
    training, gallery = (np.flatnonzero(lists.pop(key)) for key in ("training", "gallery"))
    # The paper's average is over probes, not over probe sets.
    lists["average"] = np.any(list(lists.values()), axis=0)
    return {key: [Split(training, gallery, np.flatnonzero(mask))] for key, mask in lists.items()}


def _origin_outputs(study: Study, source: Source, split: Split) -> Section:
    X, names = source.features.for_split(split), source.dataset.names
    trained = np.unique(names[split.training])
    probe = split.probes[np.isin(names[split.probes], trained).argmax()]
    drawn = []
    for name in ("uotf", "uootf"):
        outputs = fit_split(study.method(name), X, names, split).transform(X[[probe]])[0]
        own = np.flatnonzero(trained == names[probe])
        drawn.append(charts.stems(name, outputs, "Person's filter", "Origin output", right=own))
    text = "Every filter's output for the first probe, over the largest. Its own person is green."
    return Section("Origin outputs", text, charts=drawn)


def _dimensions(table: Experiment) -> Section:
    columns: dict[str, dict[str, tuple[np.ndarray, np.ndarray]]] = {}
    for entry in table.entries:
        if entry.curve.dimension:
            series = columns.setdefault(f"{entry.features}, {entry.setting}", {})
            series[entry.method] = entry.curve.dimensions, entry.curve.percents.mean(axis=0)
    drawn = [charts.lines(column, series, "Dimension") for column, series in columns.items()]
    return Section("Dimension of the subspace", charts=drawn)


def _sweep(study: Study, source: Source, settings: Settings, parameter: str) -> Section:
    title, names, values = SWEEPS[parameter]
    few = {setting: splits[:SPLITS_A_SWEEP] for setting, splits in settings.items()}
    estimators = {
        (name, value): study.method(name, **{parameter: value})
        for name in names
        for value in values
    }
    curves = study.measure(title, source, few, estimators)
    drawn = [
        charts.lines(
            f"{source.name}, {setting}; {len(splits)} split(s)",
            {
                name: (values, [curves[setting, (name, value)].best.mean() for value in values])
                for name in names
            },
            title,
        )
        for setting, splits in few.items()
    ]
    return Section(title, charts=drawn)
