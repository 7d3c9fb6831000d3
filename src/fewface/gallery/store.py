"""The gallery's SQLite file: opening, checking and transactions."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fewface.errors import GalleryError
from fewface.gallery.tables import SCHEMA, Tables

APPLICATION_ID = int.from_bytes(b"FewF")
FORMAT_VERSION = 1
OWNER_ONLY = 0o600
LOCK_SECONDS = 60.0

_NOTHING_LOST = "Nothing that was saved before is lost."
_FAILURES = {
    sqlite3.SQLITE_NOTADB: "is not a fewface gallery.",
    sqlite3.SQLITE_CORRUPT: "is damaged ({error}). Restore it from a copy.",
    sqlite3.SQLITE_ERROR: "is damaged ({error}). Restore it from a copy.",
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when that has finished.",
    sqlite3.SQLITE_FULL: f"cannot be written: the disk is full. {_NOTHING_LOST}",
    sqlite3.SQLITE_IOERR: f"met a disk error; the disk may be full. {_NOTHING_LOST}",
    sqlite3.SQLITE_READONLY: "cannot be written: it or its folder is read-only.",
    sqlite3.SQLITE_TOOBIG: "cannot hold this method's fit. Rebuild it with the default method.",
}


class Store:
    """Hands out one connection a transaction, so that any thread or process may ask.

    The journal is SQLite's default, deleted at each commit: a write-ahead log would keep old
    pages, and so removed people, beside the file.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_ours = False
        self._is_sound = False

    def exists(self) -> bool:
        """Whether a gallery has been started here; a file of another kind raises."""
        if not self.path.exists():
            return False
        if not self.path.is_file():
            raise GalleryError(f"{self.path} is not a file. A gallery is one file, as in club.db.")
        if not self.path.stat().st_size:
            return False
        self._refuse_foreign_file()
        with self._connect() as connection:
            return self._has_schema(connection)

    def create(self, settings: dict[str, object]) -> None:
        """Start a gallery, unless another writer just has."""
        try:
            self.path.touch(OWNER_ONLY, exist_ok=False)
        except FileExistsError:
            self.path.chmod(OWNER_ONLY)
        except OSError as error:
            raise GalleryError(f"Cannot create {self.path}: {error.strerror}.") from error
        with self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                for statement in SCHEMA:
                    connection.execute(statement)
                Tables(connection).set(**settings, revision=secrets.token_hex(8))
            connection.commit()

    @contextmanager
    def read(self) -> Iterator[Tables]:
        """One unchanging view of the gallery."""
        with self._transaction("BEGIN") as connection:
            yield Tables(connection)

    @contextmanager
    def write(self) -> Iterator[Tables]:
        """Changes that are saved together or not at all."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            if not self._is_sound:
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
                if verdict != "ok":
                    raise GalleryError(f"{self.path} is damaged. Restore it from a copy.")
                self._is_sound = True
            tables = Tables(connection)
            yield tables
            if connection.total_changes:
                # Random, so that a file swapped for another is noticed as well.
                tables.set(revision=secrets.token_hex(8))
            unscrubbed = tables.get("unscrubbed")
            connection.commit()
            if unscrubbed:
                self._scrub(connection, unscrubbed)

    def _scrub(self, connection: sqlite3.Connection, removal: str) -> None:
        # secure_delete zeroes deleted rows, but not copies left when their pages were rearranged.
        try:
            connection.execute("VACUUM")
            Tables(connection).finish_scrub(removal)
        except sqlite3.OperationalError as error:
            raise GalleryError(
                f"The change is saved, but {self.path} could not be rewritten to clear the last "
                f"traces of removed faces ({error}). The next change to it tries again."
            ) from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        if not (self.path.is_file() and self._is_ours) and not self.exists():
            raise self._missing()
        with self._connect() as connection:
            connection.execute(begin)
            if not self._has_schema(connection):
                raise self._missing()
            yield connection

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._open("mode=rw")) as connection:
                connection.execute("PRAGMA secure_delete = ON")
                connection.execute("PRAGMA foreign_keys = ON")
                # A commit is the journal's deletion, which only EXTRA makes last a power cut.
                connection.execute("PRAGMA synchronous = EXTRA")
                yield connection
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            failure = _FAILURES.get(code, "cannot be used ({error}).").format(error=error)
            raise GalleryError(f"{self.path} {failure}") from error

    def _open(self, options: str) -> sqlite3.Connection:
        uri = f"{self.path.absolute().as_uri()}?{options}"
        return sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None)

    def _refuse_foreign_file(self) -> None:
        # An ordinary connection would replay another program's journal or log, changing its
        # file; a plain open() and close() would drop the locks of this process's other threads.
        try:
            with closing(self._open("immutable=1")) as connection:
                self._is_ours = self._has_schema(connection)
        except sqlite3.DatabaseError:
            return  # Perhaps caught in the middle of a write: the locked connection will tell.
        if not self._is_ours:
            raise self._foreign()

    def _has_schema(self, connection: sqlite3.Connection) -> bool:
        application, version, pages = connection.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version, pragma_page_count"
        ).fetchone()
        if not pages:
            return False
        if application != APPLICATION_ID:
            raise self._foreign()
        if version > FORMAT_VERSION:
            raise GalleryError(
                f"{self.path} has format {version}, from a newer fewface; this one reads "
                f"format {FORMAT_VERSION}. Upgrade fewface."
            )
        return True

    def _foreign(self) -> GalleryError:
        return GalleryError(f"{self.path} {_FAILURES[sqlite3.SQLITE_NOTADB]}")

    def _missing(self) -> GalleryError:
        return GalleryError(
            f"There is no gallery at {self.path}. Check the path, or enrol someone to start one."
        )
