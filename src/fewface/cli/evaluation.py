"""The commands `evaluate` and `reproduce`."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fewface.cli.console import notices, print_json, results, track
from fewface.cli.options import NoWeights, weights_choice
from fewface.features.registry import CLASS_NAMES as FEATURE_NAMES
from fewface.methods.registry import CLASS_NAMES, DEFAULT_METHOD

if TYPE_CHECKING:
    from fewface.evaluation import Comparison, PairComparison
    from fewface.evaluation.reports import page

COLUMN_WIDTH = 22
SPLITS = 20

Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the random splits.")]
Device = Annotated[str, typer.Option(help="cpu, or cuda for the features and methods that can.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the splits on this Dask cluster.")
]


def evaluate(
    data: Annotated[
        Path,
        typer.Argument(
            help="A folder of folders of photos, a public set's folder, a .mat or .npz file, "
            "a CSV list of paths and names, or a CSV of pairs."
        ),
    ],
    pairs: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Verify these pairs of DATA's photos: LFW's format, or a CSV."
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            show_default=f"{DEFAULT_METHOD}; for pairs, gallery",
            help=f"Repeat to compare: {', '.join(CLASS_NAMES)}; "
            "gallery, for the gallery's whole recogniser; or your own classifier, as "
            "file.py:Name or package.module:Name. For pairs: gallery or cosine.",
        ),
    ] = None,
    features: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            show_default="pixels",
            help=f"Repeat to compare: {', '.join(FEATURE_NAMES)}.",
        ),
    ] = None,
    shots: Annotated[
        list[int] | None,
        typer.Option(
            min=1,
            metavar="M",
            show_default="1, 2 and 3",
            help="Photos enrolled a person; repeatable.",
        ),
    ] = None,
    splits: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", show_default=str(SPLITS), help="Random splits to average over."
        ),
    ] = None,
    seed: Seed = 0,
    groups: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Also give the errors of each group in this column."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML report with charts.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Also write each table as CSV and LaTeX, each figure as SVG and PDF.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    weights: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The pretrained weights for gallery and embedding."),
    ] = None,
    no_weights: NoWeights = False,
    device: Device = "cpu",
    scheduler: Scheduler = None,
) -> None:
    """Compare methods on labelled faces: identify from a few photos a person, or verify pairs."""
    from fewface import evaluation
    from fewface.evaluation.reports.page import check_destination, check_folder

    chosen_weights = weights_choice(weights, no_weights)
    if report:
        check_destination(report)
    if out:
        check_folder(out)
    methods = list(dict.fromkeys(method or []))
    comparison: Comparison | PairComparison
    if pairs or evaluation.is_pairs_file(data):
        for flag, value in {"--shots": shots, "--splits": splits, "--scheduler": scheduler}.items():
            if value:
                raise typer.BadParameter(f"{flag} does not apply to pairs")
        loaded = evaluation.load_pairs(pairs or data, data if pairs else None, seed=seed)
        _tell([loaded.summary, *(told := loaded.notes)])
        comparison = evaluation.compare_pairs(
            loaded,
            methods or ["gallery"],
            features=features or [],
            groups=groups,
            device=device,
            weights=chosen_weights,
            track=track,
        )
    else:
        _extend_import_path(methods)
        dataset = evaluation.load_dataset(data, track=track)
        _tell([dataset.summary, *(told := dataset.notes)])
        with redirect_stdout(sys.stderr):  # What a user's classifier prints is no result.
            comparison = evaluation.compare(
                dataset,
                methods or [DEFAULT_METHOD],
                features=features or ["pixels"],
                shots=shots or None,
                n_splits=splits or SPLITS,
                seed=seed,
                strangers=bool(report or out or groups),
                groups=groups,
                device=device,
                weights=chosen_weights,
                scheduler=scheduler,
                track=track,
            )
    _tell(comparison.notes[len(told) :])
    if as_json:
        print_json(comparison.summary())
    elif isinstance(comparison, evaluation.PairComparison):
        _print_verification(comparison)
    else:
        _print_identification(comparison)
    if report:
        comparison.write_report(report)
        notices.print(f"Wrote {report}")
    if out:
        notices.print(f"Wrote {len(comparison.export(out))} files in {out}")


def _print_identification(comparison: "Comparison") -> None:
    from fewface.evaluation.reports.tables import identification_groups

    rows = (
        [
            result.method,
            result.features,
            str(result.shots),
            str(result.people),
            "{accuracy:.1%} ± {accuracy_sd:.1%}".format(**result.summary()),
            f"{1000 * result.fit_seconds:,.0f}",
            f"{1000 * result.seconds_a_probe:,.3f}",
        ]
        for result in comparison.results
    )
    headings = ["Method", "Features", "Shots", "People", "Accuracy", "Fit ms", "Probe ms"]
    _print_table(headings, rows, 2)
    _print_groups(identification_groups(comparison.results))


def _print_verification(comparison: "PairComparison") -> None:
    from fewface.evaluation.reports.tables import pair_accuracy, pair_groups

    section = pair_accuracy(comparison.results)
    if table := section.table:
        _print_table(table.headings, map(_texts, table.rows), table.n_labels)
    notices.print(section.text)
    _print_groups(pair_groups(comparison.results))


def _print_groups(sections: Iterable["page.Section"]) -> None:
    """A table for each method, since one for all would be too wide for a terminal."""
    for section in sections:
        if table := section.table:
            n = table.n_labels - 1
            for labels, rows in groupby(map(_texts, table.rows), itemgetter(slice(n))):
                named = zip(table.headings, labels, strict=False)
                results.print("\n" + ", ".join(f"{heading}: {label}" for heading, label in named))
                _print_table(table.headings[n:], (row[n:] for row in rows), 1)
            notices.print(section.text)


def _texts(cells: Iterable["page.Cell"]) -> list[str]:
    return [f"{cell.text} {cell.detail}".strip() for cell in cells]


def _extend_import_path(methods: Sequence[str]) -> None:
    """Let a user's classifier import from the working folder and from beside its own file."""
    for method in methods:
        if method.lower() not in CLASS_NAMES:
            sys.path += [str(Path(method.rpartition(":")[0]).parent.resolve()), str(Path.cwd())]


def reproduce(
    paper: Annotated[
        Literal["yan", "tang"], typer.Argument(case_sensitive=False, help="The paper.")
    ],
    dataset: Annotated[
        Literal["ar", "feret", "frgc", "lfw", "cas-peal"],
        typer.Argument(case_sensitive=False, help="One of its data sets."),
    ],
    path: Annotated[Path, typer.Argument(help="Your own copy of that set.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where results go; a run resumes from them.")
    ] = Path("fewface-results"),
    splits: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", show_default="the paper's", help="Random splits of each experiment."
        ),
    ] = None,
    seed: Seed = 0,
    device: Device = "cpu",
    scheduler: Scheduler = None,
) -> None:
    """Rerun a paper's tables and figures, with its printed results beside ours."""
    from fewface import evaluation

    done = evaluation.reproduce(
        paper,
        dataset,
        path,
        out,
        n_splits=splits,
        seed=seed,
        device=device,
        scheduler=scheduler,
        track=track,
    )
    _tell([done.page.subtitle, *done.page.notes])
    for section in done.page.sections:
        if section.table:
            results.print(f"\n{section.title}" + (f" ({section.flag})" if section.flag else ""))
            _print_in_parts(section.table)
    notices.print(f"Wrote {done.csv_path}, {done.report_path} and the files in {done.export_path}")


def _tell(notes: Sequence[str]) -> None:
    for note in notes:
        notices.print(note)


def _print_in_parts(table: "page.Table") -> None:
    """Print as many columns at a time as the terminal has room for."""
    lines = [table.headings] + [
        [f"{cell.text} {cell.detail}".strip() + f"\n{cell.aside}".rstrip() for cell in row]
        for row in table.rows
    ]
    step = max(1, results.width // COLUMN_WIDTH - 1)
    for first in range(1, len(table.headings), step):
        headings, *rows = ([line[0], *line[first : first + step]] for line in lines)
        _print_table(headings, rows, 1)


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], n_labels: int) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for i, heading in enumerate(headings):
        table.add_column(heading, justify="left" if i < n_labels else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    results.print(table)
