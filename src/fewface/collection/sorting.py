"""Copies of photos, in a folder for each person in them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fewface.collection.copies import Contents, Output
from fewface.collection.naming import IGNORED
from fewface.collection.viewing import Shown, View
from fewface.images.tags.sidecars import sidecars
from fewface.progress import Track


@dataclass
class Sorted:
    """`copied` counts each person's files. Those `unnamed` show faces, but nobody with a name."""

    copied: Counter[str] = field(default_factory=Counter)
    unnamed: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)


def sort_files(view: View, folders: Mapping[str, str], output: Output, track: Track) -> Sorted:
    """`folders` are by people's labels."""
    report, naming = Sorted(skipped=view.skipped), view.naming
    for shown in track(view.shown, "Copying", len(view.shown)):
        rows = [row for row in view.rows(shown) if naming.state[row] != IGNORED]
        labels = {who.label for who in map(naming.identity, rows) if who}
        copy_file(shown, (folders[label] for label in sorted(labels)), output)
        report.copied.update(labels)
        if rows and not labels:
            report.unnamed.append(shown.name)
    return report


def copy_file(shown: Shown, folders: Iterable[str], output: Output) -> None:
    """With its sidecars, dates and permissions, into these folders and out of any others."""
    original = Path(shown.path)
    names = (str(Path(folder, original.name)) for folder in folders)
    copies = output.put(shown.version, dict.fromkeys(names, original), original.stat())
    put_sidecars(shown, copies, {own.name: own for own in sidecars(original)}, output)


def put_sidecars(
    shown: Shown, copies: Iterable[Path], contents: Mapping[str, Contents], output: Output
) -> None:
    """Named after each copy, which may have been given a number."""
    original = Path(shown.path)
    beside = {
        str(
            copy.with_name(copy.stem + name.removeprefix(original.stem)).relative_to(output.folder)
        ): own
        for copy in copies
        for name, own in contents.items()
    }
    output.put(f"{shown.version} sidecars", beside, original.stat())
