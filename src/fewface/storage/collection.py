"""Scanned files, and the faces in them."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fewface.images.pixels import Box
from fewface.storage.queries import ANY_OF, Queries, listed


class FileRow(NamedTuple):
    """`stamp` and `sidecars` change when the files do; `search` says how faces were sought.

    `sketch` is a few bits, to tell an edited photo from another of the same name.
    """

    id: int
    path: str
    stamp: str
    sidecars: str
    digest: bytes
    search: str
    sketch: bytes | None
    width: int
    height: int
    taken: str | None
    note: str | None


class FaceRow(NamedTuple):
    """A face that was erased keeps its `box` and no `picture`, so that no later scan adds it.

    In a video it is a track from `start` to `stop`, whose picture is of the frame at `time`.
    """

    id: int
    file: int
    picture: int | None
    box: Box
    fault: str | None = None
    drawn: bool = False
    time: float | None = None
    start: float | None = None
    stop: float | None = None
    cluster: int | None = None

    def meets(self, other: "FaceRow") -> bool:
        """Whether two faces of a file are in view at once."""
        times = self.start, self.stop, other.start, other.stop
        return None in times or (times[0] < times[3] and times[2] < times[1])  # type: ignore[operator]


class Files(Queries):
    """Paths are kept as bytes, since they need not be Unicode."""

    def _rows(self, where: str, *parameters: object) -> list[FileRow]:
        rows = self._run(f"SELECT * FROM files WHERE {where}", *parameters)
        return [FileRow(number, os.fsdecode(path), *rest) for number, path, *rest in rows]

    def all(self) -> list[FileRow]:
        return self._rows("1 ORDER BY path")

    def at(self, path: str) -> FileRow | None:
        return next(iter(self._rows("path = ?", os.fsencode(path))), None)

    def numbered(self, file: int) -> FileRow | None:
        return next(iter(self._rows(f"id IN {ANY_OF}", listed([file]))), None)

    def with_digest(self, digest: bytes) -> list[FileRow]:
        return self._rows("digest = ?", digest)

    def count(self) -> int:
        return self._value("SELECT count(*) FROM files")

    def save(self, row: FileRow) -> int:
        """A row whose `id` is 0 is added."""
        values = row._asdict() | {"id": row.id or None, "path": os.fsencode(row.path)}
        if row.id:
            self._update("files", row.id, **values)
        return row.id or self._insert("files", **values)

    def delete(self, files: Sequence[int]) -> None:
        self._run(f"DELETE FROM files WHERE id IN {ANY_OF}", listed(files))
        self._run(f"DELETE FROM faces WHERE file IN {ANY_OF}", listed(files))

    def roots(self) -> list[str]:
        return list(map(os.fsdecode, self._column("SELECT path FROM roots ORDER BY path")))

    def set_roots(self, roots: Iterable[str]) -> None:
        self._run("DELETE FROM roots")
        for root in roots:
            self._insert("roots", path=os.fsencode(root))


class Faces(Queries):
    def _rows(self, where: str, *parameters: object) -> list[FaceRow]:
        rows = self._run(f"SELECT * FROM faces WHERE {where} ORDER BY id", *parameters).fetchall()
        boxes = json.loads(f"[{','.join(row[3] for row in rows)}]")
        return [
            FaceRow._make((*row[:3], tuple(box), *row[4:]))
            for row, box in zip(rows, boxes, strict=True)
        ]

    def all(self) -> list[FaceRow]:
        """Those that are not erased."""
        return self._rows("picture")

    def in_file(self, file: int) -> list[FaceRow]:
        """Erased ones too."""
        return self._rows("file = ?", file)

    def numbered(self, faces: Iterable[int]) -> list[FaceRow]:
        return self._rows(f"id IN {ANY_OF} AND picture", listed(faces))

    def count(self) -> int:
        return self._value("SELECT count(picture) FROM faces")

    def with_picture(self, picture: int) -> FaceRow:
        return self._rows("picture = ?", picture)[0]

    def files_showing(self, pictures: Iterable[int]) -> list[int]:
        return self._column(
            f"SELECT DISTINCT file FROM faces WHERE picture IN {ANY_OF}", listed(pictures)
        )

    def erased(self) -> list[FaceRow]:
        return self._rows("picture IS NULL")

    def is_past(self, count: int) -> bool:
        """Whether there are more faces than this. Counting them all is slow, so that comes last."""
        return (self._value("SELECT max(id) FROM faces") or 0) > count and self.count() > count

    def any_ungrouped(self) -> bool:
        return bool(self._value("SELECT 1 FROM faces WHERE picture AND cluster IS NULL"))

    def save(self, row: FaceRow, frames: Sequence[int] = ()) -> int:
        """A row whose `id` is 0 is added. `frames` are further pictures of a track."""
        values = row._asdict() | {"id": row.id or None, "box": listed(row.box)}
        if row.id:
            self._update("faces", row.id, **values)
            self._run("DELETE FROM frames WHERE face = ? AND ?", row.id, bool(frames))
        face = row.id or self._insert("faces", **values)
        for picture in frames:
            self._insert("frames", face=face, picture=picture)
        return face

    def frames(self, face: int) -> list[int]:
        return self._column("SELECT picture FROM frames WHERE face = ? ORDER BY rowid", face)

    def delete(self, faces: Iterable[int]) -> None:
        self._run(f"DELETE FROM faces WHERE id IN {ANY_OF}", listed(faces))

    def erase(self, pictures: Iterable[int]) -> int:
        query = (
            "UPDATE faces SET picture = NULL, fault = NULL, cluster = NULL "
            f"WHERE picture IN {ANY_OF}"
        )
        return self._run(query, listed(pictures)).rowcount

    def set_clusters(self, clusters: Iterable[tuple[int | None, int]]) -> None:
        """From pairs of a cluster and a face."""
        self._connection.executemany("UPDATE faces SET cluster = ? WHERE id = ?", clusters)

    def unseen_confirmations(self) -> list[int]:
        """The photos that came from a review of faces which are no longer held."""
        return self._column(
            "SELECT id FROM photos WHERE confirmed AND NOT EXISTS "
            "(SELECT 1 FROM faces WHERE faces.picture = photos.picture)"
        )

    def keep_confirmations(self, photos: Iterable[int]) -> None:
        """Make ordinary photos of them."""
        self._run(
            f"UPDATE photos SET confirmed = 0 WHERE confirmed AND id IN {ANY_OF}", listed(photos)
        )
