"""Arguments, options and messages that the gallery's commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewface.cli.console import notices
from fewface.cli.weights import offer_weights
from fewface.names import printable

if TYPE_CHECKING:
    from fewface.gallery import Gallery

NONE_USABLE = 1
SOME_SKIPPED = 3


def _rate(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise typer.BadParameter("write a share, as in 0.01, or a percentage, as in 1%") from None


def without_sidecars(paths: list[str] | None) -> list[str] | None:
    """A shell's `party/*` names them too."""
    from fewface.images.formats import SIDECAR

    return [own for own in paths or () if not SIDECAR.fullmatch(own) or Path(own).is_dir()] or paths


GalleryFile = Annotated[Path, typer.Argument(metavar="GALLERY", help="The gallery's file.")]
# Strings, so that a file is reported as it was typed.
PhotoPaths = Annotated[
    list[str], typer.Argument(metavar="PATH", callback=without_sidecars, help="Photos and folders.")
]
ScannedPaths = Annotated[
    list[str] | None, typer.Argument(metavar="PATH", help="Only these files and folders.")
]
AnyPaths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="PATH",
        callback=without_sidecars,
        help="Photos and folders. Default: all that was scanned.",
    ),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")]
PersonId = Annotated[
    str | None, typer.Option("--id", metavar="ID", help="Your own ID for the person.")
]
Name = Annotated[str, typer.Argument(metavar="NAME", help="An enrolled person's name or ID.")]
Cropped = Annotated[bool, typer.Option("--cropped", help="Each photo is already cut to one face.")]
MinFace = Annotated[
    int | None,
    typer.Option(
        min=20, metavar="PIXELS", show_default="by photo size", help="The smallest face to find."
    ),
]
FalseAccept = Annotated[
    float | None,
    typer.Option(
        parser=_rate,
        metavar="RATE",
        show_default="the gallery's, at first 0.01",
        help="The share of strangers that may be given a name.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
WeightsFolder = Annotated[
    Path | None, typer.Option("--weights", metavar="DIR", help="A folder of pretrained weights.")
]
NoWeights = Annotated[bool, typer.Option("--no-weights", help="Use no pretrained weights.")]
Device = Annotated[str, typer.Option(help="cpu or cuda.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Read the photos on this Dask cluster.")
]


def open_gallery(path: Path, weights: Path | bool | None = None, device: str = "cpu") -> "Gallery":
    from fewface.gallery import Gallery

    gallery = Gallery(path, weights=weights, device=device)
    # Refuses a folder or a photo now: with arguments swapped, the other would get the blame.
    gallery.exists()
    return gallery


def open_or_start(
    path: Path, weights: Path | None, no_weights: bool, device: str = "cpu"
) -> "Gallery":
    gallery = open_gallery(path, weights_choice(weights, no_weights), device)
    if gallery.would_lack_weights():
        offer_weights()
    return gallery


def at_most_one(**flags: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in flags.items() if value]
    if len(given) > 1:
        raise typer.BadParameter(f"{' and '.join(given)} cannot be used together")


def weights_choice(weights: Path | None, no_weights: bool) -> Path | bool | None:
    at_most_one(weights=weights, no_weights=no_weights)
    return False if no_weights else weights


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def tell(file: str, message: str) -> None:
    notices.print(printable(f"{file}: {message}"))


def tell_each(messages: dict[str, str]) -> None:
    for file, message in messages.items():
        tell(file, message)


def finish(skipped: int, total: int) -> None:
    """Exit with the code that says how many files could be used."""
    if skipped:
        raise typer.Exit(NONE_USABLE if skipped == total else SOME_SKIPPED)
