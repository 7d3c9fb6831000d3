"""The commands that change who is in a gallery."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fewface.cli import options
from fewface.cli.console import notice, track
from fewface.cli.options import counted, open_gallery
from fewface.cli.remedies import with_remedy
from fewface.lists.tables import SUFFIXES as ROSTERS
from fewface.methods.registry import CLASS_NAMES
from fewface.names import printable

if TYPE_CHECKING:
    from fewface.gallery import Enrolment, Removal

NAMES_SHOWN, PATHS_SHOWN = 5, 10


@click.command
@options.gallery
@options.photo_paths
@click.option("--name", metavar="NAME", help="Who is in all these photos.")
@options.flag("--by-file-name", help="Name each photo after its file, as in Ada.jpg.")
@options.flag("--from-tags", help="Take the faces that a photo manager has named.")
@options.person_id
@click.option(
    "--face",
    type=click.IntRange(1),
    metavar="N",
    help="With --name: take the Nth face from the left.",
)
@options.cropped
@options.min_face
@options.weights
@options.no_weights
@options.device
def enrol(
    gallery: Path,
    paths: tuple[str, ...],
    name: str | None,
    by_file_name: bool,
    from_tags: bool,
    person_id: str | None,
    face: int | None,
    cropped: bool,
    min_face: int | None,
    weights: Path | None,
    no_weights: bool,
    device: str,
) -> None:
    """Add people: a folder that holds a folder a person, a CSV roster, or photos with --name."""
    options.at_most_one(name=name, by_file_name=by_file_name, from_tags=from_tags)
    if (face or person_id) and name is None:
        raise click.BadParameter(f"{'--face' if face else '--id'} needs --name")
    if len(paths) == 2 and paths[0].lower().endswith(ROSTERS) and Path(paths[1]).is_dir():
        # The folder would be taken for one person's.
        raise click.BadParameter("give the roster alone: its rows say where the photos are")
    how: dict[str, Any] = {"cropped": cropped, "min_face": min_face, "track": track}
    with options.open_or_start(gallery, weights, no_weights, device) as opened:
        if name is not None:
            done = opened.enrol(name, paths, person_id=person_id, face=face, **how)
        elif from_tags:
            done = opened.enrol_tags(paths, min_face=min_face, track=track)
        elif all(path.lower().endswith(ROSTERS) for path in paths):
            done = [one for path in paths for one in opened.enrol_roster(path, **how)]
        else:
            done = opened.enrol_folder(*paths, by_file_name=by_file_name, **how)
        skipped = _report(done)
        if opened.exists():
            info = opened.info()
            people = counted(info.people, "person", "people")
            print(f"The gallery holds {people} in {counted(info.photos, 'photo')}.")
    options.finish(skipped, len(done))


def _report(done: "list[Enrolment]") -> int:
    for photo in done:
        if photo.reason:
            options.tell(
                photo.file,
                "Skipped. " * (photo.status == "skipped") + with_remedy(photo.reason, photo.cause),
            )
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


@click.command
@options.gallery
@options.paths(help="Photos and folders.")
@options.flag("--clear", help="Erase the strangers held.")
@options.cropped
@options.min_face
def strangers(
    gallery: Path, paths: tuple[str, ...], clear: bool, cropped: bool, min_face: int | None
) -> None:
    """Add photos in which nobody is enrolled, to check the threshold on faces like your own."""
    done = []
    with open_gallery(gallery) as opened:
        if clear and paths:
            raise click.BadParameter("--clear takes no photos")
        if clear:
            opened.remove_strangers()
        if paths:
            done = opened.add_strangers(paths, cropped=cropped, min_face=min_face, track=track)
        skipped = _report(done) if done else 0
        print(f"The gallery holds {counted(opened.info().strangers, 'face')} of strangers.")
    options.finish(skipped, len(done))


@click.command
@options.gallery
@click.argument("name", required=False, help="Whom to erase.")
@click.option("--photo", type=int, metavar="NUMBER", help="Erase this one photo instead.")
@options.flag("--yes", "-y", help="Do not ask first.")
def remove(gallery: Path, name: str | None, photo: int | None, yes: bool) -> None:
    """Erase a person, or one photo, and everything derived from them."""

    def confirm(what: str) -> str:
        if not yes:
            click.confirm(f"Erase {what} for good?", abort=True, err=True)
        return what

    with open_gallery(gallery) as opened:
        if name is not None and photo is None:
            person = opened.person(name)
            what = confirm(f"{person.identity.label} and their {counted(person.photos, 'photo')}")
            removal = opened.remove(name)
        elif photo is not None and name is None:
            owner, before = opened.owner(photo), opened.count_people()
            what = confirm(f"photo {photo}, of {owner or 'a stranger'},")
            removal = opened.remove_photo(photo)
            what += " and the person, who had no other" * (opened.count_people() < before)
        else:
            raise click.BadParameter("give either a NAME or --photo")
    print(f"Erased {what.removesuffix(',')}.")
    _report_removal(removal)


def _report_removal(removal: "Removal") -> None:
    if removal.warning:
        notice(f"Warning: {removal.warning}")
    if removal.faces:
        print(f"Erased {counted(removal.faces, 'scanned face')} too.")
    for title, paths in {
        "Deleted, as pictures that fewface made": removal.deleted,
        "Left for you to delete, as copies of their photos": removal.copies,
        "Sidecars that may name them; 'fewface tag' takes out what it wrote": removal.sidecars,
        "Scanned files with the name in their paths; 'fewface forget' drops them": removal.mentions,
    }.items():
        if paths:
            more = [f"and {len(paths) - PATHS_SHOWN:,} more"] * (len(paths) > PATHS_SHOWN)
            print(
                f"{title}:",
                *(printable(str(own)) for own in [*paths[:PATHS_SHOWN], *more]),
                sep="\n  ",
            )


@click.command
@options.gallery
@options.name
@click.argument("new_name", help="Their new name.")
@options.flag("--merge", help="If NEW_NAME is enrolled, make the two one person.")
@options.person_id
def rename(gallery: Path, name: str, new_name: str, merge: bool, person_id: str | None) -> None:
    """Rename a person, give them an ID, or merge two names of one person."""
    with open_gallery(gallery) as opened:
        old = opened.person(name).identity
        new = opened.rename(name, new_name, merge=merge, person_id=person_id).identity
    print(f"{old.label} is now {new.label}.")


@click.command
@options.gallery
@click.argument("photo", type=int, metavar="NUMBER", help="From 'people --photos'.")
@click.argument("name", help="Who is really in the photo.")
def move(gallery: Path, photo: int, name: str) -> None:
    """Give a mislabelled photo to the right person."""
    with open_gallery(gallery) as opened:
        opened.move_photo(photo, name)
        print(f"Photo {photo} is now of {opened.owner(photo)}.")


@click.command
@options.gallery
@click.option("--method", metavar="NAME", show_default="as now", help=f"{', '.join(CLASS_NAMES)}.")
@options.weights
@options.no_weights
@options.device
def rebuild(
    gallery: Path, method: str | None, weights: Path | None, no_weights: bool, device: str
) -> None:
    """Describe the stored faces anew: for another method, or with or without weights."""
    choice = options.weights_choice(weights, no_weights)
    with open_gallery(gallery, device=device) as opened:
        opened.rebuild(method, weights=choice, track=track)
        info = opened.info()
    used = f"the weights in {info.weights}" if info.weights else "no weights"
    print(f"Rebuilt {counted(info.people, 'person', 'people')} with {info.method} and {used}.")
    if info.method_in_use != info.method:
        notice(
            f"{info.method} cannot tell strangers apart among so few people; "
            f"{info.method_in_use} answers until more are enrolled."
        )
