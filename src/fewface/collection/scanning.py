"""Bringing what is remembered of some files up to date."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path

from fewface.collection.copies import without_copies
from fewface.collection.files import (
    Allowed,
    Listed,
    contents_digest,
    file_stamp,
    list_files,
    within,
)
from fewface.collection.index import group_new_faces
from fewface.collection.looking import FileLooker, Looked, date_taken
from fewface.collection.merging import replace_faces
from fewface.collection.tags import read_tags
from fewface.errors import PhotoError, TooLargeError
from fewface.images.formats import is_photo, is_video
from fewface.progress import Track
from fewface.recognition.photos import in_batches
from fewface.recognition.sources import Labelled
from fewface.runtime.batching import batches
from fewface.runtime.threads import side_by_side
from fewface.storage.collection import FileRow
from fewface.storage.store import Store, Transaction

MOST_FACES = 1_000_000
FILES_AT_ONCE = 512
# No real path holds two separators in a row, unless at its start.
SET_ASIDE = "//replaced-"


@dataclass
class Scan:
    """What a scan did, in files; `faces` and `tags` count those that it added.

    `missing` files are remembered but were not there. `failed` says why a file could not be read,
    and `warnings` what was lost of one that could.
    """

    new: int = 0
    changed: int = 0
    moved: int = 0
    unchanged: int = 0
    missing: int = 0
    faces: int = 0
    tags: int = 0
    failed: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, str] = field(default_factory=dict)
    stopped: bool = False


class Scanner:
    """One run. Each batch is committed as it is read, so a kill loses little."""

    def __init__(
        self, store: Store, create: Callable[[], None], look: FileLooker, scheduler: str | None
    ) -> None:
        self._store, self._create, self._look, self._scheduler = store, create, look, scheduler
        self._given: list[str] = []
        self._has_begun = False
        self._report = Scan()

    def run(
        self,
        paths: Sequence[str],
        track: Track,
        stop: Callable[[], bool],
        allowed: Allowed,
    ) -> Scan:
        files, report = [file for file in list_files(paths) if allowed(file.path)], self._report
        self._given = [os.path.realpath(path) for path in paths]
        known: dict[str, FileRow] = {}
        if self._store.exists() or not files:
            self._begin()
            with self._store.read() as stored:
                known = {row.path: row for row in stored.files.all()}
                files = without_copies(files, stored.outputs.copies(), known)
        stale = [file for file in files if not self._is_current(file, known.get(file.path))]
        report.unchanged = len(files) - len(stale)
        for _ in track(self._update(stale, known), "Scanning", len(stale)):
            if stop():
                report.stopped = True
                break
        if not self._has_begun:
            return report
        if not report.stopped and (stale or any(SET_ASIDE in path[1:] for path in known)):
            self._drop_set_aside()
        group_new_faces(self._store)
        unlisted = known.keys() - {file.path for file in files}
        if gone := list(filter(within(self._given), unlisted)):
            with self._store.read() as stored:
                report.missing = sum(stored.files.at(path) is not None for path in gone)
        return report

    def _begin(self) -> None:
        """A new gallery waits for a file that can be read, so that a failure leaves none behind."""
        self._create()
        with self._store.read() as stored:
            new_roots = list(filterfalse(within(stored.files.roots()), self._given))
        if new_roots:
            with self._store.write() as stored:
                stored.files.set_roots({*stored.files.roots(), *new_roots})
        self._has_begun = True

    def _is_current(self, file: Listed, row: FileRow | None) -> bool:
        if row is None or (row.stamp, row.sidecars) != (file.stamp, file.sidecars):
            return False
        return self._look.covers(row.search)

    def _update(self, files: Sequence[Listed], known: Container[str]) -> Iterator[Listed]:
        # What was at a known path may turn up at another, so nothing replaces it until the end.
        changed: dict[Listed, bytes] = {}
        for few in batches(files, FILES_AT_ONCE):
            digests = zip(few, side_by_side(self._digest, few), strict=True)
            unseen = {file: digest for file, digest in digests if digest}
            if self._has_begun:
                with self._store.write() as stored:
                    unseen = {
                        file: digest
                        for file, digest in unseen.items()
                        if not self._reuse(stored, file, digest)
                    }
            yield from (file for file in few if file not in unseen)
            changed |= {file: unseen.pop(file) for file in list(unseen) if file.path in known}
            yield from self._look_at(unseen)
        yield from self._look_at(changed)

    def _look_at(self, digests: dict[Listed, bytes]) -> Iterator[Listed]:
        if not digests:
            return
        waiting, sources = iter(digests), [Labelled(own.name, Path(own.path)) for own in digests]
        for batch in in_batches(self._look, sources, self._scheduler):
            done = [(next(waiting), looked) for looked in batch]
            self._report.failed |= {file.name: own.failure for file, own in done if own.failure}
            if not self._has_begun and not all(looked.failure for looked in batch):
                self._begin()
            if self._has_begun:
                with self._store.write() as stored:
                    self._check(stored)
                    for file, looked in done:
                        self._save(stored, file, digests[file], looked)
            yield from (file for file, _ in done)

    def _digest(self, file: Listed) -> bytes | None:
        try:
            return contents_digest(file.path)
        except (OSError, PhotoError) as error:
            self._report.failed[file.name] = (
                f"Cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
            )
            return None

    def _check(self, stored: Transaction) -> None:
        stored.settings.require_model(self._look.looker.recogniser.model, "Scan")
        if stored.faces.is_past(MOST_FACES):
            raise TooLargeError(f"A gallery remembers up to {MOST_FACES:,} faces. Start another.")

    def _reuse(self, stored: Transaction, file: Listed, digest: bytes) -> bool:
        """Take the faces of a file with the same contents: touched, moved or copied."""
        own, report = stored.files.at(file.path), self._report
        if not (alike := stored.files.with_digest(digest)):
            return False
        twin = own if own and own.digest == digest else min(alike, key=_is_in_place)
        row = twin._replace(path=file.path, stamp=file.stamp, sidecars=file.sidecars)
        if own and twin is not own:
            # Names were swapped or shifted along, so this row may yet be claimed by another.
            stored.files.save(own._replace(path=f"{own.path}{SET_ASIDE}{own.id}"))
        if twin is own:
            report.unchanged += self._look.covers(row.search)
        elif _is_in_place(twin):
            row = row._replace(id=stored.files.save(row._replace(id=0)))
            for face in stored.faces.in_file(twin.id):
                stored.faces.save(face._replace(id=0, file=row.id), stored.faces.frames(face.id))
            report.new += 1
        else:
            report.moved += 1
        stored.files.save(row)
        stored.mark("collection")
        if not self._look.covers(row.search):
            return False
        if twin.sidecars != file.sidecars:
            self._tag(stored, file, row)
        return True

    def _save(self, stored: Transaction, file: Listed, digest: bytes, looked: Looked) -> None:
        old, report, seen = stored.files.at(file.path), self._report, looked.seen
        if looked.failure:
            # It may be half copied, or memory was short: it is tried again next time.
            if old or is_photo(file.path) or is_video(file.path):
                return
        elif seen.warning:
            report.warnings[file.name] = seen.warning
        row = FileRow(
            *(
                old.id if old else 0,
                file.path,
                file.stamp,
                file.sidecars,
                digest,
                self._look.search,
            ),
            *(looked.sketch, *seen.size, date_taken(file.path), looked.failure or seen.warning),
        )
        row = row._replace(id=stored.files.save(row))
        stored.mark("collection")
        if not looked.failure:
            report.changed += bool(old)
            report.new += not old
            report.faces += replace_faces(
                stored, old, row, looked, self._look.looker.recogniser.fusion
            )
            self._tag(stored, file, row)

    def _tag(self, stored: Transaction, file: Listed, row: FileRow) -> None:
        count, fault = read_tags(stored, row, self._look.looker)
        self._report.tags += count
        if fault:
            self._report.warnings[file.name] = f"Some face tags were not read. {fault}"

    def _drop_set_aside(self) -> None:
        """The rows of files that others replaced. What was confirmed in them stays enrolled."""
        with self._store.write() as stored:
            if replaced := [row.id for row in stored.files.all() if SET_ASIDE in row.path[1:]]:
                stored.files.delete(replaced)
                stored.faces.keep_confirmations(stored.faces.unseen_confirmations())
                stored.mark("collection")
            stored.erasure.drop_unused()


def _is_in_place(row: FileRow) -> bool:
    """Whether the file is still where it was scanned."""
    with suppress(OSError):
        return file_stamp(os.stat(row.path)) == row.stamp or contents_digest(row.path) == row.digest  # noqa: PTH116
    return False
