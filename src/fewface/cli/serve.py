"""`fewface serve`."""

import os
from contextlib import suppress
from pathlib import Path

import click

from fewface.cli import options
from fewface.cli.console import notice
from fewface.cli.options import open_gallery, weights_choice

# Not an option, since a command line shows in every user's list of processes.
TOKEN_VARIABLE = "FEWFACE_TOKEN"


@click.command
@options.gallery
@click.argument(
    "folders",
    nargs=-1,
    metavar="[FOLDER]...",
    help="Photos that the page may scan, beside those scanned before.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="0 takes any that is free.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help=f"Any but loopback demands a token: ${TOKEN_VARIABLE}, or a new one.",
)
@options.weights
@options.no_weights
@options.device
def serve(
    gallery: Path,
    folders: tuple[str, ...],
    port: int,
    host: str,
    weights: Path | None,
    no_weights: bool,
    device: str,
) -> None:
    """Open a gallery as a web page and a JSON API."""
    from fewface.web import Server

    opened = open_gallery(gallery, weights_choice(weights, no_weights), device)
    server = Server(opened, host, port, os.environ.get(TOKEN_VARIABLE), folders)
    if not opened.exists():
        notice(f"There is no gallery at {gallery} yet: the first enrolment or scan creates it.")
    notice("Open this address in a browser. Ctrl+C stops the server.")
    print(server.link, flush=True)
    with suppress(KeyboardInterrupt):
        server.run()
