"""The `fewface` command.

Command modules import the library inside their functions, so that `--help` loads no NumPy.
"""

import sys

import typer

from fewface.cli import enrolment, evaluation, identification, inspection, serve, weights
from fewface.cli.console import notices
from fewface.errors import FewFaceError

FAILED = 1

app = typer.Typer(
    help="Identify faces from one to five photos a person, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

# One line a command, in the order that --help shows.
app.command()(inspection.demo)
app.command()(enrolment.enrol)
app.command("enroll", hidden=True)(enrolment.enrol)
app.command()(identification.identify)
app.command()(identification.explain)
app.command()(identification.find)
app.command()(identification.sort)
app.command()(identification.group)
app.command()(serve.serve)
app.command()(inspection.people)
app.command()(enrolment.remove)
app.command()(enrolment.rename)
app.command()(enrolment.move)
app.command()(inspection.audit)
app.command()(inspection.threshold)
app.command()(enrolment.strangers)
app.command()(enrolment.rebuild)
app.command()(evaluation.evaluate)
app.command()(evaluation.reproduce)
app.command()(weights.weights)


def main() -> None:
    try:
        app()
    except (FewFaceError, OSError) as error:
        notices.print(f"Error: {error}")
        sys.exit(FAILED)
