"""Arguments, options and messages that the gallery's commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, TypeVar

import click

from fewface.cli.console import notice
from fewface.cli.weights import offer_weights
from fewface.errors import SMALLEST_FACE
from fewface.names import printable

if TYPE_CHECKING:
    from fewface.gallery import Gallery

NONE_USABLE = 1
SOME_SKIPPED = 3


PATH = click.Path(path_type=Path)

Command = TypeVar("Command", bound=Callable[..., None])


class Looking(TypedDict):
    """The options of `looking`, which go to the library as they are."""

    cropped: bool
    false_accept: float | None
    min_face: int | None


def _rate(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise click.BadParameter("write a share, as in 0.01, or a percentage, as in 1%") from None


def _without_sidecars(_: click.Context, __: object, paths: tuple[str, ...]) -> tuple[str, ...]:
    """A shell's `party/*` names them too."""
    from fewface.images.formats import SIDECAR

    return tuple(own for own in paths if not SIDECAR.fullmatch(own) or Path(own).is_dir()) or paths


flag = partial(click.option, is_flag=True)
file = partial(click.option, type=PATH, metavar="FILE")
folder = partial(click.option, type=PATH, metavar="DIR")
# Strings, so that a file is reported as it was typed.
paths = partial(click.argument, "paths", nargs=-1, metavar="[PATH]...", callback=_without_sidecars)

gallery = click.argument("gallery", type=PATH, help="The gallery's file.")
photo_paths = paths(required=True, metavar="PATH...", help="Photos and folders.")
any_paths = paths(help="Photos and folders. Default: all that was scanned.")
out = partial(folder, "--out", help="The folder to write into.")
person_id = click.option("--id", "person_id", metavar="ID", help="Your own ID for the person.")
name = click.argument("name", help="An enrolled person's name or ID.")
cropped = flag("--cropped", help="Each photo is already cut to one face.")
min_face = click.option(
    "--min-face",
    type=click.IntRange(SMALLEST_FACE),
    metavar="PIXELS",
    show_default="by photo size",
    help="The smallest face to find.",
)
false_accept = click.option(
    "--false-accept",
    type=_rate,
    metavar="RATE",
    show_default="the gallery's, at first 0.01",
    help="The share of strangers that may be given a name.",
)
as_json = flag("--json", "as_json", help="Print JSON.")
as_csv = flag("--csv", "as_csv", help="Print CSV.")
weights = folder("--weights", help="A folder of pretrained weights.")
no_weights = flag("--no-weights", help="Use no pretrained weights.")
device = click.option("--device", default="cpu", help="cpu or cuda.")
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Read the photos on this Dask cluster."
)


def looking(command: Command) -> Command:
    return cropped(false_accept(min_face(command)))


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
        raise click.BadParameter(f"{' and '.join(given)} cannot be used together")


def weights_choice(weights: Path | None, no_weights: bool) -> Path | bool | None:
    at_most_one(weights=weights, no_weights=no_weights)
    return False if no_weights else weights


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def tell(file: str, message: str) -> None:
    notice(printable(f"{file}: {message}"))


def tell_each(messages: dict[str, str]) -> None:
    for file, message in messages.items():
        tell(file, message)


def finish(skipped: int, total: int) -> None:
    """Exit with the code that says how many files could be used."""
    if skipped:
        raise click.exceptions.Exit(NONE_USABLE if skipped == total else SOME_SKIPPED)
