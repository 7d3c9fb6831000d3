"""`fewface weights`, and offering them to a new user."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from fewface.cli.console import notices, track
from fewface.errors import UnavailableError

GAIN = "Pretrained weights name far more people in everyday photos."


def weights(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            help="Where to keep them, for use with --weights. Default: your data folder.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Download YuNet and SFace (11 MB), which name far more people in everyday photos."""
    from fewface.models.weights import fetch_weights

    home = fetch_weights(folder, track)
    print(f"The weights are in {home}, checked by SHA-256.")
    notices.print("New galleries use them" + (" if given --weights." if folder else "."))
    notices.print(
        f"To upgrade a gallery: fewface rebuild GALLERY --weights {shlex.quote(str(home))}"
    )


def offer_weights(*, may_ask: bool = True) -> None:
    """Ask a person at a terminal. A script is only told what it is missing."""
    from fewface.models.weights import download_size, fetch_weights

    size = f"{download_size() / 10**6:.0f} MB"
    if not (may_ask and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        notices.print(f"{GAIN} None are installed: 'fewface weights' downloads them ({size}).")
    elif typer.confirm(f"{GAIN} Download them from OpenCV's model zoo ({size})?", True, err=True):
        try:
            fetch_weights(track=track)
        except UnavailableError as error:
            notices.print(f"{error}\nGoing on without them. 'fewface weights' tries again.")
