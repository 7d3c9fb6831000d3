"""Rerun a paper on the user's own copy of one of its data sets."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from fewface.errors import InputError
from fewface.evaluation.journal import Journal
from fewface.evaluation.papers import tang, yan
from fewface.evaluation.papers.sets import PaperSet, load_set
from fewface.evaluation.papers.study import Entry, Experiment, Study
from fewface.evaluation.reports.export import export_page
from fewface.evaluation.reports.page import Cell, Page, Section, Table, write_whole
from fewface.evaluation.reports.typesetting import as_csv
from fewface.evaluation.trials import spread
from fewface.progress import Track, silent
from fewface.runtime.devices import namespace

PAPERS = {"yan": yan, "tang": tang}
JOURNAL_NAME = "progress.sqlite"


@dataclass(frozen=True)
class Reproduction:
    """`rows` are those of the CSV file; `page` is the report, whose parts are in `export_path`."""

    rows: list[dict[str, Any]]
    page: Page
    csv_path: Path
    report_path: Path
    export_path: Path


def reproduce(
    paper: str,
    dataset: str,
    path: str | PathLike[str],
    out: str | PathLike[str],
    *,
    n_splits: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    scheduler: str | None = None,
    track: Track = silent,
) -> Reproduction:
    """Run `paper`'s experiments on `dataset`, found at `path`, and write them under `out`.

    Results that `out` already holds for the same photos, settings and code are not recomputed.
    Each experiment is repeated as often as in the paper, or `n_splits` times.
    """
    if paper not in PAPERS:
        raise InputError(f"Unknown paper {paper!r}: choose {' or '.join(PAPERS)}.")
    experiments = PAPERS[paper]
    if dataset not in experiments.SETS:
        sets = ", ".join(experiments.SETS)
        raise InputError(
            f"{paper.capitalize()} et al. ran nothing on {dataset}: choose from {sets}."
        )
    namespace(device)
    photos = load_set(paper, dataset, Path(path), track)
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    journal = Journal(folder / JOURNAL_NAME)
    study = Study(paper, dataset, journal, n_splits, seed, device, scheduler, track)
    figures = experiments.run(study, photos.dataset)

    rows = [
        {"paper": paper, "dataset": dataset, "experiment": experiment.title}
        | _row(entry, photos.comparable)
        for experiment in study.experiments
        for entry in experiment.entries
    ]
    tables = [_section(experiment, photos) for experiment in study.experiments]
    subtitle = f"{experiments.TITLE}. {photos.dataset.summary}; seed {seed}. {photos.caveat}"
    title = f"{paper.capitalize()} et al. on {dataset.upper()}"
    page = Page(title, subtitle.strip(), tables + figures, photos.dataset.notes)
    done = Reproduction(
        rows, page, *(folder / f"{paper}-{dataset}{end}" for end in (".csv", ".html", ""))
    )
    write_whole(done.csv_path, as_csv(rows))
    page.write(done.report_path)
    export_page(page, done.export_path)
    return done


def _row(entry: Entry, comparable: bool) -> dict[str, Any]:
    percents = entry.curve.best
    return {
        "features": entry.features,
        "setting": entry.setting,
        "method": entry.method,
        "accuracy_percent": round(float(percents.mean()), 2),
        "sd_percent": round(spread(percents), 2),
        "printed_percent": entry.printed,
        "comparison": ""
        if entry.printed is None
        else ("comparable" if comparable else "not comparable"),
        "splits": len(percents),
        "dimension": entry.curve.dimension,
        "printed_dimension": entry.printed_dimension,
    }


def _section(experiment: Experiment, photos: PaperSet) -> Section:
    several = len({entry.features for entry in experiment.entries}) > 1
    columns: dict[str, list[Entry]] = {}
    for entry in experiment.entries:
        heading = f"{entry.features}, {entry.setting}" if several else entry.setting
        columns.setdefault(heading, []).append(entry)
    best = [max(entry.curve.best.mean() for entry in column) for column in columns.values()]
    rows = [
        [Cell(row[0].method), *map(_cell, row, best)] for row in zip(*columns.values(), strict=True)
    ]
    n_splits = len(experiment.entries[0].curve.best)
    measure = (
        "on one split" if n_splits == 1 else f"and its standard deviation over {n_splits} splits"
    )
    return Section(
        experiment.title,
        f"{experiment.text} Rank-1 accuracy in percent {measure}.",
        Table(["Method", *columns], rows),
        flag="" if photos.comparable else "not comparable with the paper",
        records=[_row(entry, photos.comparable) for entry in experiment.entries],
    )


def _cell(entry: Entry, best: float) -> Cell:
    percents, dimension = entry.curve.best, entry.curve.dimension
    details = [f"± {spread(percents):.1f}"] * (len(percents) > 1) + [f"({dimension})"] * bool(
        dimension
    )
    printed = "" if entry.printed is None else f"printed {entry.printed:.2f}"
    mean = percents.mean()
    return Cell(f"{mean:.2f}", " ".join(details), printed, best=bool(np.isclose(mean, best)))
