"""The commands that say who is in photos, and remember nothing of them."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fewface.cli import options
from fewface.cli.console import print_csv, print_json, track
from fewface.cli.options import open_gallery
from fewface.cli.remedies import with_remedy
from fewface.cli.rows import match_line
from fewface.cli.weights import offer_weights
from fewface.errors import PhotoError
from fewface.recognition.rows import MATCH_COLUMNS, csv_row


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
    """Name every face in photos and videos, or call it unknown."""
    options.at_most_one(json=as_json, csv=as_csv)
    items: list[dict[str, Any]] = []
    try:
        with open_gallery(gallery, weights, device) as opened:
            for photo in opened.identify_all(
                opened.files_outside(paths, save) if save else paths,
                cropped=cropped,
                false_accept=false_accept,
                min_face=min_face,
                scheduler=scheduler,
                track=track,
            ):
                error = photo.error and with_remedy(photo.error, photo.cause)
                items += [{"file": photo.file, "error": error}] if error else photo.as_dicts()
                if photo.warning:
                    options.tell(photo.file, photo.warning)
                if save and photo.matches and photo.matches[0].time is None:
                    try:
                        opened.save_with_names(photo, save)
                    except PhotoError as failure:
                        items.append({"file": photo.file, "error": f"Not saved. {failure}"})
    finally:
        # Even after Ctrl-C or a full disk, and not before: a progress bar would be in the way.
        if items:
            _print_items(items, as_json, as_csv)
    options.finish(sum("error" in item for item in items), len(items))


def _print_items(items: list[dict[str, Any]], as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(items)
    elif as_csv:
        print_csv(MATCH_COLUMNS, map(csv_row, items))
    else:
        for item in items:
            print(match_line(item))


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
    with open_gallery(gallery) as opened:
        found = opened.explain(photo, cropped=cropped, false_accept=false_accept, min_face=min_face)
        for explanation in found:
            print(match_line({"file": photo, **explanation.match.as_dict()}))
        saved = opened.save_explanations(found, out or f"{Path(photo).stem}-explained.png")
    options.tell(str(saved), "saved.")


def verify(
    first: Annotated[
        str, typer.Argument(metavar="A", help="A photo or, with --person, a gallery.")
    ],
    second: Annotated[str, typer.Argument(metavar="B", help="Another photo.")],
    person: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare B with this enrolled person.")
    ] = None,
    face: Annotated[
        list[int] | None,
        typer.Option(
            min=1, metavar="N", help="The face meant, from the left: once for each photo."
        ),
    ] = None,
    cropped: options.Cropped = False,
    false_accept: options.FalseAccept = None,
    min_face: options.MinFace = None,
    weights: options.WeightsFolder = None,
    no_weights: options.NoWeights = False,
    as_json: options.AsJson = False,
) -> None:
    """Say whether two photos show the same person."""
    from fewface import recognition
    from fewface.models.weights import are_installed

    choice = options.weights_choice(weights, no_weights)
    if face and len(face) != (2 if person is None else 1):
        raise typer.BadParameter("give --face once for each photo")
    picked: list[Any] = face or [None, None]
    given: dict[str, Any] = {"cropped": cropped, "min_face": min_face, "false_accept": false_accept}
    if person is not None:
        with open_gallery(Path(first), choice) as opened:
            verdict = opened.verify(person, second, face=picked[0], **given)
    else:
        if choice is None and not are_installed():
            # With no gallery to remember a refusal, it would ask at every run.
            offer_weights(may_ask=False)
        verdict = recognition.verify(first, second, weights=choice, faces=tuple(picked), **given)
    if as_json:
        print_json([asdict(verdict)])
    else:
        no = f"A face is too {verdict.fault} to judge" if verdict.fault else "Not the same person"
        print(
            f"{'The same person' if verdict else no}  "
            f"(score {verdict.score:.3g}, threshold {verdict.threshold:.3g})"
        )
