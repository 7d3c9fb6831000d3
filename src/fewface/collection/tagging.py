"""Handing names on to photo managers, as face tags."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fewface.collection.copies import Contents, Output
from fewface.collection.sorting import put_sidecars
from fewface.collection.viewing import Shown, View
from fewface.errors import PhotoError
from fewface.images.containers.data import TagError
from fewface.images.tags.regions import Region
from fewface.images.tags.sidecars import sidecar_path, sidecars
from fewface.images.tags.writing import sidecar_bytes, with_tags, write_sidecar
from fewface.progress import Track

UNTAGGED = "Face tags are for photos, not videos."


@dataclass
class Tagged:
    """The sidecars or copies that now hold names, how many `faces` those are, and what `failed`.

    `nameless` are the other copies, of photos in which nobody is named.
    """

    files: list[Path] = field(default_factory=list)
    faces: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    nameless: list[Path] = field(default_factory=list)


def tag_files(view: View, output: Output | None, track: Track) -> Tagged:
    """Names that we wrote earlier and that no longer hold are taken out."""
    failed = {file: reason for file, reason in view.skipped.items() if reason != UNTAGGED}
    report, naming = Tagged(failed=failed), view.naming
    for shown in track(view.shown, "Tagging", len(view.shown)):
        named = ((naming.identity(row), naming.index.faces[row].box) for row in view.rows(shown))
        regions = [Region(who.name, box) for who, box in named if who]
        try:
            written = (
                _copy(shown, view.inner_path(shown), regions, output)
                if output
                else _beside(shown, regions)
            )
        except (PhotoError, OSError) as error:
            report.failed[shown.name] = getattr(error, "strerror", None) or str(error)
            continue
        if regions:
            report.files += written
            report.faces += len(regions)
        elif output:
            report.nameless += written
    return report


def _beside(shown: Shown, regions: list[Region]) -> list[Path]:
    return [write_sidecar(shown.path, regions)] if regions or sidecars(shown.path) else []


def _copy(shown: Shown, name: Path, regions: list[Region], output: Output) -> list[Path]:
    """Every photo is copied, so that the folder can stand in for the originals."""
    original = Path(shown.path)
    beside: dict[str, Contents] = {own.name: own for own in sidecars(original)}
    contents: Contents = original
    with suppress(TagError):
        contents = with_tags(original, regions)
    needs_sidecar = regions and contents is original
    try:
        if beside or needs_sidecar:
            beside = {sidecar_path(original).name: sidecar_bytes(original, regions)}
    except TagError:
        # A malformed sidecar is copied as it is, unless the names have no other place.
        if needs_sidecar:
            raise
    copies = output.put(shown.version, {str(name): contents}, original.stat())
    put_sidecars(shown, copies, beside, output)
    return copies
