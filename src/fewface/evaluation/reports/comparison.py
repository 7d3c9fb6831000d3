"""The report of a comparison."""

from collections import Counter
from typing import Any

import numpy as np

from fewface.evaluation.dataset import Dataset
from fewface.evaluation.reports import charts, tables
from fewface.evaluation.reports.page import Cell, Faces, Page, Section, Table, face
from fewface.evaluation.results import Result
from fewface.evaluation.trials import spread

MAX_RANK = 20
PAIRS_SHOWN = 6
FALSE_ACCEPTS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])

# Each contender's results, by rising number of shots.
ByMethod = dict[str, list[Result]]


def comparison_page(dataset: Dataset, results: list[Result], notes: list[str], seed: int) -> Page:
    several = len({result.features for result in results}) > 1
    by_method: ByMethod = {}
    for result in results:
        label = f"{result.method}, {result.features}" if several else result.method
        by_method.setdefault(label, []).append(result)
    sections = [
        _accuracy(by_method),
        _ranks_of_probes(by_method),
        _strangers(by_method),
        *tables.identification_groups(results),
        _confusions(by_method, dataset),
        _times(by_method),
    ]
    accuracies = np.column_stack(
        [np.concatenate([result.accuracies for result in row]) for row in by_method.values()]
    )
    if min(accuracies.shape) > 1:
        sections.append(charts.rank_section(list(by_method), accuracies, "splits"))
    first = results[0]
    features = "" if several else f" Features: {first.features}."
    subtitle = f"{dataset.summary}. {len(first.splits)} random split(s) from seed {seed}.{features}"
    return Page("Few-shot identification", subtitle, sections, notes)


def _enrolled(result: Result) -> str:
    return f"{result.shots} photo{'s' * (result.shots > 1)} a person"


def _columns(by_method: ByMethod) -> list[dict[str, Result]]:
    """The contenders' results for each number of shots."""
    return [
        dict(zip(by_method, column, strict=True))
        for column in zip(*by_method.values(), strict=True)
    ]


def _accuracy(by_method: ByMethod) -> Section:
    means = np.array(
        [[100 * result.accuracies.mean() for result in row] for row in by_method.values()]
    )
    best = (means == means.max(axis=0)) & (len(by_method) > 1)
    rows = [
        [Cell(label)]
        + [
            Cell(f"{means[i, j]:.1f}", f"± {100 * spread(result.accuracies):.1f}", best=best[i, j])
            for j, result in enumerate(row)
        ]
        for i, (label, row) in enumerate(by_method.items())
    ]
    first = next(iter(by_method.values()))
    shots = [result.shots for result in first]
    series = {label: (shots, row) for label, row in zip(by_method, means, strict=True)}
    chart = charts.lines("Accuracy against photos a person", series, "Photos enrolled a person")
    return Section(
        "Accuracy",
        "The share of probes, in percent, whose own person scores highest: "
        "mean and standard deviation over the splits.",
        Table(["Method", *map(_enrolled, first)], rows),
        [chart],
        records=[_record(result) for row in by_method.values() for result in row],
    )


def _record(result: Result) -> dict[str, Any]:
    figures = {key: value for key, value in result.summary().items() if key != "groups"}
    return figures | {"fit_seconds": result.fit_seconds, "probe_seconds": result.seconds_a_probe}


def _ranks_of_probes(by_method: ByMethod) -> Section:
    drawn = []
    for column in _columns(by_method):
        first = next(iter(column.values()))
        n_ranks = min(MAX_RANK, first.people)
        series = {
            label: (
                np.arange(n_ranks) + 1,
                100 * np.mean([one.matches.cmc(n_ranks) for one in result.outcomes], axis=0),
            )
            for label, result in column.items()
        }
        drawn.append(charts.lines(_enrolled(first), series, "Rank", "Probes found (%)"))
    text = "How often the right person is among the first few candidates."
    return Section("Cumulative match (CMC)", text, charts=drawn)


def _strangers(by_method: ByMethod) -> Section:
    drawn = []
    for column in _columns(by_method):
        first = next(iter(column.values()))
        if not first.with_strangers:
            continue
        fewest = min(outcome.matches.n_strangers for outcome in first.with_strangers)
        rates = FALSE_ACCEPTS[FALSE_ACCEPTS * fewest >= 1]
        series = {
            label: (100 * rates, [100 * result.miss_rate(rate) for rate in rates])
            for label, result in column.items()
        }
        caption = f"{_enrolled(first)}; {fewest} or more strangers' probes a split"
        drawn.append(
            charts.lines(caption, series, "Strangers accepted (%)", "People missed (%)", log_x=True)
        )
    text = (
        "Misses against false accepts, with a quarter of the people left out of each gallery. "
        "Each threshold is the best in hindsight. Rates too small to measure are not drawn."
    )
    return Section("Strangers", text if drawn else "Not measured.", charts=drawn)


def _confusions(by_method: ByMethod, dataset: Dataset) -> Section:
    label = max(
        by_method, key=lambda label: sum(result.accuracies.mean() for result in by_method[label])
    )
    counts: Counter[frozenset[str]] = Counter()
    examples = {}
    for result in by_method[label]:
        for split, outcome in zip(result.splits, result.outcomes, strict=True):
            wrong = outcome.matches.rank > 1
            for probe, rival in zip(split.probes[wrong], outcome.matches.rival[wrong], strict=True):
                pair = frozenset([dataset.names[probe], rival])
                counts[pair] += 1
                examples[pair] = probe, rival, split.gallery
    groups = []
    for pair, count in counts.most_common(PAIRS_SHOWN):
        probe, rival, gallery = examples[pair]
        name = dataset.names[probe]
        own, other = (gallery[dataset.names[gallery] == person][0] for person in (name, rival))
        shown = {probe: "Probe", own: f"Is {name}", other: f"Taken for {rival}"}
        pictures = [face(dataset.images[row], caption) for row, caption in shown.items()]
        groups.append(Faces(f"{count} time{'s' * (count > 1)}", pictures))
    text = f"The commonest mistakes of the best method, {label}, over all splits."
    return Section(
        "Most confused pairs", text if groups else f"{label} made no mistake.", faces=groups
    )


def _times(by_method: ByMethod) -> Section:
    column = _columns(by_method)[-1]
    fits = {label: 1000 * result.fit_seconds for label, result in column.items()}
    probes = {label: 1000 * result.seconds_a_probe for label, result in column.items()}
    return Section(
        "Time",
        f"The median over the splits with {_enrolled(next(iter(column.values())))}. "
        "Features that the methods share are not counted.",
        charts=[
            charts.bars("Fitting a gallery", fits, "Milliseconds"),
            charts.bars("Scoring one probe, in a batch", probes, "Milliseconds"),
        ],
    )
