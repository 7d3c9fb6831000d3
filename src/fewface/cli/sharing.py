"""The commands that make something of a collection: lists, copies, tags and reports."""

from pathlib import Path
from typing import Unpack

import click

from fewface.cli import options
from fewface.cli.console import notice, print_json, print_table_csv, track
from fewface.cli.options import counted, open_gallery
from fewface.cli.rows import place_of
from fewface.names import printable


@click.command
@options.gallery
@options.name
@options.any_paths
@options.folder("--copy-to", help="Also copy the photos here.")
@options.looking
def find(
    gallery: Path,
    name: str,
    paths: tuple[str, ...],
    copy_to: Path | None,
    **looking: Unpack[options.Looking],
) -> None:
    """List the photos and videos that show a person."""
    with open_gallery(gallery) as opened:
        label = opened.person(name).identity.label
        found = opened.find(name, paths, copy_to=copy_to, track=track, **looking)
    options.tell_each(found.skipped)
    for file in found.files:
        print(printable(file))
    notice(f"{label} is in {counted(len(found.files), 'photo')}.")


@click.command
@options.gallery
@options.any_paths
@options.out(required=True)
@options.looking
def sort(
    gallery: Path, paths: tuple[str, ...], out: Path, **looking: Unpack[options.Looking]
) -> None:
    """Copy photos into a folder for each person in them. The originals stay as they are."""
    with open_gallery(gallery) as opened:
        done = opened.sort(paths, out=out, track=track, **looking)
    options.tell_each(done.skipped | dict.fromkeys(done.unnamed, "Only unknown faces."))
    for name, count in sorted(done.copied.items()):
        print(f"{name}: {counted(count, 'photo')}")
    if done.unnamed:
        notice(f"Not copied: {counted(len(done.unnamed), 'photo')} of unknown faces alone.")


@click.command
@options.gallery
@options.any_paths
@options.out(help="Write copies here with the tags inside, as Lightroom needs.")
def tag(gallery: Path, paths: tuple[str, ...], out: Path | None) -> None:
    """Write the names as face tags for photo managers, in sidecars. Originals are never changed."""
    with open_gallery(gallery) as opened:
        done = opened.tag(paths, out=out, track=track)
    options.tell_each(done.failed)
    written = (
        counted(len(done.files), "copy", "copies") if out else counted(len(done.files), "sidecar")
    )
    print(f"Tagged {counted(done.faces, 'face')} in {written}.")
    if done.nameless:
        print(f"Also copied {counted(len(done.nameless), 'photo')} in which nobody is named.")
    options.finish(len(done.failed), len(done.failed) + len(done.files) + len(done.nameless))


@click.command
@options.gallery
@options.any_paths
@options.flag("--by-day", help="A column for each date taken.")
@options.looking
@options.as_json
@options.as_csv
def attendance(
    gallery: Path,
    paths: tuple[str, ...],
    by_day: bool,
    as_json: bool,
    as_csv: bool,
    **looking: Unpack[options.Looking],
) -> None:
    """Say who is present in photos and videos, who is only suggested, and who is absent."""
    options.at_most_one(json=as_json, csv=as_csv)
    with open_gallery(gallery) as opened:
        report = opened.attendance(paths, track=track, **looking)
    options.tell_each(report.skipped)
    if as_json:
        print_json(report.as_dict())
    elif as_csv:
        print_table_csv(report.table(by_day))
    else:
        rows = [["", *report.days]] if by_day else []
        for own in report.people:
            face = f"face {own.face.id}, " if own.face and own.face.id else ""
            cells = (
                own.days.values()
                if by_day
                else [own.status, face + place_of(own.face.as_dict()) if own.face else ""]
            )
            rows.append([own.person.label, *cells])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    (notice if as_json or as_csv else print)(f"{counted(report.unknown, 'unknown face')}.")


@click.command
@options.gallery
@options.any_paths
@options.out(required=True)
@click.option("--only", multiple=True, metavar="NAME", help="Cover only this person; repeatable.")
@click.option(
    "--except",
    "except_for",
    multiple=True,
    metavar="NAME",
    help="Cover all but this person; repeatable.",
)
def blur(
    gallery: Path,
    paths: tuple[str, ...],
    out: Path,
    only: tuple[str, ...],
    except_for: tuple[str, ...],
) -> None:
    """Copy photos with faces covered: by default, those of everyone who is not enrolled."""
    options.at_most_one(only=only, **{"except": except_for})
    with open_gallery(gallery) as opened:
        done = opened.blur(
            paths, out=out, only=only or None, except_for=except_for or None, track=track
        )
    options.tell_each(done.skipped)
    covered = counted(sum(map(len, done.covered.values())), "face")
    print(f"Covered {covered} in {counted(len(done.copies), 'photo')}, saved in {out}.")
    if done.sheets:
        more = f" and {len(done.sheets) - 1} more" if len(done.sheets) > 1 else ""
        notice(f"No detector finds every face. Before publishing, check {done.sheets[0]}{more}.")
    if done.others:
        notice(
            f"{out} also holds {counted(len(done.others), 'file')} that this run did not check, "
            f"such as {printable(done.others[0].name)}."
        )
    options.finish(len(done.skipped), len(done.skipped) + len(done.copies))


@click.command
@options.gallery
@click.argument("out", type=options.PATH, metavar="DIR", help="A new folder.")
@click.option("--person", metavar="NAME", help="Only what is held of this person.")
def export(gallery: Path, out: Path, person: str | None) -> None:
    """Write the people as plain folders and a manifest."""
    with open_gallery(gallery) as opened:
        print(
            f"Exported {counted(opened.export(out, person=person, track=track), 'face')} to {out}."
        )


@click.command("import")
@options.gallery
@click.argument(
    "source", type=options.PATH, help="An export, as a folder or a ZIP, or another gallery."
)
@options.flag("--join", help="Take people of one name, with no ID, for one person.")
@options.weights
@options.no_weights
def import_(
    gallery: Path, source: Path, join: bool, weights: Path | None, no_weights: bool
) -> None:
    """Add the people of an export, or merge another gallery's in. A clash changes nothing."""
    with options.open_or_start(gallery, weights, no_weights) as opened:
        done = opened.import_from(source, join=join, track=track)
    people, photos = counted(done.people, "person", "people"), counted(done.photos, "photo")
    strangers = f", with {counted(done.strangers, 'face')} of strangers" if done.strangers else ""
    print(f"Added {people} and {photos}{strangers}; {done.already:,} already there.")
