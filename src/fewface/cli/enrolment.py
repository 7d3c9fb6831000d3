"""The commands that change who is in a gallery."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from fewface.cli import options
from fewface.cli.console import notices, track
from fewface.cli.options import counted, open_gallery
from fewface.methods.registry import CLASS_NAMES

if TYPE_CHECKING:
    from fewface.gallery import Enrolment

NAMES_SHOWN = 5


def enrol(
    gallery: options.GalleryFile,
    paths: options.PhotoPaths,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Who is in all these photos.")
    ] = None,
    by_file_name: Annotated[
        bool, typer.Option("--by-file-name", help="Name each photo after its file, as in Ada.jpg.")
    ] = False,
    face: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="With --name: take the Nth face from the left."),
    ] = None,
    cropped: options.Cropped = False,
    min_face: options.MinFace = None,
    weights: options.WeightsFolder = None,
    no_weights: options.NoWeights = False,
    device: options.Device = "cpu",
) -> None:
    """Add people: a folder that holds a folder a person, or one person's photos with --name."""
    options.at_most_one(name=name, by_file_name=by_file_name)
    if face and name is None:
        raise typer.BadParameter("--face needs --name")
    with open_gallery(gallery, options.weights_choice(weights, no_weights), device) as opened:
        is_new = not opened.exists()
        if name is None:
            done = opened.enrol_folder(
                *paths, by_file_name=by_file_name, cropped=cropped, min_face=min_face, track=track
            )
        else:
            done = opened.enrol(
                name, paths, cropped=cropped, face=face, min_face=min_face, track=track
            )
        skipped = _report(done)
        if opened.exists():
            info = opened.info()
            people = counted(info.people, "person", "people")
            print(f"The gallery holds {people} in {counted(info.photos, 'photo')}.")
            if is_new and not no_weights and info.weights is None:
                notices.print(
                    "For unposed, everyday photos, pretrained weights make far fewer mistakes: "
                    "see 'fewface weights --help'."
                )
    options.finish(skipped, len(done))


def _report(done: "list[Enrolment]") -> int:
    for photo in done:
        if photo.reason:
            options.tell(photo.file, "Skipped. " * (photo.status == "skipped") + photo.reason)
    count = Counter(photo.status for photo in done)
    print(
        f"Added {counted(count['added'], 'photo')}{_of_whom(done)}; "
        f"{count['already']:,} already there; {count['skipped']:,} skipped."
    )
    return count["skipped"]


def _of_whom(done: "list[Enrolment]") -> str:
    """The first names added, so that folders which were misread show at once."""
    names = list(dict.fromkeys(one.name for one in done if one.name and one.status == "added"))
    others = len(names[NAMES_SHOWN:])
    more = f" and {counted(others, 'other')}" if others else ""
    return f" of {', '.join(names[:NAMES_SHOWN])}{more}" if names else ""


def strangers(
    gallery: options.GalleryFile,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Photos and folders.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Erase the strangers held.")] = False,
    cropped: options.Cropped = False,
    min_face: options.MinFace = None,
) -> None:
    """Add photos in which nobody is enrolled, to set the threshold on faces like your own."""
    done = []
    with open_gallery(gallery) as opened:
        if clear and paths:
            raise typer.BadParameter("--clear takes no photos")
        if clear:
            opened.remove_strangers()
        if paths:
            done = opened.add_strangers(paths, cropped=cropped, min_face=min_face, track=track)
        skipped = _report(done) if done else 0
        print(f"The gallery holds {counted(opened.info().strangers, 'face')} of strangers.")
    options.finish(skipped, len(done))


def remove(
    gallery: options.GalleryFile,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Whom to erase.")] = None,
    photo: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="Erase this one photo instead.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a person, or one photo, and everything derived from them."""

    def confirm(what: str) -> str:
        if not yes:
            typer.confirm(f"Erase {what} for good?", abort=True, err=True)
        return what

    with open_gallery(gallery) as opened:
        if name is not None and photo is None:
            person = opened.person(name)
            what = confirm(f"{person.name} and their {counted(person.photos, 'photo')}")
            opened.remove(name)
        elif photo is not None and name is None:
            what = confirm(f"photo {photo}, of {opened.owner(photo) or 'a stranger'},")
            opened.remove_photo(photo)
        else:
            raise typer.BadParameter("give either a NAME or --photo")
    print(f"Erased {what.removesuffix(',')}.")


def rename(
    gallery: options.GalleryFile,
    name: options.Name,
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME", help="Their new name.")],
    merge: Annotated[
        bool, typer.Option("--merge", help="If NEW_NAME is enrolled, make the two one person.")
    ] = False,
) -> None:
    """Rename a person, or merge two names of one person."""
    with open_gallery(gallery) as opened:
        old = opened.person(name).name
        opened.rename(name, new_name, merge=merge)
        print(f"{old} is now {opened.person(new_name).name}.")


def move(
    gallery: options.GalleryFile,
    photo: Annotated[int, typer.Argument(metavar="NUMBER", help="From 'people --photos'.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="Who is really in the photo.")],
) -> None:
    """Give a mislabelled photo to the right person."""
    with open_gallery(gallery) as opened:
        opened.move_photo(photo, name)
        print(f"Photo {photo} is now of {opened.owner(photo)}.")


def rebuild(
    gallery: options.GalleryFile,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", show_default="as now", help=f"{', '.join(CLASS_NAMES)}."),
    ] = None,
    weights: options.WeightsFolder = None,
    no_weights: options.NoWeights = False,
    device: options.Device = "cpu",
) -> None:
    """Fit anew from the stored faces: with another method, or with or without weights."""
    choice = options.weights_choice(weights, no_weights)
    with open_gallery(gallery, device=device) as opened:
        opened.rebuild(method, weights=choice, track=track)
        info = opened.info()
    used = f"the weights in {info.weights}" if info.weights else "no weights"
    print(f"Rebuilt {counted(info.people, 'person', 'people')} with {info.method} and {used}.")
    if info.method_in_use != info.method:
        notices.print(
            f"{info.method} cannot tell strangers apart among so few people; "
            f"{info.method_in_use} answers until more are enrolled."
        )
