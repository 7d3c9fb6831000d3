"""The `fewface` command.

Command modules import the library inside their functions, so that `--help` loads no NumPy.
"""

import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

from fewface.cli import (
    collection,
    enrolment,
    evaluation,
    identification,
    inspection,
    serve,
    sharing,
    weights,
)
from fewface.cli.console import configure_output, notices, tell_warning
from fewface.cli.remedies import with_remedy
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


# In the order that --help shows.
JOBS: dict[str, tuple[Callable[..., None], ...]] = {
    "Start": (inspection.demo, weights.weights, enrolment.enrol, serve.serve),
    "Review a collection": (
        collection.scan,
        collection.faces,
        collection.group,
        collection.confirm,
        collection.reject,
        collection.ignore,
        collection.add_face,
        collection.undo,
        collection.forget,
    ),
    "Take results away": (
        sharing.tag,
        sharing.find,
        sharing.sort,
        sharing.attendance,
        sharing.blur,
    ),
    "Ask about a photo": (identification.identify, identification.explain, identification.verify),
    "Look after the gallery": (
        inspection.people,
        enrolment.rename,
        enrolment.move,
        enrolment.remove,
        inspection.audit,
        inspection.threshold,
        enrolment.strangers,
        enrolment.rebuild,
        sharing.export,
        sharing.import_,
    ),
    "Research": (evaluation.evaluate, evaluation.reproduce),
}
for job, commands in JOBS.items():
    for command in commands:
        app.command(command.__name__.strip("_").replace("_", "-"), rich_help_panel=job)(command)
app.command("enroll", hidden=True)(enrolment.enrol)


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
    return with_remedy(error, getattr(error, "cause", None))
