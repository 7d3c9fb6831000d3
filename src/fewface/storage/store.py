"""The gallery's SQLite file: opening, checking and transactions."""

import os
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import quote

from fewface.errors import GalleryError
from fewface.storage import schema
from fewface.storage.collection import Faces, Files
from fewface.storage.decisions import Decisions
from fewface.storage.erasure import Erasure
from fewface.storage.migrations import migrate
from fewface.storage.outputs import Outputs
from fewface.storage.people import People, Photos
from fewface.storage.pictures import Pictures
from fewface.storage.queries import Settings

IN_MEMORY = ":memory:"
OWNER_ONLY = 0o600
LOCK_SECONDS = 60.0
PAGE_BYTES = 16_384

_NOTHING_LOST = "Nothing that was saved before is lost."
_FAILURES = {
    sqlite3.SQLITE_NOTADB: "is not a fewface gallery.",
    sqlite3.SQLITE_CORRUPT: "is damaged ({error}). Restore it from a copy.",
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when that has finished.",
    sqlite3.SQLITE_FULL: f"cannot be written: the disk is full. {_NOTHING_LOST}",
    sqlite3.SQLITE_IOERR: f"met a disk error; the disk may be full. {_NOTHING_LOST}",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that you may read it and write beside it.",
    sqlite3.SQLITE_READONLY: "cannot be written: it or its folder is read-only.",
}


class ReadOnlyError(GalleryError):
    pass


class Transaction:
    """The queries on each part of a gallery."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.settings = Settings(connection)
        self.people = People(connection)
        self.photos = Photos(connection)
        self.pictures = Pictures(connection)
        self.files = Files(connection)
        self.faces = Faces(connection)
        self.decisions = Decisions(connection)
        self.outputs = Outputs(connection)
        self.erasure = Erasure(connection)

    def mark(self, *revisions: str) -> None:
        """Random, so that a file swapped for another is noticed as well."""
        self.settings.set(**dict.fromkeys(revisions, secrets.token_hex(8)))


class Store:
    """Hands out one connection a transaction, so that any thread or process may ask.

    The journal is SQLite's default, deleted at each commit: a write-ahead log would keep old
    pages, and so removed people, beside the file.
    """

    def __init__(self, path: str | os.PathLike[str], *, untouched: bool = False) -> None:
        """An `untouched` file of an older format is migrated only in memory."""
        self._untouched = untouched
        self._is_ours = self._is_sound = self._is_a_copy = False
        self._memory = _in_memory() if path == IN_MEMORY else None
        self._memory_lock = threading.RLock()
        self.path = Path(path) if self._memory else Path(path).expanduser().absolute()

    def exists(self) -> bool:
        """Whether a gallery has been started here; a file of another kind raises."""
        if not self._memory:
            if not self.path.exists():
                return False
            if not self.path.is_file():
                raise GalleryError(
                    f"{self.path} is not a file. A gallery is one file, as in club.db."
                )
            if not self.path.stat().st_size:
                return False
            if not self._is_ours:
                self._refuse_foreign_file()
        with self._connect() as connection:
            return self._format(connection) is not None

    def create(self, settings: dict[str, object]) -> None:
        """Start a gallery, unless another writer just has."""
        if not self._memory:
            self._make_file()
        with self._connect() as connection:
            connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
            connection.execute("BEGIN")
            # This takes the lock and writes a header: saved alone, that would be a foreign file.
            connection.execute("PRAGMA auto_vacuum = FULL")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
                for statement in schema.statements():
                    connection.execute(statement)
                Settings(connection).set(**settings, revision=secrets.token_hex(8))
            connection.commit()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One unchanging view of the gallery."""
        with self._transaction("BEGIN") as connection:
            yield Transaction(connection)

    @contextmanager
    def write(self, *, derived: bool = False) -> Iterator[Transaction]:
        """Changes that are saved together or not at all.

        `derived` ones lose nothing if they are not kept, so a read-only file's go to a copy of it
        in memory.
        """
        if self._is_a_copy and not derived:
            raise self._failure(sqlite3.SQLITE_READONLY)
        if derived:
            self._copy_if_read_only()
        with self._transaction("BEGIN IMMEDIATE") as connection:
            self._check_soundness(connection)
            transaction, before = Transaction(connection), connection.total_changes
            yield transaction
            if connection.total_changes != before:
                transaction.mark("revision")
            connection.commit()

    def _make_file(self) -> None:
        try:
            self.path.touch(OWNER_ONLY, exist_ok=False)
        except FileExistsError:
            with suppress(OSError):  # A memory card has no permissions to set.
                self.path.chmod(OWNER_ONLY)
        except OSError as error:
            raise GalleryError(f"Cannot create {self.path}: {error.strerror}.") from error

    def _check_soundness(self, connection: sqlite3.Connection) -> None:
        if not self._is_sound:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise GalleryError(f"{self.path} is damaged. Restore it from a copy.")
            self._is_sound = True

    def _copy_if_read_only(self) -> None:
        if not self._untouched:
            with suppress(ReadOnlyError), self._connect() as connection:
                # Only a write finds out whether the folder can take a journal.
                connection.execute("BEGIN IMMEDIATE")
                connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                return
        with self._connect() as connection:
            connection.backup(memory := _in_memory())
        self._memory, self._is_a_copy = memory, True

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        if not (self._is_ours and self.path.is_file()) and not self.exists():
            raise self._missing()
        while True:
            with self._connect() as connection:
                connection.execute(begin)
                if (version := self._format(connection)) is None:
                    raise self._missing()
                if version == schema.FORMAT_VERSION:
                    yield connection
                    return
            self._migrate()

    def _migrate(self) -> None:
        self._copy_if_read_only()
        with self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            self._check_soundness(connection)
            migrate(connection)
            connection.commit()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._memory:
                with self._memory_lock:
                    try:
                        yield self._memory
                    finally:
                        self._memory.rollback()
            else:
                with closing(self._open("mode=rw")) as connection:
                    yield _configured(connection)
        except sqlite3.ProgrammingError:
            raise  # A wrong argument, and nothing amiss with the file.
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            raise self._failure(code, error) from error

    def _failure(self, code: int, error: Exception | None = None) -> GalleryError:
        unknown = f"cannot be used with SQLite {sqlite3.sqlite_version} ({{error}})."
        kind = ReadOnlyError if code == sqlite3.SQLITE_READONLY else GalleryError
        return kind(f"{self.path} {_FAILURES.get(code, unknown).format(error=error)}")

    def _open(self, options: str) -> sqlite3.Connection:
        uri = f"{file_uri(self.path)}?{options}"
        return sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None)

    def _refuse_foreign_file(self) -> None:
        # An ordinary connection would replay another program's journal or log, changing its
        # file; a plain open() and close() would drop the locks of this process's other threads.
        try:
            with closing(self._open("immutable=1")) as connection:
                self._is_ours = self._format(connection) is not None
        except sqlite3.DatabaseError:
            return  # Perhaps caught in the middle of a write: the locked connection will tell.
        if not self._is_ours:
            raise self._failure(sqlite3.SQLITE_NOTADB)

    def _format(self, connection: sqlite3.Connection) -> int | None:
        """None for an empty database."""
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables and not application:
            return None
        if application != schema.APPLICATION_ID or version < 1:
            raise self._failure(sqlite3.SQLITE_NOTADB)
        if version > schema.FORMAT_VERSION:
            raise GalleryError(
                f"{self.path} has format {version}, from a newer fewface; this one reads "
                f"formats up to {schema.FORMAT_VERSION}. Upgrade fewface."
            )
        return version

    def _missing(self) -> GalleryError:
        return GalleryError(
            f"There is no gallery at {self.path}. Check the path, or enrol someone to start one."
        )


def file_uri(path: PurePath) -> str:
    """`as_uri` would make a network path's server the URI's authority, which SQLite refuses."""
    written = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{'' if written.startswith('/') else '/'}{written}"


def _in_memory() -> sqlite3.Connection:
    return _configured(sqlite3.connect(IN_MEMORY, isolation_level=None, check_same_thread=False))


def _configured(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.execute("PRAGMA secure_delete = ON")
    # The system's temporary folder may be on a disk that is not encrypted.
    connection.execute("PRAGMA temp_store = MEMORY")
    # A commit is the journal's deletion, which only EXTRA makes last a power cut.
    connection.execute("PRAGMA synchronous = EXTRA")
    return connection
