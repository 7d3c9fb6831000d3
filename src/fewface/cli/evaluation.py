"""The commands `evaluate` and `reproduce`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fewface.cli import options
from fewface.cli.console import notice, print_json, track
from fewface.features.registry import CLASS_NAMES as FEATURE_NAMES
from fewface.methods.registry import CLASS_NAMES, DEFAULT_METHOD

if TYPE_CHECKING:
    from fewface.evaluation import Comparison, PairComparison

SPLITS = 20
PAPERS = click.Choice(["yan", "tang"], case_sensitive=False)
DATASETS = click.Choice(["ar", "feret", "frgc", "lfw", "cas-peal"], case_sensitive=False)

splits = partial(click.option, "--splits", type=click.IntRange(1), metavar="N")
seed = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Seed of the random splits."
)
device = click.option(
    "--device", default="cpu", help="cpu, or cuda for the features and methods that can."
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run the splits on this Dask cluster."
)


@click.command
@click.argument(
    "data",
    type=options.PATH,
    help="A folder of folders of photos, a public set's folder, a .mat or .npz file, "
    "a CSV list of paths and names, or a CSV of pairs.",
)
@options.file("--pairs", help="Verify these pairs of DATA's photos: LFW's format, or a CSV.")
@click.option(
    "--method",
    multiple=True,
    metavar="NAME",
    show_default=f"{DEFAULT_METHOD}; for pairs, gallery",
    help=f"Repeat to compare: {', '.join(CLASS_NAMES)}; "
    "gallery, for the gallery's whole recogniser; or your own classifier, as "
    "file.py:Name or package.module:Name. For pairs: gallery or cosine.",
)
@click.option(
    "--features",
    multiple=True,
    metavar="NAME",
    show_default="pixels",
    help=f"Repeat to compare: {', '.join(FEATURE_NAMES)}.",
)
@click.option(
    "--shots",
    type=click.IntRange(1),
    multiple=True,
    metavar="M",
    show_default="1, 2 and 3",
    help="Photos enrolled a person; repeatable.",
)
@splits(show_default=str(SPLITS), help="Random splits to average over.")
@seed
@click.option(
    "--groups", metavar="COLUMN", help="Also give the errors of each group in this column."
)
@options.file("--report", help="Also write an HTML report with charts.")
@options.out(help="Also write each table as CSV and LaTeX, each figure as SVG and PDF.")
@options.flag("--json", "as_json", help="Print JSON, not a table.")
@options.folder("--weights", help="The pretrained weights for gallery and embedding.")
@options.no_weights
@device
@scheduler
def evaluate(
    data: Path,
    pairs: Path | None,
    method: tuple[str, ...],
    features: tuple[str, ...],
    shots: tuple[int, ...],
    splits: int | None,
    seed: int,
    groups: str | None,
    report: Path | None,
    out: Path | None,
    as_json: bool,
    weights: Path | None,
    no_weights: bool,
    device: str,
    scheduler: str | None,
) -> None:
    """Compare methods on labelled faces: identify from a few photos a person, or verify pairs."""
    from fewface import evaluation
    from fewface.evaluation.reports.page import check_destination, check_folder

    chosen_weights = options.weights_choice(weights, no_weights)
    if report:
        check_destination(report)
    if out:
        check_folder(out)
    methods = list(dict.fromkeys(method))
    comparison: Comparison | PairComparison
    if pairs or evaluation.is_pairs_file(data):
        for flag, value in {"--shots": shots, "--splits": splits, "--scheduler": scheduler}.items():
            if value:
                raise click.BadParameter(f"{flag} does not apply to pairs")
        loaded = evaluation.load_pairs(pairs or data, data if pairs else None, seed=seed)
        _tell([loaded.summary, *(told := loaded.notes)])
        comparison = evaluation.compare_pairs(
            loaded,
            methods or ["gallery"],
            features=features,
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
    else:
        from fewface.cli.tables import print_comparison

        print_comparison(comparison)
    if report:
        comparison.write_report(report)
        notice(f"Wrote {report}")
    if out:
        notice(f"Wrote {len(comparison.export(out))} files in {out}")


def _extend_import_path(methods: Sequence[str]) -> None:
    """Let a user's classifier import from the working folder and from beside its own file."""
    for method in methods:
        if method.lower() not in CLASS_NAMES:
            sys.path += [str(Path(method.rpartition(":")[0]).parent.resolve()), str(Path.cwd())]


@click.command
@click.argument("paper", type=PAPERS, help="The paper.")
@click.argument("dataset", type=DATASETS, help="One of its data sets.")
@click.argument("path", type=options.PATH, help="Your own copy of that set.")
@options.out(default="fewface-results", help="Where results go; a run resumes from them.")
@splits(show_default="the paper's", help="Random splits of each experiment.")
@seed
@device
@scheduler
def reproduce(
    paper: str,
    dataset: str,
    path: Path,
    out: Path,
    splits: int | None,
    seed: int,
    device: str,
    scheduler: str | None,
) -> None:
    """Rerun a paper's tables and figures, with its printed results beside ours."""
    from fewface import evaluation
    from fewface.cli.tables import print_sections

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
    print_sections(done.page.sections)
    notice(f"Wrote {done.csv_path}, {done.report_path} and the files in {done.export_path}")


def _tell(notes: Sequence[str]) -> None:
    for note in notes:
        notice(note)
