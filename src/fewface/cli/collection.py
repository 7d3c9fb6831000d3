"""The commands that scan a collection and review its faces."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack, get_args

import click

from fewface.cli import options
from fewface.cli.console import notice, print_csv, print_json, track
from fewface.cli.options import counted, open_gallery
from fewface.cli.rows import place_of
from fewface.names import printable
from fewface.recognition.rows import FACE_COLUMNS, csv_row

if TYPE_CHECKING:
    from fewface.gallery import Gallery, ScannedFace

State = Literal["confirmed", "named", "suggested", "unknown", "ignored"]

face_ids = click.argument(
    "ids", nargs=-1, required=True, metavar="FACE...", help="Ids of faces or groups."
)
as_person = click.option("--name", metavar="NAME", help="A person's name or ID.")


@click.command
@options.gallery
@options.photo_paths
@options.cropped
@options.min_face
@options.weights
@options.no_weights
@options.scheduler
def scan(
    gallery: Path,
    paths: tuple[str, ...],
    cropped: bool,
    min_face: int | None,
    weights: Path | None,
    no_weights: bool,
    scheduler: str | None,
) -> None:
    """Remember the faces of photos and videos. Only new and changed files are looked at."""
    with options.open_or_start(gallery, weights, no_weights) as opened:
        done = opened.scan(
            paths, cropped=cropped, min_face=min_face, scheduler=scheduler, track=track
        )
        options.tell_each(done.failed | done.warnings)
        counts = {key: getattr(done, key) for key in ("changed", "moved", "unchanged", "missing")}
        parts = [
            f"{count:,} {key}"
            for key, count in (counts | {"skipped": len(done.failed)}).items()
            if count
        ]
        tags = f", and read {counted(done.tags, 'tag')}" if done.tags else ""
        print(
            f"{', '.join([counted(done.new, 'new file'), *parts])}. "
            f"Found {counted(done.faces, 'new face')}{tags}."
        )
        if done.missing:
            notice("Missing files stay remembered until 'fewface forget --missing'.")
        if done.new or done.changed:
            _tell_states(opened)
    options.finish(len(done.failed), len(done.failed) + done.new + sum(counts.values()))


def _tell_states(gallery: "Gallery") -> None:
    overview = gallery.overview()
    states = ", ".join(f"{count:,} {state}" for state, count in overview.faces.items() if count)
    if states:
        print(f"Faces: {states}; {counted(overview.groups, 'group')} without a name.")


@click.command
@options.gallery
@click.argument("paths", nargs=-1, metavar="[PATH]...", help="Only these files and folders.")
@click.option(
    "--person", metavar="NAME", help="Only those confirmed, named or suggested as this person."
)
@click.option(
    "--state",
    type=click.Choice(get_args(State), case_sensitive=False),
    help="Only these. Suggestions come most telling first.",
)
@click.option("--group", metavar="ID", help="Only this group's.")
@options.as_json
@options.as_csv
def faces(
    gallery: Path,
    paths: tuple[str, ...],
    person: str | None,
    state: State | None,
    group: str | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """List the scanned faces, each with its id, state and name."""
    options.at_most_one(json=as_json, csv=as_csv)
    with open_gallery(gallery) as opened:
        found = opened.scanned_faces(paths, person=person, state=state, group=group)
    if as_json:
        print_json([face.as_dict() for face in found])
    elif as_csv:
        print_csv(FACE_COLUMNS, (csv_row(face.as_dict()) for face in found))
    else:
        for face in found:
            print(_line(face))
        notice(f"{counted(len(found), 'face')}.")


def _line(face: "ScannedFace") -> str:
    who = ""
    if face.name or face.state == "suggested":
        best = face.candidates[0]
        who = f" {best.identity.label}" + (
            f" ({best.score:.3g})" if face.state != "confirmed" else ""
        )
    elif face.fault and face.state == "unknown":
        who = f", too {face.fault} to judge"
    group = f", in group {face.group}" if face.group else ""
    return printable(f"{face.id}  {place_of(face.as_dict())}: {face.state}{who}{group}")


@contextmanager
def _reviewed(path: Path) -> Iterator["Gallery"]:
    """Says if anyone came or went, so that a mistyped name shows at once."""
    with open_gallery(path) as opened:
        before = opened.count_people()
        yield opened
        if (gone := before - opened.count_people()) > 0:
            notice(f"{counted(gone, 'person', 'people')} had no other photo, and went too.")
        elif gone:
            notice(f"That added {counted(-gone, 'person', 'people')} to the gallery.")


@click.command
@options.gallery
@face_ids
@as_person
@options.person_id
def confirm(gallery: Path, ids: tuple[str, ...], name: str | None, person_id: str | None) -> None:
    """Confirm faces or groups as whom they are taken for or, with --name, as anyone."""
    with _reviewed(gallery) as opened:
        print(f"Confirmed {counted(opened.confirm(ids, name, person_id=person_id), 'face')}.")


@click.command
@options.gallery
@face_ids
@as_person
def reject(gallery: Path, ids: tuple[str, ...], name: str | None) -> None:
    """Say that faces or groups are not whom they are taken for or, with --name, not that person."""
    with _reviewed(gallery) as opened:
        print(f"Rejected {counted(opened.reject(ids, name), 'face')}.")


@click.command
@options.gallery
@face_ids
def ignore(gallery: Path, ids: tuple[str, ...]) -> None:
    """Leave faces or groups out of all naming and reports."""
    with _reviewed(gallery) as opened:
        print(f"Ignored {counted(opened.ignore(ids), 'face')}.")


@click.command
@options.gallery
@click.argument("ids", nargs=-1, metavar="[FACE]...", help="Clear these instead.")
def undo(gallery: Path, ids: tuple[str, ...]) -> None:
    """Take back the last confirm, reject or ignore, or every decision on some faces."""
    with _reviewed(gallery) as opened:
        print(f"Took back the decision on {counted(opened.undo(ids or None), 'face')}.")


@click.command
@options.gallery
@click.argument("photo", help="A scanned photo.")
@click.argument("box", help="Left,top,width,height in the upright photo.")
@as_person
def add_face(gallery: Path, photo: str, box: str, name: str | None) -> None:
    """Add a face that the scan missed."""
    try:
        numbers = [float(part) for part in box.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter("write BOX as four numbers, as in 410,220,90,110") from None
    with _reviewed(gallery) as opened:
        print(_line(opened.add_face(photo, numbers, name)))


@click.command
@options.gallery
@options.photo_paths
@options.flag("--missing", help="Only the files that are no longer there.")
def forget(gallery: Path, paths: tuple[str, ...], missing: bool) -> None:
    """Erase what was remembered of some files and folders. The files stay as they are."""
    with _reviewed(gallery) as opened:
        print(f"Forgot {counted(opened.forget(paths, missing=missing), 'file')}.")


@click.command
@options.gallery
@options.any_paths
@options.out(default="unknown-faces")
@click.option(
    "--name", multiple=True, metavar="GROUP=NAME", help="Name a group's faces; repeatable."
)
@options.looking
def group(
    gallery: Path,
    paths: tuple[str, ...],
    out: Path,
    name: tuple[str, ...],
    **looking: Unpack[options.Looking],
) -> None:
    """Gather the faces without a name that recur, to see them and name each group at once."""
    if any("=" not in given for given in name):
        raise click.BadParameter(
            "write --name GROUP=NAME, as in g12=Grace; a run without it lists the groups"
        )
    names = dict(given.split("=", 1) for given in name)
    with open_gallery(gallery) as opened:
        files = opened.files_outside(paths, out) if paths else ()
        groups = opened.groups(files, track=track, **looking)
        for key, count in opened.name_groups(groups, names).items():
            print(f"Enrolled {counted(count, 'face')} as {names[key]}.")
        if names:
            return
        for found in groups:
            likely = f", perhaps {found.likely.identity.label}" if found.likely else ""
            print(
                f"{found.id}: {counted(found.size, 'face')}{likely}, "
                f"shown in {opened.save_group(found, out)}"
            )
    if not groups:
        notice("No unknown face recurs.")
    elif paths:
        notice(f"To name a group, run this again with --name {groups[0].id}=NAME.")
    else:
        notice(f"To name a group: fewface confirm GALLERY {groups[0].id} --name NAME")
