"""The commands that say who is in photos, and remember nothing of them."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

import click

from fewface.cli import options
from fewface.cli.console import print_csv, print_json, track
from fewface.cli.options import open_gallery
from fewface.cli.remedies import with_remedy
from fewface.cli.rows import match_line
from fewface.cli.weights import offer_weights
from fewface.errors import PhotoError
from fewface.recognition.rows import MATCH_COLUMNS, csv_row


@click.command
@options.gallery
@options.photo_paths
@options.looking
@options.as_json
@options.as_csv
@options.folder("--save", help="Save each photo here with boxes and names.")
@options.weights
@options.device
@options.scheduler
def identify(
    gallery: Path,
    paths: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    save: Path | None,
    weights: Path | None,
    device: str,
    scheduler: str | None,
    **looking: Unpack[options.Looking],
) -> None:
    """Name every face in photos and videos, or call it unknown."""
    options.at_most_one(json=as_json, csv=as_csv)
    items: list[dict[str, Any]] = []
    try:
        with open_gallery(gallery, weights, device) as opened:
            for photo in opened.identify_all(
                opened.files_outside(paths, save) if save else paths,
                scheduler=scheduler,
                track=track,
                **looking,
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


@click.command
@options.gallery
@click.argument("photo", help="One photo.")
@options.file("--out", show_default="PHOTO-explained.png", help="The picture.")
@options.looking
def explain(
    gallery: Path, photo: str, out: Path | None, **looking: Unpack[options.Looking]
) -> None:
    """Draw each face beside its match and the runner-up, with the regions that decided it."""
    with open_gallery(gallery) as opened:
        found = opened.explain(photo, **looking)
        for explanation in found:
            print(match_line({"file": photo, **explanation.match.as_dict()}))
        saved = opened.save_explanations(found, out or f"{Path(photo).stem}-explained.png")
    options.tell(str(saved), "saved.")


@click.command
@click.argument("first", metavar="A", help="A photo or, with --person, a gallery.")
@click.argument("second", metavar="B", help="Another photo.")
@click.option("--person", metavar="NAME", help="Compare B with this enrolled person.")
@click.option(
    "--face",
    type=click.IntRange(1),
    multiple=True,
    metavar="N",
    help="The face meant, from the left: once for each photo.",
)
@options.looking
@options.weights
@options.no_weights
@options.as_json
def verify(
    first: str,
    second: str,
    person: str | None,
    face: tuple[int, ...],
    weights: Path | None,
    no_weights: bool,
    as_json: bool,
    **looking: Unpack[options.Looking],
) -> None:
    """Say whether two photos show the same person."""
    from fewface import recognition
    from fewface.models.weights import are_installed

    choice = options.weights_choice(weights, no_weights)
    if face and len(face) != (2 if person is None else 1):
        raise click.BadParameter("give --face once for each photo")
    picked: tuple[Any, ...] = face or (None, None)
    if person is not None:
        with open_gallery(Path(first), choice) as opened:
            verdict = opened.verify(person, second, face=picked[0], **looking)
    else:
        if choice is None and not are_installed():
            # With no gallery to remember a refusal, it would ask at every run.
            offer_weights(may_ask=False)
        verdict = recognition.verify(first, second, weights=choice, faces=picked, **looking)
    if as_json:
        print_json([asdict(verdict)])
    else:
        no = f"A face is too {verdict.fault} to judge" if verdict.fault else "Not the same person"
        print(
            f"{'The same person' if verdict else no}  "
            f"(score {verdict.score:.3g}, threshold {verdict.threshold:.3g})"
        )
