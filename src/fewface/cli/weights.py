"""`fewface weights`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from fewface.cli.console import notices, results, track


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
    """Download dlib's pretrained weights (32 MB, public domain), which new galleries then use."""
    from fewface.models.weights import INSTALL_DLIB, fetch_weights

    home = fetch_weights(folder, track)
    results.print(f"The weights are in {home}, checked by SHA-256.", soft_wrap=True)
    if not find_spec("dlib"):
        notices.print(INSTALL_DLIB)
    elif folder is None:
        notices.print("New galleries will use them; `fewface rebuild` can move an old one over.")
    else:
        notices.print("Name this folder with --weights to use them.")
