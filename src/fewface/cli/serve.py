"""`fewface serve`."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from fewface.cli.console import notices
from fewface.cli.options import (
    Device,
    GalleryFile,
    NoWeights,
    WeightsFolder,
    open_gallery,
    weights_choice,
)

# Not an option, since a command line shows in every user's list of processes.
TOKEN_VARIABLE = "FEWFACE_TOKEN"


def serve(
    gallery: GalleryFile,
    folders: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FOLDER",
            help="Photos that the page may scan, beside those scanned before.",
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            help=f"Any but loopback demands a token: ${TOKEN_VARIABLE}, or a new one.",
        ),
    ] = "127.0.0.1",
    weights: WeightsFolder = None,
    no_weights: NoWeights = False,
    device: Device = "cpu",
) -> None:
    """Open a gallery as a web page and a JSON API."""
    from fewface.web import Server

    opened = open_gallery(gallery, weights_choice(weights, no_weights), device)
    server = Server(opened, host, port, os.environ.get(TOKEN_VARIABLE), folders or ())
    if not opened.exists():
        notices.print(
            f"There is no gallery at {gallery} yet: the first enrolment or scan creates it."
        )
    notices.print("Open this address in a browser. Ctrl+C stops the server.")
    print(server.link, flush=True)
    with suppress(KeyboardInterrupt):
        server.run()
