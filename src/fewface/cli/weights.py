"""`fewface weights`, and offering them to a new user."""

import shlex
import sys
from pathlib import Path

import click

from fewface.cli.console import notice, track
from fewface.errors import UnavailableError

GAIN = "Pretrained weights name far more people in everyday photos."


@click.command
@click.argument(
    "folder",
    type=click.Path(path_type=Path),
    required=False,
    metavar="[DIR]",
    help="Where to keep them, for use with --weights. Default: your data folder.",
)
def weights(folder: Path | None) -> None:
    """Download YuNet and SFace (11 MB), which name far more people in everyday photos."""
    from fewface.models.weights import fetch_weights

    home = fetch_weights(folder, track)
    print(f"The weights are in {home}, checked by SHA-256.")
    notice("New galleries use them" + (" if given --weights." if folder else "."))
    notice(f"To upgrade a gallery: fewface rebuild GALLERY --weights {shlex.quote(str(home))}")


def offer_weights(*, may_ask: bool = True) -> None:
    """Ask a person at a terminal. A script is only told what it is missing."""
    from fewface.models.weights import download_size, fetch_weights

    size = f"{download_size() / 10**6:.0f} MB"
    if not (may_ask and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        notice(f"{GAIN} None are installed: 'fewface weights' downloads them ({size}).")
    elif click.confirm(f"{GAIN} Download them from OpenCV's model zoo ({size})?", True, err=True):
        try:
            fetch_weights(track=track)
        except UnavailableError as error:
            notice(f"{error}\nGoing on without them. 'fewface weights' tries again.")
