"""The commands `evaluate` and `reproduce`."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fewface.cli.console import notices, print_json, results, track
from fewface.features.registry import CLASS_NAMES as FEATURE_NAMES
from fewface.methods.registry import CLASS_NAMES, DEFAULT_METHOD

if TYPE_CHECKING:
    from fewface.evaluation.reports import page

COLUMN_WIDTH = 22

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
            "or a CSV list of paths and names."
        ),
    ],
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            show_default=DEFAULT_METHOD,
            help=f"Repeat to compare: {', '.join(CLASS_NAMES)}; "
            "or your own classifier, as file.py:Name or package.module:Name.",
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
        int, typer.Option(min=1, metavar="N", help="Random splits to average over.")
    ] = 20,
    seed: Seed = 0,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML report with charts.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    weights: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The pretrained weights for --features embedding."),
    ] = None,
    device: Device = "cpu",
    scheduler: Scheduler = None,
) -> None:
    """Compare methods on labelled faces, enrolling a few photos a person at random."""
    from fewface.evaluation import compare, load_dataset
    from fewface.evaluation.reports.page import check_destination

    if report:
        check_destination(report)
    methods = list(dict.fromkeys(method or [DEFAULT_METHOD]))
    _extend_import_path(methods)
    dataset = load_dataset(data, track=track)
    _tell([dataset.summary, *dataset.notes])
    with redirect_stdout(sys.stderr):  # What a user's classifier prints is no result.
        comparison = compare(
            dataset,
            methods,
            features=features or ["pixels"],
            shots=shots or None,
            n_splits=splits,
            seed=seed,
            strangers=report is not None,
            device=device,
            weights=weights,
            scheduler=scheduler,
            track=track,
        )
    _tell(comparison.notes[len(dataset.notes) :])
    if as_json:
        print_json(comparison.summary())
    else:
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
    if report:
        comparison.write_report(report)
        notices.print(f"Wrote {report}")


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
    notices.print(f"Wrote {done.csv_path} and {done.report_path}")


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
