"""Some files as the collection sees them. Those that were never scanned are looked at, not kept."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fewface.collection.files import Listed, contents_digest
from fewface.collection.index import Index, grouped
from fewface.collection.looking import FileLooker, Looked, date_taken
from fewface.collection.naming import Naming
from fewface.errors import PhotoError
from fewface.names import Identity
from fewface.progress import Track
from fewface.recognition.photos import in_batches
from fewface.recognition.sources import Labelled
from fewface.runtime.threads import side_by_side
from fewface.storage.collection import FaceRow, FileRow
from fewface.storage.pictures import digest_of


class Shown(NamedTuple):
    """A file as it was named, where it is, and what is known of its contents."""

    name: str
    path: str
    file: FileRow

    @property
    def version(self) -> str:
        """It follows a file that moves, and is not that of another card's photo of this name."""
        return self.file.digest.hex()


@dataclass
class Glance:
    """The faces of files that were not scanned. `jpegs` are by picture, and only if wanted."""

    files: list[FileRow] = field(default_factory=list)
    faces: list[FaceRow] = field(default_factory=list)
    descriptors: list[np.ndarray] = field(default_factory=list)
    jpegs: dict[int, bytes] = field(default_factory=dict)
    digests: dict[bytes, int] = field(default_factory=dict)

    def add(self, file: FileRow, looked: Looked, keep_jpegs: bool) -> FileRow:
        self.files.append(file := file._replace(id=-1 - len(self.files)))
        for row, face in zip(looked.rows(file.id), looked.seen.faces, strict=True):
            number = -1 - len(self.faces)
            picture = self.digests.setdefault(digest_of(face.jpeg), number)
            self.faces.append(row._replace(id=number, picture=picture))
            if keep_jpegs:
                self.jpegs[picture] = face.jpeg
        self.descriptors += list(looked.seen.descriptors)
        return file

    def joined(self, index: Index, regroup: bool) -> Index:
        if not self.files:
            return index
        faces = [*index.faces, *self.faces]
        descriptors = np.vstack([index.descriptors, *self.descriptors])
        if regroup and faces:
            labels = grouped(index.fusion, faces, descriptors).tolist()
            faces = [
                face._replace(cluster=label) for face, label in zip(faces, labels, strict=True)
            ]
        return Index(index.fusion, [*index.files.values(), *self.files], faces, descriptors)


@dataclass(frozen=True)
class View:
    """`skipped` says why other files are not among those `shown`, which are from `folders`."""

    naming: Naming
    shown: Sequence[Shown]
    skipped: dict[str, str]
    jpegs: dict[int, bytes]
    folders: Sequence[Path]

    def inner_path(self, shown: Shown) -> Path:
        """Where a copy goes so that subfolders are kept. Several folders keep their own names."""
        path = Path(shown.path)
        for folder in self.folders:
            if path.is_relative_to(folder):
                return path.relative_to(folder.parent if len(self.folders) > 1 else folder)
        return Path(path.name)

    def rows(self, shown: Shown) -> list[int]:
        return self.naming.index.rows_of(shown.file.id).tolist()

    def people(self) -> list[Identity]:
        """Those who are confirmed or named in the files."""
        rows = (row for shown in self.shown for row in self.rows(shown))
        return list({who[:2]: who for who in map(self.naming.identity, rows) if who}.values())


def recall(
    index: Index,
    files: Sequence[Listed],
    looker: Callable[[], FileLooker],
    known_picture: Callable[[bytes], int | None],
    keep_jpegs: bool,
    track: Track,
) -> tuple[list[Shown], dict[str, str], Glance]:
    """Match files to what was scanned, by path or else by contents, and look at the rest."""
    by_path = {file.path: file for file in index.files.values()}
    by_digest = {file.digest: file for file in index.files.values()}
    rows = {
        file: row for file in files if (row := by_path.get(file.path)) and row.stamp == file.stamp
    }
    others = [file for file in files if file not in rows]
    digests = dict(zip(others, side_by_side(_digest, others), strict=True))
    rows |= {file: by_digest[digest] for file, digest in digests.items() if digest in by_digest}
    glance, unseen = Glance(), [file for file in files if file not in rows]
    if unseen:
        sources = [Labelled(file.name, Path(file.path)) for file in unseen]
        looks = (looked for batch in in_batches(looker(), sources) for looked in batch)
        for file, looked in zip(unseen, track(looks, "Looking", len(unseen)), strict=True):
            for face in looked.seen.faces:
                if picture := known_picture(digest := digest_of(face.jpeg)):
                    glance.digests[digest] = picture
            row = FileRow(
                0,
                *file[1:],
                digests[file],
                "",
                None,
                *looked.seen.size,
                date_taken(file.path),
                looked.failure,
            )
            rows[file] = glance.add(row, looked, keep_jpegs)
    shown = [Shown(file.name, file.path, rows[file]) for file in files]
    skipped = {one.name: one.file.note or "" for one in shown if not one.file.width}
    return [one for one in shown if one.file.width], skipped, glance


def _digest(file: Listed) -> bytes:
    with suppress(OSError, PhotoError):
        return contents_digest(file.path)
    return b"unreadable"
