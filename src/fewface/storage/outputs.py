"""Pictures and copies that were written outside the gallery, so that a removal can find them."""

import os
from collections.abc import Iterable, Mapping

from fewface.storage.queries import Queries


class Outputs(Queries):
    def add(self, path: str, digest: bytes | None, people: Iterable[int | None]) -> None:
        """A picture of ours has a `digest`; a folder of the user's copies has none.

        A person of None stands for faces that had no name, and so may be anyone's.
        """
        for person in people:
            row = os.fsencode(path), digest, person
            if not self._value(
                "SELECT 1 FROM outputs WHERE path = ? AND digest IS ? AND person IS ?", *row
            ):
                self._run("INSERT INTO outputs VALUES (?, ?, ?)", *row)

    def pictures(self) -> dict[str, bytes]:
        """The digest of the latest at each path."""
        query = "SELECT path, digest FROM outputs WHERE digest IS NOT NULL ORDER BY rowid"
        return {os.fsdecode(path): digest for path, digest in self._run(query)}

    def take_orphans(self) -> list[tuple[str, bytes | None]]:
        """Forget, and return, those that show or may show someone who is no longer enrolled."""
        orphaned = "person IS NULL OR person NOT IN (SELECT id FROM people)"
        query = f"SELECT DISTINCT path, digest FROM outputs WHERE {orphaned}"
        taken = self._run(query).fetchall()
        self._run(f"DELETE FROM outputs WHERE {orphaned} OR (path, digest) IN ({query})")
        return [(os.fsdecode(path), digest) for path, digest in taken]

    def copies(self) -> dict[bytes, tuple[bytes, bytes]]:
        """By the digest of a copy's path: those of its contents and of its source's path."""
        return {
            place: (digest, source) for place, digest, source in self._run("SELECT * FROM copies")
        }

    def set_copies(self, copies: Mapping[bytes, tuple[bytes, bytes] | None]) -> None:
        """None forgets one."""
        for place, copy in copies.items():
            self._run("DELETE FROM copies WHERE place = ?", place)
            if copy:
                self._run("INSERT INTO copies VALUES (?, ?, ?)", place, *copy)
