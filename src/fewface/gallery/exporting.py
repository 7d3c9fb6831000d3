"""What is made of a collection: lists, sorted copies, face tags, attendance and blurred copies.

Each takes `paths`, or with none all that was scanned. Files that were not scanned are looked at,
and are not remembered. A file whose path is not `allowed` is not read, as if it were not there.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from fewface.collection.attendance import Attendance, take_attendance
from fewface.collection.blurring import Blurred, Policy, blur_files
from fewface.collection.copies import check_output, folder_names, shortened
from fewface.collection.files import Allowed, any_file, list_files
from fewface.collection.naming import NAMED
from fewface.collection.sorting import Sorted, copy_file, sort_files
from fewface.collection.tagging import UNTAGGED, Tagged, tag_files
from fewface.collection.viewing import View
from fewface.errors import InputError, none_found
from fewface.gallery.results import Explanation
from fewface.gallery.sheets import draw_explanations
from fewface.gallery.viewing import Looking, Viewing
from fewface.images.drawing import draw_names
from fewface.images.pixels import Box
from fewface.progress import Track, silent
from fewface.recognition.results import Identified
from fewface.recognition.sources import NO_PHOTOS, Paths, listed_paths
from fewface.storage.pictures import digest_of
from fewface.storage.store import ReadOnlyError

Folder = str | PathLike[str]
ONLY_PHOTOS = "Blurring is for photos. A video is not copied, since its faces would stay visible."


@dataclass(frozen=True)
class Found:
    files: list[str]
    skipped: dict[str, str]


class Exporting(Viewing):
    def find(
        self,
        name: str,
        paths: Paths = (),
        *,
        copy_to: Folder | None = None,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
        track: Track = silent,
        allowed: Allowed = any_file,
    ) -> Found:
        """The files in which a person is confirmed or named."""
        person, out = self.person(name), None if copy_to is None else Path(copy_to)
        how = Looking(cropped, min_face, false_accept, track, allowed)
        view = _with_faces(self._view(paths, how, out, opens_files=bool(out)), min_face)
        naming, column = view.naming, self._column(view.naming, name)
        theirs = (naming.person == column) & (naming.state <= NAMED)
        found = {shown: [""] for shown in view.shown if theirs[view.rows(shown)].any()}
        if out:
            self._note_output(out, None, [person.identity] if found else [])
            with self._output(out, f"find {naming.known.numbers[column]}") as output:
                for shown in track(view.shown, "Copying", len(view.shown)):
                    copy_file(shown, found.get(shown, []), output)
        return Found([shown.name for shown in found], view.skipped)

    def sort(
        self,
        paths: Paths = (),
        *,
        out: Folder,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
        track: Track = silent,
        allowed: Allowed = any_file,
    ) -> Sorted:
        """Copy files into a folder for each person in them. Our own stale copies are taken out."""
        how = Looking(cropped, min_face, false_accept, track, allowed)
        view = _with_faces(self._view(paths, how, Path(out)), min_face)
        folders = folder_names([who.label for who in view.naming.known.identities])
        # First, so that a removal mentions the folders of a run that was cut short.
        self._note_outputs((Path(out, folders[who.label]), None, [who]) for who in view.people())
        with self._output(Path(out), "sort") as output:
            return sort_files(view, folders, output, track)

    def tag(
        self,
        paths: Paths = (),
        *,
        out: Folder | None = None,
        track: Track = silent,
        allowed: Allowed = any_file,
    ) -> Tagged:
        """Write confirmed and named faces as tags: in sidecars, or inside copies in `out`."""
        how = Looking(False, None, None, track, allowed)
        view = self._view(paths, how, None if out is None else Path(out), no_videos=UNTAGGED)
        with suppress(ReadOnlyError), self._store.write() as stored:
            if not stored.settings.get("has_tagged"):
                stored.settings.set(has_tagged=True)
        if out is None:
            return tag_files(view, None, track)
        self._note_output(Path(out), None, view.people())
        with self._output(Path(out), "tag") as output:
            return tag_files(view, output, track)

    def attendance(
        self,
        paths: Paths = (),
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
        track: Track = silent,
        allowed: Allowed = any_file,
    ) -> Attendance:
        """Who is present in some photos and videos, who is only suggested, and who is absent."""
        how = Looking(cropped, min_face, false_accept, track, allowed)
        return take_attendance(self._view(paths, how, opens_files=False))

    def blur(
        self,
        paths: Paths = (),
        *,
        out: Folder,
        only: Sequence[str] | None = None,
        except_for: Sequence[str] | None = None,
        track: Track = silent,
        allowed: Allowed = any_file,
    ) -> Blurred:
        """Save copies with faces covered: by default, those of everyone who is not enrolled.

        Or `only` some people's, or everyone's `except_for` some people's: with an empty list,
        everyone's.
        """
        if only is not None and except_for is not None:
            raise InputError("Give either the people to cover or the people to leave, not both.")
        chosen = except_for if only is None else only
        names = [chosen] if isinstance(chosen, str) else chosen or []
        if only is not None and not names:
            raise InputError("The list of people to cover is empty.")
        for name in names:
            self.person(name)
        how = Looking(False, None, None, track, allowed)
        view = self._view(paths, how, Path(out), no_videos=ONLY_PHOTOS)
        columns = [self._column(view.naming, name) for name in names]
        spared = range(len(view.naming.known.numbers)) if chosen is None else set(columns)
        policy = Policy(columns if only else None, spared)
        boxes, detector = self._boxes_to_cover(view), self._recogniser().models.detector
        self._note_output(Path(out), None, view.people())
        with self._output(Path(out), "blur") as output:
            report = blur_files(view, policy, boxes, detector, output, track)
        self._note_outputs((own, digest_of(own.read_bytes()), [None]) for own in report.sheets)
        return report

    def files_outside(self, paths: Paths, save_to: Folder) -> list[str]:
        """The files under `paths`, less the pictures that were saved in a folder among them."""
        check_output(Path(save_to), listed_paths(paths))
        if not (files := list_files(listed_paths(paths), Path(save_to))):
            raise InputError(NO_PHOTOS)
        return [file.name for file in files]

    def save_with_names(self, photo: Identified, folder: Folder) -> Path:
        """Save a photo with a box and a name on each face. Removing any of them deletes it."""
        picture = draw_names(photo.file, [(match.box, match.name) for match in photo.matches])
        wanted = Path(folder, f"{shortened(Path(photo.file).stem)}.jpg")
        return self._save_picture(
            picture, wanted, filter(None, (own.identity for own in photo.matches))
        )

    def save_explanations(self, explanations: Iterable[Explanation], file: Folder) -> Path:
        """Save a picture of them. Removing anyone who is shown in it deletes it."""
        found = list(explanations)
        people = [own.candidate.identity for explanation in found for own in explanation.evidence]
        unknown = [None for explanation in found if explanation.match.name is None]
        return self._save_picture(draw_explanations(found), Path(file), [*people, *unknown])

    def _boxes_to_cover(self, view: View) -> dict[str, list[Box]]:
        """By path: where removed people were, and boxes drawn before a file changed."""
        boxes: dict[str, list[Box]] = {}
        with self._store.read() as stored:
            for shown in view.shown:
                is_scanned = shown.file.id > 0
                if file := shown.file if is_scanned else stored.files.at(shown.path):
                    faces = stored.faces.in_file(file.id)
                    boxes[shown.path] = [
                        own.box
                        for own in faces
                        if not own.picture or (own.drawn and not is_scanned)
                    ]
        return boxes


def _with_faces(view: View, min_face: int | None) -> View:
    """A scanned file may have lost its faces to a removal, and its old copies must then go."""
    if not any(shown.file.id > 0 or view.rows(shown) for shown in view.shown):
        raise InputError(f"{none_found(min_face)} in any of these files.", "no-face")
    return view
