"""Where the command line writes: results to standard output, all else to standard error."""

import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from fewface.cli.remedies import with_remedy
from fewface.names import printable
from fewface.progress import Item

# Rich's markup and emoji codes are off so that a name such as "[bold]" stays text.
AS_TEXT: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}


def notice(text: str) -> None:
    if sys.stderr:  # If it is closed, `print` would put the notice among the results.
        print("\n".join(map(printable, text.expandtabs().split("\n"))), file=sys.stderr)


def track(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """A progress bar, on a terminal only. Notices appear above it."""
    if total < 2 or not (sys.stderr and sys.stderr.isatty()):
        return items
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, soft_wrap=True, **AS_TEXT)
    return progress.track(items, description, total, console=console, transient=True)


def tell_warning(message: Warning | str, *_: object, **__: object) -> None:
    """As `warnings.showwarning`: one line, and once, though a classifier may warn at every fit."""
    _tell_once(f"Warning: {with_remedy(message, getattr(message, 'cause', None))}")


@cache
def _tell_once(text: str) -> None:
    notice(text)


def print_json(items: list[dict[str, Any]] | dict[str, Any]) -> None:
    print(json.dumps(items, indent=2, allow_nan=False))


def configure_output(**settings: Any) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**settings)


def print_csv(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    print_table_csv(chain([columns], ([row.get(column) for column in columns] for row in rows)))


def print_table_csv(rows: Iterable[Sequence[object]]) -> None:
    from fewface.lists.tables import write_table

    configure_output(encoding="utf-8")
    write_table(rows, sys.stdout)
