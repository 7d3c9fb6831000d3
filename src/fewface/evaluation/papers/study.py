"""Run a paper's experiments, resuming what is already done, and keep their figures."""

import csv
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from importlib.resources import files
from typing import Any, TypeVar

import numpy as np

from fewface.evaluation.dataset import Dataset
from fewface.evaluation.journal import Journal, fingerprint
from fewface.evaluation.metrics import Matches
from fewface.evaluation.protocols import Split
from fewface.evaluation.sharing import SharedFeatures
from fewface.evaluation.trials import fit_split, run_trial
from fewface.methods.registry import make_method
from fewface.progress import Track
from fewface.runtime.cluster import run_jobs

Key = TypeVar("Key", bound=Hashable)
# The splits of each column of a table.
Settings = Mapping[str, Sequence[Split]]

DIMENSIONS = (10, 20, 30, 40, 50, 60, 80, 100, 120, 150, 200, 250, 300, 400, 600, 800, 1200)


@dataclass(eq=False)
class Source:
    """Features of a data set, computed only if some result is still missing."""

    name: str
    dataset: Dataset
    transformer: Any
    sharing: type[SharedFeatures] = SharedFeatures

    @cached_property
    def features(self) -> SharedFeatures:
        return self.sharing(self.dataset, self.transformer)

    @cached_property
    def key(self) -> str:
        data = self.dataset
        return fingerprint(data.images, data.names, self.transformer, self.sharing.__name__)


@dataclass(frozen=True, eq=False)
class Curve:
    """Accuracy in percent, (n_splits, n_dimensions); most methods have one column and no size."""

    percents: np.ndarray
    dimensions: np.ndarray

    @property
    def best(self) -> np.ndarray:
        """Each split's accuracy at the dimension with the best mean on the probes."""
        return self.percents[:, self._best_column]

    @property
    def dimension(self) -> int | None:
        return int(self.dimensions[self._best_column]) or None

    @property
    def _best_column(self) -> int:
        return int(self.percents.mean(axis=0).argmax())


@dataclass(frozen=True, eq=False)
class Entry:
    """One cell of a table: our figures and, if it survives, the paper's."""

    features: str
    setting: str
    method: str
    curve: Curve
    printed: float | None
    printed_dimension: int | None


@dataclass(frozen=True, eq=False)
class Experiment:
    title: str
    text: str
    entries: list[Entry]


@dataclass(eq=False)
class Study:
    paper: str
    set_name: str
    journal: Journal
    n_splits: int | None
    seed: int
    device: str
    scheduler: str | None
    track: Track
    experiments: list[Experiment] = field(default_factory=list)

    def repeats(self, in_the_paper: int) -> dict[str, Any]:
        """The arguments that make a protocol repeat as the paper's did, unless told otherwise."""
        n_splits = in_the_paper if self.n_splits is None else self.n_splits
        return {"n_splits": n_splits, "seed": self.seed}

    def method(self, name: str, **parameters: Any) -> Any:
        return make_method(name, device=self.device).set_params(**parameters)

    def table(
        self,
        title: str,
        text: str,
        sources: Sequence[Source],
        settings: Settings,
        methods: Mapping[str, Any],
    ) -> Experiment:
        """Measure every method in every setting on every source, and record the table."""
        entries = []
        for source in sources:
            for (setting, method), curve in self.measure(title, source, settings, methods).items():
                cell = (self.paper, self.set_name, source.name, setting, method)
                printed = _printed().get(cell, (None, None))
                entries.append(Entry(source.name, setting, method, curve, *printed))
        self.experiments.append(Experiment(title, text, entries))
        return self.experiments[-1]

    def measure(
        self, title: str, source: Source, settings: Settings, estimators: Mapping[Key, Any]
    ) -> dict[tuple[str, Key], Curve]:
        keys: dict[tuple[str, Key], list[str]] = {}
        plan = []
        for setting, splits in settings.items():
            for split in splits:
                place = fingerprint(source.key, split.training, split.gallery, split.probes)
                missing = {}
                for label, estimator in estimators.items():
                    key = fingerprint(place, type(estimator).__name__, estimator.get_params())
                    keys.setdefault((setting, label), []).append(key)
                    if key not in self.journal.results:
                        missing[key] = estimator
                if missing:
                    plan.append((split, missing))
        if plan:
            done = run_jobs(partial(_run_split, source.features), plan, self.scheduler)
            for results in self.track(done, f"{title} ({source.name})", len(plan)):
                self.journal.record(results)
        return {cell: self._curve(cell_keys) for cell, cell_keys in keys.items()}

    def _curve(self, keys: list[str]) -> Curve:
        results = np.array([self.journal.results[key] for key in keys])
        return Curve(100 * results[..., 1], results[..., 0].max(axis=0))


def photos(count: int | tuple[int, int]) -> str:
    """The name of a setting, as the table of printed figures has it."""
    return f"{count} photos" if isinstance(count, int) else "{} to {} photos".format(*count)


def _run_split(
    features: SharedFeatures, work: tuple[Split, dict[str, Any]]
) -> dict[str, list[tuple[int, float]]]:
    split, estimators = work
    X = features.for_split(split)
    return {key: _accuracies(one, X, features.names, split) for key, one in estimators.items()}


def _accuracies(
    estimator: Any, X: np.ndarray, names: np.ndarray, split: Split
) -> list[tuple[int, float]]:
    """(dimension, accuracy) pairs: one, or for a subspace one for each of `DIMENSIONS`."""
    if "n_components" not in estimator.get_params():
        return [(0, run_trial(estimator, X, names, split).matches.accuracy)]
    model = fit_split(estimator, X, names, split)
    sizes = np.minimum(DIMENSIONS, model.gallery_.shape[1]).tolist()
    distinct = sorted(set(sizes))
    accuracies = {
        size: Matches.from_scores(scores, model.classes_, names[split.probes]).accuracy
        for size, scores in zip(
            distinct, model.scores_by_dimension(X[split.probes], distinct), strict=True
        )
    }
    return [(size, accuracies[size]) for size in sizes]


@cache
def _printed() -> dict[tuple[str, ...], tuple[float, int | None]]:
    """The papers' figures, by paper, data set, features, setting and method."""
    rows = csv.reader(files(__package__).joinpath("printed.csv").read_text().splitlines()[1:])
    return {
        tuple(cell): (float(percent), int(dimension) if dimension else None)
        for *cell, percent, dimension in rows
    }
