"""Who is enrolled, and with which photos."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fewface.errors import InputError, NotEnrolledError
from fewface.images.pixels import Box
from fewface.names import Identity, mentions, name_key, search_key
from fewface.spelling import visible
from fewface.storage.queries import ANY_OF, LARGEST_INTEGER, Queries, listed


class PhotoRow(NamedTuple):
    """`person` is None for one of the user's strangers; `confirmed` if it came from a review."""

    id: int
    person: int | None
    picture: int
    confirmed: bool
    digest: bytes


_PHOTOS = (
    "SELECT photos.id, person, picture, confirmed, digest "
    "FROM photos JOIN pictures ON pictures.id = picture"
)


class People(Queries):
    def find(self, reference: str) -> int | None:
        """By ID, else by name. Of namesakes, the one without an ID is meant."""
        by_id = "SELECT id FROM people WHERE own_id = ?"
        key = name_key(reference := str(reference))
        if person := self._value(by_id, visible(reference).encode(errors="replace").decode()):
            return person
        rows = self._run("SELECT id, own_id FROM people WHERE key = ? ORDER BY 2", key).fetchall()
        if len(rows) > 1 and rows[0][1] is not None:
            ids = " or ".join(own for _, own in rows)
            raise InputError(f"{len(rows)} people are called {reference}. Give an ID: {ids}.")
        return rows[0][0] if rows else None

    def find_exactly(self, name: str, own_id: str | None) -> int | None:
        """The person with this ID or, for None, the one with this name and no ID."""
        if own_id is not None:
            return self._value("SELECT id FROM people WHERE own_id = ?", own_id)
        return self._value("SELECT id FROM people WHERE key = ? AND own_id IS NULL", name_key(name))

    def number(self, reference: str) -> int:
        if person := self.find(reference):
            return person
        alike = " or ".join(repr(own.name) for own, _ in self.page(str(reference), 0, 3))
        hint = f" Did you mean {alike}?" if alike else ""
        raise NotEnrolledError(f"Nobody named {reference!r} is enrolled.{hint}")

    def namesakes(self, name: str) -> list[int]:
        return self._column("SELECT id FROM people WHERE key = ? ORDER BY own_id", name_key(name))

    def add(self, identity: Identity, number: int | None = None) -> int:
        return self._insert("people", id=number, **_columns(identity))

    def change(self, person: int, identity: Identity) -> None:
        self._update("people", person, **_columns(identity))

    def identity(self, person: int | None) -> Identity | None:
        query = "SELECT name, own_id, metadata FROM people WHERE id = ?"
        row = self._run(query, person).fetchone()
        return row and _identity(*row)

    def identities(self) -> dict[int, Identity]:
        rows = self._run("SELECT id, name, own_id, metadata FROM people")
        return {person: _identity(*rest) for person, *rest in rows}

    def page(self, search: str, offset: int, limit: int | None) -> list[tuple[Identity, list[int]]]:
        """People in order of name, each with their photos' numbers."""
        rows = self._run(
            "SELECT name, own_id, metadata, "
            "(SELECT json_group_array(id) FROM photos WHERE person = page.id) FROM ("
            "SELECT * FROM people WHERE instr(search, ?) ORDER BY search, key, id LIMIT ? OFFSET ?"
            ") AS page ORDER BY search, key, id",
            *(search_key(search), -1 if limit is None else limit, min(offset, LARGEST_INTEGER)),
        )
        return [(_identity(*own), sorted(json.loads(photos))) for *own, photos in rows]

    def count(self, search: str = "") -> int:
        return self._value("SELECT count(*) FROM people WHERE instr(search, ?)", search_key(search))

    def without_photos(self) -> list[int]:
        return self._column("SELECT id FROM people EXCEPT SELECT person FROM photos")

    def drop_without_photos(self) -> None:
        for person in self.without_photos():
            self.delete(person)

    def delete(self, person: int) -> None:
        for table, column in ("people", "id"), ("photos", "person"), ("rejections", "person"):
            self._run(f"DELETE FROM {table} WHERE {column} = ?", person)

    def blank_mentions(self, name: str) -> None:
        """Someone else's photo may have come from a file such as "Ada and Bob.jpg"."""
        query = "SELECT photos.id, file, name FROM photos LEFT JOIN people ON people.id = person"
        for photo, file, owner in self._run(query).fetchall():
            if mentions(file, name, owner or ""):
                self._update("photos", photo, file="")


class Photos(Queries):
    def count(self) -> tuple[int, int]:
        """Of people, and of strangers."""
        return self._run("SELECT count(person), count(*) - count(person) FROM photos").fetchone()

    def rows(self) -> list[PhotoRow]:
        return list(map(PhotoRow._make, self._run(f"{_PHOTOS} ORDER BY picture")))

    def of(self, person: int | None) -> list[int]:
        return self._column("SELECT id FROM photos WHERE person IS ? ORDER BY id", person)

    def row(self, photo: int) -> PhotoRow:
        query = f"{_PHOTOS} WHERE photos.id = ?"
        if not (row := 0 < photo <= LARGEST_INTEGER and self._run(query, photo).fetchone()):
            raise NotEnrolledError(f"The gallery holds no photo number {photo}.")
        return PhotoRow._make(row)

    def source(self, photo: int) -> tuple[str, Box, bytes | None]:
        """The name of the photo's file, the face's box in it, and the digest of its contents."""
        query = "SELECT file, box, origin FROM photos WHERE id = ?"
        file, box, origin = self._run(query, photo).fetchone()
        return file, tuple(json.loads(box)), origin

    def with_picture(self, picture: int | None) -> int | None:
        return self._value("SELECT id FROM photos WHERE picture = ?", picture)

    def with_origin(self, person: int | None, origin: bytes) -> int | None:
        return self._value("SELECT id FROM photos WHERE person = ? AND origin = ?", person, origin)

    def add(
        self,
        person: int | None,
        picture: int,
        box: Box,
        file: str,
        origin: bytes | None = None,
        confirmed: bool = False,
    ) -> int:
        return self._insert(
            "photos",
            person=person,
            picture=picture,
            box=listed(box),
            file=file,
            origin=origin,
            confirmed=confirmed,
        )

    def move(self, photos: Iterable[int], person: int) -> None:
        self._run(f"UPDATE photos SET person = ? WHERE id IN {ANY_OF}", person, listed(photos))

    def delete(self, photos: Iterable[int]) -> None:
        self._run(f"DELETE FROM photos WHERE id IN {ANY_OF}", listed(photos))

    def dismiss(self, kind: str, photo: int, other: int) -> None:
        self._insert("dismissals", kind=kind, photo=photo, other=other)

    def dismissals(self) -> list[tuple[str, int, int]]:
        return self._run("SELECT kind, photo, other FROM dismissals").fetchall()


def _identity(name: str, own_id: str | None, metadata: str) -> Identity:
    return Identity(name, own_id, {} if metadata == "{}" else json.loads(metadata))


def _columns(identity: Identity) -> Mapping[str, object]:
    return {
        "name": identity.name,
        "key": name_key(identity.name),
        "search": search_key(f"{identity.name} {identity.id or ''}"),
        "own_id": identity.id,
        "metadata": json.dumps(identity.metadata),
    }
