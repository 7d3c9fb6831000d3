"""Scanning a collection, and looking through it."""

import os
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fewface.collection.copies import delete_pictures, is_unchanged
from fewface.collection.files import Allowed, any_file, real_paths, within
from fewface.collection.looking import FileLooker
from fewface.collection.naming import CONFIRMED, NAMED, STATES, SUGGESTED, Naming, group_id
from fewface.collection.results import Overview, ScannedFace, ScannedFile, State, Tally
from fewface.collection.scanning import Scan, Scanner
from fewface.errors import GalleryError, InputError, NotEnrolledError
from fewface.faces.face import Face
from fewface.gallery.people import People, check_page
from fewface.images.formats import check_paths
from fewface.names import search_key
from fewface.progress import Track, silent
from fewface.recognition.photos import Looker
from fewface.recognition.sources import Paths, listed_paths
from fewface.storage.collection import FaceRow, FileRow
from fewface.storage.queries import LARGEST_INTEGER
from fewface.storage.store import Transaction


class Browsing(People):
    def scan(
        self,
        paths: Paths,
        *,
        cropped: bool = False,
        min_face: int | None = None,
        scheduler: str | None = None,
        track: Track = silent,
        stop: Callable[[], bool] = lambda: False,
        allowed: Allowed = any_file,
    ) -> Scan:
        """Remember the faces of photos and videos, looking only at what is new or has changed.

        Faces that other programs have named are confirmed. It ends early once `stop` says so.
        A file whose path is not `allowed` is passed over unread. If every file fails, no new
        gallery is started.
        """
        given = listed_paths(paths)
        check_paths(given)
        look = FileLooker(Looker(self._recogniser(track), cropped, min_face))
        is_ours = self._own_files()
        return Scanner(self._store, self.create, look, scheduler).run(
            given, track, stop, lambda path: allowed(path) and not is_ours(path)
        )

    def forget(self, paths: Paths, *, missing: bool = False) -> int:
        """Erase all that was remembered of some files and folders. Returns how many files.

        The faces confirmed in them go too, and with them anyone who had no other photo. So do
        the pictures that we saved of those people and of unknown faces. With `missing`, only the
        files that are no longer there are forgotten.
        """
        if not (roots := _roots(paths)):
            raise InputError("No file or folder was given.")
        is_meant = within(roots)
        with self._lock, self._store.write() as stored:
            if not (meant := [file for file in stored.files.all() if is_meant(file.path)]):
                raise InputError(
                    f"Nothing was scanned at {', '.join(listed_paths(paths))}.", "not-scanned"
                )

            def goes(path: str) -> bool:
                return is_meant(path) and not (missing and os.path.lexists(path))

            if not (files := [file.id for file in meant if goes(file.path)]):
                return 0
            stored.files.delete(files)
            stored.files.set_roots([root for root in stored.files.roots() if not goes(root)])
            stored.photos.delete(stored.faces.unseen_confirmations())
            if stored.people.without_photos():
                stored.decisions.forget_history()
            stored.people.drop_without_photos()
            outputs = stored.outputs.take_orphans()
            stored.erasure.scrub()
            stored.mark("collection")
        self.close()
        delete_pictures(outputs)
        return len(files)

    def scanned_faces(
        self,
        paths: Paths = (),
        *,
        person: str | None = None,
        state: State | None = None,
        group: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> list[ScannedFace]:
        """In order of file, but suggestions in the order in which an answer teaches most.

        A `person`'s faces are those confirmed, named or suggested as theirs.
        """
        check_page(offset, limit)
        naming = self._naming()
        rows = self._chosen(naming, paths, person, state, group)
        return naming.describe(rows[offset:][:limit])

    def count_faces(
        self,
        paths: Paths = (),
        *,
        person: str | None = None,
        state: State | None = None,
        group: str | None = None,
    ) -> int:
        return len(self._chosen(self._naming(), paths, person, state, group))

    def scanned_face(self, face: int) -> ScannedFace:
        naming = self._naming()
        return naming.describe(face_rows(naming, [face]))[0]

    def face_pictures(self, face: int) -> list[Face]:
        """A scanned face as it is stored; for a track, its best frames."""
        with self._store.read() as stored:
            row = stored_row(stored, face)
            jpegs = [
                stored.pictures.jpeg(own) for own in (row.picture or 0, *stored.faces.frames(face))
            ]
        if not all(jpegs):
            raise GalleryError(
                f"The picture of face {face} is damaged. Forget its file, and scan it again."
            )
        return [Face(jpeg, row.box) for jpeg in jpegs if jpeg]

    def scanned_files(
        self,
        paths: Paths = (),
        *,
        people: Iterable[str] = (),
        offset: int = 0,
        limit: int | None = None,
    ) -> list[ScannedFile]:
        """In order of path: those in which all the `people` are confirmed or named."""
        check_page(offset, limit)
        naming = self._naming()
        return [
            _scanned(naming, file) for file in self._files(naming, paths, people)[offset:][:limit]
        ]

    def count_files(self, paths: Paths = (), *, people: Iterable[str] = ()) -> int:
        return len(self._files(self._naming(), paths, people))

    def scanned_file(self, file: int) -> ScannedFile:
        naming = self._naming()
        if file not in naming.index.files:
            raise NotEnrolledError(f"The gallery holds no file number {file}.")
        return _scanned(naming, naming.index.files[file])

    def scanned_path(self, file: int) -> str:
        """Unlike `scanned_file`, it does not wait for the faces to be named."""
        with self._store.read() as stored:
            if not (row := 0 < file <= LARGEST_INTEGER and stored.files.numbered(file)):
                raise NotEnrolledError(f"The gallery holds no file number {file}.")
        return row.path

    def scanned_roots(self) -> list[str]:
        """The files and folders that were given to `scan`."""
        with self._store.read() as stored:
            return stored.files.roots()

    def overview(self) -> Overview:
        """How many faces are in each state, in all and for each person."""
        naming = self._naming()
        with self._store.read() as stored:
            roots, can_undo = tuple(stored.files.roots()), bool(stored.decisions.last_step())
        people = naming.known.identities
        counts = (
            np.bincount(naming.person[naming.state == state], minlength=len(people)).tolist()
            for state in (CONFIRMED, NAMED, SUGGESTED)
        )
        tallies = sorted(map(Tally, people, *counts), key=lambda own: search_key(own.person.label))
        faces = dict(
            zip(STATES, np.bincount(naming.state, minlength=len(STATES)).tolist(), strict=True)
        )
        files = sum(file.width > 0 for file in naming.index.files.values())
        return Overview(files, faces, len(naming.groups), tuple(tallies), roots, can_undo)

    def _own_files(self) -> Callable[[str], bool]:
        """Tells the gallery, and the sheets and pictures that it saved, from the user's photos."""
        pictures, own = {}, os.path.realpath(self.path)
        if self.exists():
            with self._store.read() as stored:
                pictures = stored.outputs.pictures()
        return lambda path: (
            path in (own, f"{own}-journal")
            or (path in pictures and is_unchanged(path, pictures[path]))
        )

    def _column(self, naming: Naming, name: str) -> int:
        with self._store.read() as stored:
            found = np.flatnonzero(naming.known.numbers == stored.people.number(name))
        if not len(found):
            raise NotEnrolledError(f"{name} was enrolled only just now. Try again.", "stale")
        return int(found[0])

    def _chosen(
        self,
        naming: Naming,
        paths: Paths,
        person: str | None,
        state: State | None,
        group: str | None,
    ) -> np.ndarray:
        if state not in (None, *STATES):
            raise InputError(f"Unknown state {state!r}: choose from {', '.join(STATES)}.")
        index = naming.index
        rows = index.order if group is None else group_rows(naming, group)
        if listed_paths(paths):
            rows = rows[np.isin(index.file_ids[rows], [file.id for file in _under(naming, paths)])]
        if person is not None:
            rows = rows[naming.person[rows] == self._column(naming, person)]
        if state is not None:
            rows = rows[naming.state[rows] == STATES.index(state)]
        return naming.by_teaching(rows) if state == "suggested" else rows

    def _files(self, naming: Naming, paths: Paths, people: Iterable[str]) -> list[FileRow]:
        files = _under(naming, paths)
        for name in [people] if isinstance(people, str) else people:
            own = (naming.person == self._column(naming, name)) & (naming.state <= NAMED)
            showing = set(naming.index.file_ids[own].tolist())
            files = [file for file in files if file.id in showing]
        return files


def _roots(paths: Paths) -> list[str]:
    if "" in (given := listed_paths(paths)):
        raise InputError("No such file or folder: ''")
    return list(real_paths(given))


def _under(naming: Naming, paths: Paths) -> list[FileRow]:
    roots, files = _roots(paths), [file for file in naming.index.files.values() if file.width]
    is_meant = within(roots)
    if roots and not (files := [file for file in files if is_meant(file.path)]):
        raise InputError(f"Nothing was scanned at {', '.join(listed_paths(paths))}.", "not-scanned")
    return files


def _scanned(naming: Naming, file: FileRow) -> ScannedFile:
    faces = tuple(naming.describe(naming.index.rows_of(file.id)))
    return ScannedFile(
        file.id, file.path, file.width, file.height, file.taken, not file.sketch, faces
    )


def stored_row(stored: Transaction, face: int) -> FaceRow:
    if not (rows := 0 < face <= LARGEST_INTEGER and stored.faces.numbered([face])):
        raise NotEnrolledError(f"The gallery holds no face {face}.")
    return rows[0]


def group_rows(naming: Naming, group: str) -> np.ndarray:
    number = group.lower().removeprefix(group_id(0)[0])
    if not number.isdecimal():
        raise NotEnrolledError(f"{group!r} is not the id of a face or a group, as 7 and g12 are.")
    if not (len(number) < 20 and int(number) in naming.groups):
        raise NotEnrolledError(f"There is no group {group}, or its faces have been decided since.")
    return naming.groups[int(number)]


def face_rows(naming: Naming, faces: Sequence[int | str]) -> np.ndarray:
    """The rows of some faces and groups, given by their ids."""
    ids, rows = naming.index.ids, []
    for face in map(str, faces):
        if not face.isdecimal():
            rows += group_rows(naming, face).tolist()
        elif (
            len(face) < 19
            and (row := np.searchsorted(ids, int(face))) < len(ids)
            and ids[row] == int(face)
        ):
            rows.append(int(row))
        else:
            raise NotEnrolledError(f"The gallery holds no face {face}.")
    return np.array(list(dict.fromkeys(rows)), int)
