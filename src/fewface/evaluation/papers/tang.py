"""The experiments of Tang et al., on low-rank and sparse dictionaries."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fewface.evaluation.dataset import Dataset
from fewface.evaluation.papers import inspection
from fewface.evaluation.papers.study import Experiment, Settings, Source, Study, photos
from fewface.evaluation.protocols import (
    AR_CLEAN,
    AR_CLEAN_FIRST,
    Split,
    ar_occlusion,
    ar_unbalanced,
    first_shots,
    random_shots,
)
from fewface.evaluation.reports import charts
from fewface.evaluation.reports.page import Chart, Section
from fewface.features.registry import make_features

TITLE = (
    "Tang et al., Learning Low-Rank Class-Specific Dictionary and Sparse Intra-Class Variant "
    "Dictionary for Face Recognition"
)
SETS = ("ar", "feret", "frgc", "lfw")

SHAPES = {"ar": (44, 40), "feret": (44, 40), "frgc": (50, 50), "lfw": (80, 64)}
METHODS = ("lrc", "rlrc2", "src", "mfl", "esrc", "rlrc1", "lrsesc")
# The six of the paper's Friedman test.
RANKED = METHODS[1:]
FEW_SPLITS, MANY_SPLITS = 5, 20
AR_SHOTS = (2, 3, 4, (2, 5))
SHOTS = {"feret": (2, 3, (1, 3), (2, 4), (1, 4)), "frgc": (2, 3)}
LFW_SHOTS = 10
# One penalty for every method, chosen for these features on other LFW people.
LFW_ALPHA = 0.1
RANDOM_FACE_SHOTS = (4, 5, 6, 7, 8)
UNBALANCED_P = (1, 10, 20, 30, 40)
OCCLUDED_P = (1, 10, 20, 30, 40)
SCENARIOS = ("sunglasses", "scarf", "sunglasses+scarf")
SWEEPS = {
    "sparsity": ("λ1, robust PCA's weight on the errors", (0.012, 0.018, 0.023, 0.03, 0.045)),
    "alpha": ("λ2, the lasso's penalty", (1e-4, 5e-4, 1e-3, 1e-2, 1e-1)),
}


def run(study: Study, dataset: Dataset) -> list[Section]:
    """Record the paper's tables in `study` and return its figures."""
    small = dataset.resized(SHAPES[study.set_name])
    pixels = Source("pixels", small, make_features("pixels"))
    if study.set_name == "ar":
        sections = _ar(study, pixels, Source("random", dataset, make_features("random")))
    elif study.set_name == "lfw":
        source = Source("blocklda", small, make_features("blocklda", image_shape=small.image_shape))
        settings = {f"first {photos(LFW_SHOTS)}": first_shots(small.names, LFW_SHOTS)}
        text = (
            "Gabor and LBP features, reduced by LDA on the enrolled photos; the rest are probes. "
            f"Every method's penalty is {LFW_ALPHA}."
        )
        methods = {name: study.method(name, alpha=LFW_ALPHA) for name in METHODS}
        study.table("Recognition rate", text, [source], settings, methods)
        return []
    else:
        repeats = study.repeats(FEW_SPLITS if study.set_name == "feret" else MANY_SPLITS)
        settings = {
            photos(m): random_shots(small.names, m, **repeats) for m in SHOTS[study.set_name]
        }
        text = "A few photos a person are enrolled at random; the rest are probes."
        study.table("Recognition rate", text, [pixels], settings, _methods(study))
        split = settings[photos(3)][0]
        sections = [
            inspection.dictionaries(study, pixels, split),
            inspection.codes(study, pixels, split, "3 photos"),
        ]
    return [*sections, _ranks(study.experiments)]


def _methods(study: Study, *others: str) -> dict[str, Any]:
    return {name: study.method(name) for name in (*others, *METHODS)}


def _ar(study: Study, pixels: Source, random_faces: Source) -> list[Section]:
    names, numbers = pixels.dataset.names, pixels.dataset.columns["number"]
    n_people, few = len(set(names)), study.repeats(FEW_SPLITS)

    clean = np.flatnonzero(np.isin(numbers, AR_CLEAN))
    eligible = np.isin(numbers[clean], AR_CLEAN_FIRST)
    undersampled = {
        photos(m): [
            Split(clean[split.training], clean[split.gallery], clean[split.probes])
            for split in random_shots(names[clean], m, eligible=eligible, **few)
        ]
        for m in AR_SHOTS
    }
    text = "Clean photos of the first sitting are enrolled; the other clean ones are probes."
    study.table("Few photos", text, [pixels], undersampled, _methods(study))

    sizes = [p for p in UNBALANCED_P if p <= n_people]
    unbalanced = {f"unbalanced p={p}": ar_unbalanced(names, numbers, p, **few) for p in sizes}
    text = (
        "p people enrol 7 photos and the others one; the clean second sitting gives the probes. "
        "SRC's printed figure is LRSE+SC's less the lead that the paper states."
    )
    table = study.table("Unbalanced", text, [pixels], unbalanced, _methods(study, "lrsc"))
    against_p = [_against(table, sizes, "People with 7 photos, p")]

    sizes = [p for p in OCCLUDED_P if p <= n_people]
    occluded = {}
    for scenario in SCENARIOS:
        settings = {
            f"{scenario} p={p}": ar_occlusion(names, numbers, scenario.split("+"), p, **few)
            for p in sizes
        }
        text = (
            "Everyone enrols the clean first sitting, and p people also one photo a disguise. "
            "The probes are the clean second sitting and the other disguised photos."
        )
        table = study.table(scenario.capitalize(), text, [pixels], settings, _methods(study))
        against_p.append(_against(table, sizes, "People enrolled in disguise, p"))
        occluded[scenario] = list(settings.values())[:2][-1][0]

    many = study.repeats(MANY_SPLITS)
    settings = {photos(m): random_shots(names, m, **many) for m in RANDOM_FACE_SHOTS}
    text = "540 random projections; any of a person's 26 photos may be enrolled."
    study.table("Random faces", text, [random_faces], settings, _methods(study))

    most_unbalanced, splits = list(unbalanced.items())[-1]
    swept = {"2 photos": undersampled[photos(2)][:1], "sunglasses": [occluded["sunglasses"]]}
    return [
        Section("Accuracy against p", charts=against_p),
        Section(
            "The two lambdas",
            "LRSE+SC on one split of each experiment, with the other lambda at its default.",
            charts=[_sweep(study, pixels, swept, parameter) for parameter in SWEEPS],
        ),
        inspection.dictionaries(study, pixels, splits[0]),
        inspection.codes(study, pixels, splits[0], most_unbalanced),
        inspection.codes(study, pixels, occluded["sunglasses"], "sunglasses"),
    ]


def _against(table: Experiment, sizes: Sequence[int], x_label: str) -> Chart:
    means: dict[str, list[float]] = {}
    for entry in table.entries:
        means.setdefault(entry.method, []).append(entry.curve.best.mean())
    # Methods that every table has come first, so that each keeps its colour.
    ordered = dict.fromkeys([*METHODS, *means])
    return charts.lines(table.title, {name: (sizes, means[name]) for name in ordered}, x_label)


def _sweep(study: Study, source: Source, settings: Settings, parameter: str) -> Chart:
    title, values = SWEEPS[parameter]
    estimators = {value: study.method("lrsesc", **{parameter: value}) for value in values}
    curves = study.measure(title, source, settings, estimators)
    series = {
        setting: (values, [curves[setting, value].best.mean() for value in values])
        for setting in settings
    }
    return charts.lines(f"Accuracy against {title}", series, title, log_x=True)


def _ranks(experiments: Sequence[Experiment]) -> Section:
    entries = [entry for experiment in experiments for entry in experiment.entries]
    means = [[e.curve.best.mean() for e in entries if e.method == method] for method in RANKED]
    return charts.rank_section(RANKED, np.transpose(means), "columns of the tables above")
