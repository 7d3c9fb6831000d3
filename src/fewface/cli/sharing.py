"""The commands that make something of a collection: lists, copies, tags and reports."""

from pathlib import Path
from typing import Annotated

import typer

from fewface.cli import options
from fewface.cli.console import notices, print_json, print_table_csv, track
from fewface.cli.options import counted, open_gallery
from fewface.cli.rows import place_of
from fewface.names import printable


def find(
    gallery: options.GalleryFile,
    name: options.Name,
    paths: options.AnyPaths = None,
    copy_to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy the photos here.")
    ] = None,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
) -> None:
    """List the photos and videos that show a person."""
    with open_gallery(gallery) as opened:
        label = opened.person(name).identity.label
        found = opened.find(
            name,
            paths or (),
            copy_to=copy_to,
            cropped=cropped,
            false_accept=false_accept,
            min_face=min_face,
            track=track,
        )
    options.tell_each(found.skipped)
    for file in found.files:
        print(printable(file))
    notices.print(f"{label} is in {counted(len(found.files), 'photo')}.")


def sort(
    gallery: options.GalleryFile,
    out: options.Out,
    paths: options.AnyPaths = None,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
) -> None:
    """Copy photos into a folder for each person in them. The originals stay as they are."""
    with open_gallery(gallery) as opened:
        done = opened.sort(
            paths or (),
            out=out,
            cropped=cropped,
            false_accept=false_accept,
            min_face=min_face,
            track=track,
        )
    options.tell_each(done.skipped | dict.fromkeys(done.unnamed, "Only unknown faces."))
    for name, count in sorted(done.copied.items()):
        print(f"{name}: {counted(count, 'photo')}")
    if done.unnamed:
        notices.print(f"Not copied: {counted(len(done.unnamed), 'photo')} of unknown faces alone.")


def tag(
    gallery: options.GalleryFile,
    paths: options.AnyPaths = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Write copies here with the tags inside, as Lightroom needs."
        ),
    ] = None,
) -> None:
    """Write the names as face tags for photo managers, in sidecars. Originals are never changed."""
    with open_gallery(gallery) as opened:
        done = opened.tag(paths or (), out=out, track=track)
    options.tell_each(done.failed)
    written = (
        counted(len(done.files), "copy", "copies") if out else counted(len(done.files), "sidecar")
    )
    print(f"Tagged {counted(done.faces, 'face')} in {written}.")
    options.finish(len(done.failed), len(done.failed) + len(done.files))


def attendance(
    gallery: options.GalleryFile,
    paths: options.AnyPaths = None,
    by_day: Annotated[bool, typer.Option("--by-day", help="A column for each date taken.")] = False,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
    as_json: options.AsJson = False,
    as_csv: options.AsCsv = False,
) -> None:
    """Say who is present in photos and videos, who is only suggested, and who is absent."""
    options.at_most_one(json=as_json, csv=as_csv)
    with open_gallery(gallery) as opened:
        report = opened.attendance(
            paths or (), cropped=cropped, false_accept=false_accept, min_face=min_face, track=track
        )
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
    (notices.print if as_json or as_csv else print)(f"{counted(report.unknown, 'unknown face')}.")


def blur(
    gallery: options.GalleryFile,
    out: options.Out,
    paths: options.AnyPaths = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Cover only this person; repeatable.")
    ] = None,
    except_for: Annotated[
        list[str] | None,
        typer.Option("--except", metavar="NAME", help="Cover all but this person; repeatable."),
    ] = None,
) -> None:
    """Copy photos with faces covered: by default, those of everyone who is not enrolled."""
    options.at_most_one(only=only, **{"except": except_for})
    with open_gallery(gallery) as opened:
        done = opened.blur(
            paths or (), out=out, only=only or None, except_for=except_for or None, track=track
        )
    options.tell_each(done.skipped)
    covered = counted(sum(map(len, done.covered.values())), "face")
    print(f"Covered {covered} in {counted(len(done.copies), 'photo')}, saved in {out}.")
    if done.sheets:
        more = f" and {len(done.sheets) - 1} more" if len(done.sheets) > 1 else ""
        notices.print(
            f"No detector finds every face. Before publishing, check {done.sheets[0]}{more}."
        )
    if done.others:
        notices.print(
            f"{out} also holds {counted(len(done.others), 'file')} that this run did not check, "
            f"such as {printable(done.others[0].name)}."
        )
    options.finish(len(done.skipped), len(done.skipped) + len(done.copies))


def export(
    gallery: options.GalleryFile,
    out: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    person: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only what is held of this person.")
    ] = None,
) -> None:
    """Write the people as plain folders and a manifest."""
    with open_gallery(gallery) as opened:
        print(
            f"Exported {counted(opened.export(out, person=person, track=track), 'face')} to {out}."
        )


def import_(
    gallery: options.GalleryFile,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE", help="An export, as a folder or a ZIP, or another gallery."
        ),
    ],
    join: Annotated[
        bool, typer.Option("--join", help="Take people of one name, with no ID, for one person.")
    ] = False,
    weights: options.WeightsFolder = None,
    no_weights: options.NoWeights = False,
) -> None:
    """Add the people of an export, or merge another gallery's in. A clash changes nothing."""
    with options.open_or_start(gallery, weights, no_weights) as opened:
        done = opened.import_from(source, join=join, track=track)
    people, photos = counted(done.people, "person", "people"), counted(done.photos, "photo")
    strangers = f", with {counted(done.strangers, 'face')} of strangers" if done.strangers else ""
    print(f"Added {people} and {photos}{strangers}; {done.already:,} already there.")
