"""The commands that say who is in photos."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fewface.cli import options
from fewface.cli.console import notices, print_csv, print_json, track
from fewface.cli.options import counted, open_gallery
from fewface.errors import InputError, PhotoError

if TYPE_CHECKING:
    from fewface.gallery import Gallery, Identified

CSV_COLUMNS = (
    *("file", "left", "top", "width", "height", "name", "score", "threshold"),
    *("best", "runner_up", "runner_up_score", "error"),
)
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")]


def identify(
    gallery: options.GalleryFile,
    paths: options.PhotoPaths,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
    as_json: options.AsJson = False,
    as_csv: options.AsCsv = False,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each photo here with boxes and names.")
    ] = None,
    weights: options.WeightsFolder = None,
    device: options.Device = "cpu",
    scheduler: options.Scheduler = None,
) -> None:
    """Name every face in photos, or call it unknown."""
    from fewface.gallery.copies import files_outside, save_with_names

    options.at_most_one(json=as_json, csv=as_csv)
    items: list[dict[str, Any]] = []
    try:
        with open_gallery(gallery, weights, device) as opened:
            for photo in opened.identify_all(
                files_outside(paths, save),
                cropped=cropped,
                false_accept=false_accept,
                min_face=min_face,
                scheduler=scheduler,
                track=track,
            ):
                items += photo.as_dicts()
                if save and photo.matches:
                    try:
                        save_with_names(photo, save)
                    except PhotoError as error:
                        items.append({"file": photo.file, "error": f"Not saved. {error}"})
            options.tell_if_estimated(opened, false_accept)
    finally:
        # Even after Ctrl-C or a full disk, and not before: a progress bar would be in the way.
        if items:
            _print_items(items, as_json, as_csv)
    options.finish(sum("error" in item for item in items), len(items))


def _print_items(items: list[dict[str, Any]], as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(items)
    elif as_csv:
        print_csv(CSV_COLUMNS, map(_csv_row, items))
    else:
        for item in items:
            print(_line(item))


def _csv_row(item: dict[str, Any]) -> dict[str, Any]:
    if "error" in item:
        return item
    best, *others = item["candidates"]
    row = item | dict(zip(("left", "top", "width", "height"), item["box"], strict=True))
    if others:
        row |= {"runner_up": others[0]["name"], "runner_up_score": others[0]["score"]}
    return row | {"best": best["name"]}


def _line(item: dict[str, Any]) -> str:
    from fewface.gallery.names import printable

    if "error" in item:
        return printable(f"{item['file']}: {item['error']}")
    left, top, *_ = item["box"]
    scores = ", ".join("{name} {score:.3g}".format(**each) for each in item["candidates"][:2])
    return (
        f"{printable(item['file'])} at {left},{top}: {item['name'] or 'unknown'}  "
        f"(threshold {item['threshold']:.3g}; {scores})"
    )


def explain(
    gallery: options.GalleryFile,
    photo: Annotated[str, typer.Argument(metavar="PHOTO", help="One photo.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", show_default="PHOTO-explained.png", help="The picture."),
    ] = None,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
) -> None:
    """Draw each face beside its match and the runner-up, with the regions that decided it."""
    from fewface.gallery.copies import place_picture
    from fewface.gallery.sheets import draw_explanations

    with open_gallery(gallery) as opened:
        found = opened.explain(photo, cropped=cropped, false_accept=false_accept, min_face=min_face)
    for explanation in found:
        print(_line({"file": photo, **explanation.match.as_dict()}))
    wanted = out or Path(f"{Path(photo).stem}-explained.png")
    options.tell(str(place_picture(draw_explanations(found), wanted)), "saved.")


def _with_faces(
    gallery: "Gallery",
    paths: list[str],
    out: Path | None,
    cropped: bool,
    false_accept: float | None,
    min_face: int | None,
) -> "Iterator[Identified]":
    """Event folders hold scenery and videos too, so a file with no face is only reported."""
    from fewface.gallery.copies import files_outside

    files, any_face = files_outside(paths, out), False
    for photo in gallery.identify_all(
        files, cropped=cropped, false_accept=false_accept, min_face=min_face, track=track
    ):
        if photo.error:
            options.tell(photo.file, photo.error)
        else:
            any_face = True
            yield photo
    if not any_face:
        raise InputError("No face was found in any of these files.")


def find(
    gallery: options.GalleryFile,
    name: options.Name,
    paths: options.PhotoPaths,
    copy_to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy the photos here.")
    ] = None,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
) -> None:
    """List the photos that show a person."""
    from fewface.gallery.copies import copy_photo
    from fewface.gallery.names import printable

    with open_gallery(gallery) as opened:
        name = opened.person(name).name
        photos = _with_faces(opened, paths, copy_to, cropped, false_accept, min_face)
        files = [p.file for p in photos if any(match.name == name for match in p.matches)]
    for file in files:
        print(printable(file))
        if copy_to:
            copy_photo(file, copy_to)
    notices.print(f"{name} is in {counted(len(files), 'photo')}.")


def sort(
    gallery: options.GalleryFile,
    paths: options.PhotoPaths,
    out: Out,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
) -> None:
    """Copy photos into a folder for each person in them. The originals stay as they are."""
    from fewface.gallery.copies import sort_photo

    with open_gallery(gallery) as opened:
        photos = _with_faces(opened, paths, out, cropped, false_accept, min_face)
        named = [sort_photo(photo, out) for photo in photos]
    for name, count in sorted(Counter(name for names in named for name in names).items()):
        print(f"{name}: {counted(count, 'photo')}")
    if left := named.count([]):
        notices.print(f"Not copied: {counted(left, 'photo')} of unknown faces alone.")


def group(
    gallery: options.GalleryFile,
    paths: options.PhotoPaths,
    out: Out = Path("unknown-faces"),
    name: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="GROUP=NAME", help="Enrol a group's faces; repeatable."),
    ] = None,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
) -> None:
    """Gather the unknown faces that recur in photos, to see them and name each group at once."""
    from fewface.gallery.copies import place_picture
    from fewface.gallery.names import clean_name
    from fewface.gallery.sheets import draw_group

    if any("=" not in given for given in name or ()):
        raise typer.BadParameter(
            "write --name GROUP=NAME, as in 3fa2c1=Grace; a run without it lists the groups"
        )
    names = {key: clean_name(text) for key, _, text in (n.partition("=") for n in name or ())}
    with open_gallery(gallery) as opened:
        photos = _with_faces(opened, paths, out, cropped, false_accept, min_face)
        groups = {found.id: found for found in opened.group_unknown(photos, track=track)}
        if gone := names.keys() - groups.keys():
            raise InputError(
                f"There is no group {', '.join(sorted(gone))}. Groups change with the gallery "
                "and the photos: run this again without --name to see them."
            )
        for key, person in names.items():
            opened.enrol(person, {seen.file: seen.face for seen in groups[key].sightings})
            print(f"Enrolled {counted(len(groups[key].sightings), 'face')} as {person}.")
    if names:
        return
    for key, found in groups.items():
        picture = place_picture(draw_group(found), out / f"{key}.jpg")
        print(f"{key}: {counted(len(found.sightings), 'face')}, shown in {picture}")
    notices.print(
        f"To enrol a group, run this again with --name {next(iter(groups))}=NAME."
        if groups
        else "No unknown face recurs."
    )
