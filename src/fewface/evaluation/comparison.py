"""Compare methods on one data set, over seeded few-shot splits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from fewface.errors import FewFaceError, InputError
from fewface.evaluation.dataset import Dataset
from fewface.evaluation.grid import PIXELS, Contender, Methods, make_grid
from fewface.evaluation.groups import Groups
from fewface.evaluation.protocols import Split, people_of, random_shots, with_strangers
from fewface.evaluation.recogniser import PHOTOS, DescribedPhotos, Weights
from fewface.evaluation.reports.page import Page
from fewface.evaluation.reports.reportable import Reportable
from fewface.evaluation.results import Result
from fewface.evaluation.sharing import SharedFeatures
from fewface.evaluation.trials import Outcome, run_trial
from fewface.methods.registry import DEFAULT_METHOD
from fewface.progress import Track, silent
from fewface.runtime.cluster import run_jobs
from fewface.runtime.devices import namespace

USUAL_SHOTS = (1, 2, 3)


@dataclass(frozen=True, eq=False)
class Comparison(Reportable):
    dataset: Dataset = field(repr=False)
    results: list[Result]
    notes: list[str]
    seed: int

    def summary(self) -> list[dict[str, Any]]:
        return [result.summary() for result in self.results]

    @cached_property
    def page(self) -> Page:
        # Matplotlib is slow to import, and most comparisons draw nothing.
        from fewface.evaluation.reports.comparison import comparison_page

        return comparison_page(self.dataset, self.results, self.notes, self.seed)


def compare(
    dataset: Dataset,
    methods: Methods = (DEFAULT_METHOD,),
    *,
    features: Iterable[str] = (PIXELS,),
    shots: int | Iterable[int] | None = None,
    n_splits: int = 20,
    seed: int = 0,
    strangers: bool = True,
    groups: str | None = None,
    device: str = "cpu",
    weights: Weights = None,
    recogniser: Any = None,
    scheduler: str | None = None,
    track: Track = silent,
) -> Comparison:
    """Enrol a few photos a person at random and identify the rest, with every method.

    Parameters
    ----------
    methods : iterable, or mapping from labels
        Each is a method's name, "file.py:Name", "package.module:Name" or a classifier.
        "gallery" is the gallery's whole recogniser, on the uncropped photos.
    features : iterable of str
        Every method runs on each.
    shots : int or iterable of int, optional
        Photos enrolled a person; by default, those of 1, 2 and 3 that most people can spare.
    strangers : bool
        Also run each split with a quarter of the people left out of the gallery.
    groups : str, optional
        The heading of one of `dataset.fields`, to report the errors of each group in it.
    weights : path or False, optional
        For "gallery" and the features "embedding"; by default, those that are installed.
    recogniser : optional
        What "gallery" runs, in place of a `Recogniser` with those weights.
    scheduler : str, optional
        The address of a Dask scheduler to run the splits on.
    """
    namespace(device)
    dataset = dataset.without_repeats()
    grouped = None if groups is None else Groups.from_column(dataset.fields, groups)
    grid = make_grid(
        dataset, methods, features, device=device, weights=weights, recogniser=recogniser, seed=seed
    )
    counts = np.bincount(people_of(dataset.names))
    if shots is None:
        spare = np.median(counts[counts > 1]) if counts.max() > 1 else 2
        shots = [m for m in USUAL_SHOTS if m < spare]
    elif not isinstance(shots, Iterable):
        shots = [shots]
    splits = {m: random_shots(dataset.names, m, n_splits, seed) for m in sorted(set(shots))}
    people = {m: int((counts > m).sum()) for m in splits}
    notes = [*dataset.notes, *grid.notes] + [
        f"With {m} enrolled, {len(counts) - people[m]:,} of {len(counts):,} people have no photo "
        "left to test and take no part."
        for m in splits
        if people[m] < len(counts)
    ]
    opened = {
        m: with_strangers(dataset.names, splits[m], seed=seed)
        for m in splits
        if strangers and people[m] > 1
    }
    results = {
        (contender, m): Result(
            contender.method, contender.features, m, people[m], splits[m], dataset.names, grouped
        )
        for contender in grid.contenders
        for m in splits
    }

    for name in dict.fromkeys(contender.features for contender in grid.contenders):
        contenders = [contender for contender in grid.contenders if contender.features == name]
        # Each number of shots comes up at once, so that a method which refuses one fails early.
        plan = [
            (m, group is opened, group[m][i])
            for i in range(n_splits)
            for group in (splits, opened)
            for m in group
        ]
        planned = (split for _, _, split in plan)
        done: Iterable[list[Outcome]]
        if name == PHOTOS:
            # Its networks stay on this machine.
            described = DescribedPhotos(dataset, contenders[0].estimator.recogniser, track)
            done = map(partial(_run_split, described, contenders), planned)
            notes.append(f"{contenders[0].method} fits as it scores: its probes' time covers both.")
        else:
            shared = SharedFeatures(dataset, grid.transformers[name])
            done = run_jobs(partial(_run_split, shared, contenders), planned, scheduler)
        for outcomes, (m, is_open, _) in zip(
            track(done, f"Evaluating on {name}", len(plan)), plan, strict=True
        ):
            for contender, outcome in zip(contenders, outcomes, strict=True):
                result = results[contender, m]
                (result.with_strangers if is_open else result.outcomes).append(outcome)
    return Comparison(dataset, list(results.values()), notes, seed)


def _run_split(
    features: SharedFeatures | DescribedPhotos, contenders: Sequence[Contender], split: Split
) -> list[Outcome]:
    X = features.for_split(split)
    outcomes = []
    for contender in contenders:
        try:
            estimator = contender.for_rows(X, features.image_shape)
            outcomes.append(run_trial(estimator, X, features.names, split))
        except FewFaceError:
            raise
        except ValueError as error:
            people = len(set(features.names[split.gallery]))
            raise InputError(
                f"{contender.method} failed on {len(split.gallery)} photos of {people} people: "
                f"{error}"
            ) from error
    return outcomes
