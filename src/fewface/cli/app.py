"""The `fewface` command.

Command modules import the library inside their functions, so that `--help` loads no NumPy.
"""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from fewface.cli import (
    INTERRUPTED,
    collection,
    enrolment,
    evaluation,
    identification,
    inspection,
    serve,
    sharing,
    weights,
)
from fewface.cli.console import configure_output, notice, tell_warning
from fewface.cli.remedies import with_remedy
from fewface.errors import OUT_OF_MEMORY, FewFaceError

FAILED = 1

# In the order that --help shows.
JOBS: dict[str, tuple[click.Command, ...]] = {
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


@contextmanager
def _interruptible() -> Iterator[None]:
    """Click would answer Ctrl-C as it does a failure."""
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


class _Jobs(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(f"{own.name:{width}}", own.help or "") for own in commands])

    @_interruptible()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args)

    @_interruptible()
    def invoke(self, ctx: click.Context) -> Any:
        return super().invoke(ctx)


@click.group(
    cls=_Jobs,
    commands=[command for commands in JOBS.values() for command in commands],
    context_settings={"help_option_names": ["--help", "-h"], "show_default": True},
)
@click.version_option(
    package_name="fewface", message="fewface %(version)s", help="Print the version."
)
def app() -> None:
    """Identify faces from one to five photos a person, offline."""


app.add_command(enrolment.enrol, "enroll")


def main() -> None:
    configure_output(errors="backslashreplace")  # A terminal may lack the letters of a name.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = tell_warning
            app()
    except (FewFaceError, OSError, MemoryError) as error:
        notice(f"Error: {_in_words(error)}")
        sys.exit(FAILED)


def _in_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.strerror:
        file = error.filename2 or error.filename
        return f"{file}: {error.strerror}." if file else f"{error.strerror}."
    return with_remedy(error, getattr(error, "cause", None))
