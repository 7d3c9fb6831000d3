"""The `fewface` command.

Command modules import the library inside their functions, so that `--help` loads no NumPy.
"""

import sys
import warnings
from typing import Annotated

import typer

from fewface.cli import enrolment, evaluation, identification, inspection, serve, weights
from fewface.cli.console import configure_output, notices, tell_warning
from fewface.errors import OUT_OF_MEMORY, FewFaceError

FAILED = 1

app = typer.Typer(
    help="Identify faces from one to five photos a person, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fewface {version('fewface')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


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
    configure_output(errors="backslashreplace")  # A terminal may lack the letters of a name.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = tell_warning
            app()
    except (FewFaceError, OSError, MemoryError) as error:
        notices.print(f"Error: {_in_words(error)}")
        sys.exit(FAILED)


def _in_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.strerror:
        file = error.filename2 or error.filename
        return f"{file}: {error.strerror}." if file else f"{error.strerror}."
    return str(error)
