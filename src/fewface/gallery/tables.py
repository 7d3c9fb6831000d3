"""The gallery's tables, and every query on them. docs/file-format.md describes both."""

import hashlib
import io
import json
import sqlite3
import zlib
from collections.abc import Mapping
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from fewface.errors import GalleryError, NotEnrolledError
from fewface.gallery.names import mentions, name_key, search_key
from fewface.gallery.results import Person, Photo
from fewface.images import Face

SCHEMA = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE people (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,
        search TEXT NOT NULL)""",
    """CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person INTEGER REFERENCES people ON DELETE CASCADE,
        digest BLOB NOT NULL UNIQUE,
        origin BLOB,
        file TEXT NOT NULL,
        box TEXT NOT NULL)""",
    "CREATE INDEX photos_by_person ON photos (person)",
    """CREATE TABLE pictures (
        photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
        jpeg BLOB NOT NULL)""",
    """CREATE TABLE embeddings (
        photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
        array BLOB NOT NULL)""",
    """CREATE TABLE derived (
        section TEXT NOT NULL,
        name TEXT NOT NULL,
        array BLOB NOT NULL,
        PRIMARY KEY (section, name))""",
)
LARGEST_INTEGER = 2**63 - 1
# A .npy file's magic string and version, then the length of its header in two bytes.
NPY_PREFIX = 10


class Entry(NamedTuple):
    """A stored photo. `person` is None for one of the user's strangers."""

    id: int
    person: int | None
    digest: bytes


def pack(array: np.ndarray) -> bytes:
    """The array as a .npy file, then a checksum: SQLite does not notice damage inside a value."""
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    buffer.write(zlib.crc32(buffer.getbuffer()).to_bytes(4))
    return buffer.getvalue()


def unpack(blob: bytes) -> np.ndarray:
    if zlib.crc32(memoryview(blob)[:-4]).to_bytes(4) != blob[-4:]:
        raise GalleryError("The gallery's fit is damaged. 'fewface rebuild' makes it anew.")
    start = NPY_PREFIX + int.from_bytes(blob[NPY_PREFIX - 2 : NPY_PREFIX], "little")
    shape, is_fortran, dtype = _npy_header(blob[:start])
    values = np.frombuffer(blob, dtype, prod(shape), start)
    return values.reshape(shape, order="F" if is_fortran else "C")


@lru_cache
def _npy_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    """`np.load` would parse it anew for every person: a quarter of a large gallery's start."""
    return np.lib.format.read_array_header_1_0(io.BytesIO(header[np.lib.format.MAGIC_LEN :]))


class Tables:
    """Queries inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._run(query, parameters).fetchone()
        return row[0] if row else None

    def get(self, key: str) -> Any:
        value = self._value("SELECT value FROM settings WHERE key = ?", key)
        try:
            return json.loads(value or "null")
        except ValueError as error:
            raise sqlite3.DatabaseError(f"unreadable setting {key}") from error

    def set(self, **settings: object) -> None:
        for key, value in settings.items():
            self._run("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def start_scrub(self) -> None:
        """Ask for the file to be rewritten after this commit or, if that fails, the next."""
        self.set(unscrubbed=self.get("revision"))

    def finish_scrub(self, removal: str) -> None:
        self._run(
            "DELETE FROM settings WHERE key = 'unscrubbed' AND value = ?", [json.dumps(removal)]
        )

    def find_person(self, name: str) -> int | None:
        return self._value("SELECT id FROM people WHERE key = ?", name_key(name))

    def person_id(self, name: str) -> int:
        person = self.find_person(name)
        if person is None:
            alike = " or ".join(repr(other.name) for other in self.people(name, 0, 3))
            hint = f" Did you mean {alike}?" if alike else ""
            raise NotEnrolledError(f"Nobody named {name!r} is enrolled.{hint}")
        return person

    def find_or_add_person(self, name: str) -> int:
        return self.find_person(name) or self._value(
            "INSERT INTO people VALUES (NULL, ?, ?, ?) RETURNING id",
            *(name, name_key(name), search_key(name)),
        )

    def rename_person(self, person: int, name: str) -> None:
        self._run(
            "UPDATE people SET name = ?, key = ?, search = ? WHERE id = ?",
            (name, name_key(name), search_key(name), person),
        )

    def drop_people_without_photos(self) -> None:
        self._run(
            "DELETE FROM people WHERE NOT EXISTS (SELECT 1 FROM photos WHERE person = people.id)"
        )

    def name(self, person: int | None) -> str | None:
        return self._value("SELECT name FROM people WHERE id = ?", person)

    def names(self) -> dict[int, str]:
        return dict(self._run("SELECT id, name FROM people"))

    def people(self, search: str, offset: int, limit: int | None) -> list[Person]:
        rows = self._run(
            "SELECT name, (SELECT group_concat(id) FROM photos WHERE person = page.id) FROM ("
            "SELECT * FROM people WHERE instr(search, ?) ORDER BY search, key LIMIT ? OFFSET ?"
            ") AS page ORDER BY search, key",
            (search_key(search), -1 if limit is None else limit, min(offset, LARGEST_INTEGER)),
        )
        return [Person(name, tuple(sorted(map(int, ids.split(","))))) for name, ids in rows]

    def count_people(self, search: str = "") -> int:
        return self._value("SELECT count(*) FROM people WHERE instr(search, ?)", search_key(search))

    def count_photos(self) -> tuple[int, int]:
        """Photos of people, and photos of strangers."""
        return self._run("SELECT count(person), count(*) - count(person) FROM photos").fetchone()

    def entries(self) -> list[Entry]:
        return list(map(Entry._make, self._run("SELECT id, person, digest FROM photos ORDER BY 1")))

    def photo_ids(self, person: int | None) -> list[int]:
        rows = self._run("SELECT id FROM photos WHERE person IS ? ORDER BY id", [person])
        return [photo for (photo,) in rows]

    def owner(self, photo: int) -> int | None:
        """Whose photo this is; None for a stranger's."""
        exists = 0 < photo <= LARGEST_INTEGER
        row = exists and self._run("SELECT person FROM photos WHERE id = ?", [photo]).fetchone()
        if not row:
            raise NotEnrolledError(f"The gallery holds no photo number {photo}.")
        return row[0]

    def photo(self, photo: int) -> Photo:
        self.owner(photo)
        name, file, box, digest, jpeg = self._run(
            "SELECT name, file, box, digest, jpeg FROM photos JOIN pictures ON photo = photos.id "
            "LEFT JOIN people ON people.id = person WHERE photos.id = ?",
            [photo],
        ).fetchone()
        if face_digest(jpeg) != digest:
            raise GalleryError(
                f"The gallery's photo number {photo} is damaged. Remove it with "
                f"'fewface remove GALLERY --photo {photo}', or restore the gallery from a copy."
            )
        return Photo(photo, name, file, Face(jpeg, tuple(json.loads(box))))

    def find_face(self, face: Face) -> int | None:
        return self._value("SELECT id FROM photos WHERE digest = ?", face_digest(face.jpeg))

    def find_origin(self, person: int | None, origin: bytes) -> int | None:
        return self._value("SELECT id FROM photos WHERE person = ? AND origin = ?", person, origin)

    def add_photo(self, person: int | None, face: Face, origin: bytes | None, file: str) -> int:
        photo = self._value(
            "INSERT INTO photos VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
            *(person, face_digest(face.jpeg), origin, file, json.dumps(list(map(int, face.box)))),
        )
        self._run("INSERT INTO pictures VALUES (?, ?)", (photo, face.jpeg))
        return photo

    def move_photo(self, photo: int, person: int) -> None:
        self._run("UPDATE photos SET person = ? WHERE id = ?", (person, photo))

    def delete_photo(self, photo: int) -> None:
        """Delete a photo and, with a person's last, the file names that mention them."""
        person = self._value("DELETE FROM photos WHERE id = ? RETURNING person", photo)
        if person is None or self.photo_ids(person):
            return
        names = self.names()
        # Someone else's photo may have come from a file such as "Ada and Bob.jpg".
        for other, owner, file in self._run("SELECT id, person, file FROM photos").fetchall():
            if mentions(file, names[person], names.get(owner, "")):
                self._run("UPDATE photos SET file = '' WHERE id = ?", [other])

    def embedding(self, photo: int) -> np.ndarray:
        return unpack(self._value("SELECT array FROM embeddings WHERE photo = ?", photo) or b"")

    def set_embedding(self, photo: int, embedding: np.ndarray) -> None:
        self._run("REPLACE INTO embeddings VALUES (?, ?)", (photo, pack(embedding)))

    def clear_embeddings(self) -> None:
        self._run("DELETE FROM embeddings")

    def arrays(self, section: str) -> dict[str, np.ndarray]:
        rows = self._run("SELECT name, array FROM derived WHERE section = ?", [section])
        return {name: unpack(blob) for name, blob in rows}

    def set_arrays(self, section: str, arrays: Mapping[str, np.ndarray | None]) -> None:
        """Write the named arrays of a section; None deletes one."""
        for name, array in arrays.items():
            self._run("DELETE FROM derived WHERE section = ? AND name = ?", (section, name))
            if array is not None:
                self._run("INSERT INTO derived VALUES (?, ?, ?)", (section, name, pack(array)))

    def clear_arrays(self, section: str = "*") -> None:
        self._run("DELETE FROM derived WHERE section GLOB ?", [section])


def face_digest(jpeg: bytes) -> bytes:
    return hashlib.sha256(jpeg).digest()[:16]
