"""Looking up, changing and erasing people."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fewface.collection.copies import delete_pictures
from fewface.collection.naming import IGNORED, SUGGESTED
from fewface.errors import FewFaceError, InputError
from fewface.gallery.base import GalleryBase
from fewface.gallery.results import Person, Photo, Removal
from fewface.gallery.snapshot import stored_face
from fewface.images.tags.sidecars import sidecars
from fewface.names import Identity, clean_id, clean_name, mentions, name_key
from fewface.storage.store import Transaction

MOST_METADATA = 65_536


class People(GalleryBase):
    def people(
        self, search: str = "", *, offset: int = 0, limit: int | None = None
    ) -> list[Person]:
        """Those whose names or IDs hold `search`, however it is spelt, in order of name."""
        check_page(offset, limit)
        with self._store.read() as stored:
            return [_person(*row) for row in stored.people.page(search, offset, limit)]

    def count_people(self, search: str = "") -> int:
        with self._store.read() as stored:
            return stored.people.count(search)

    def person(self, name: str) -> Person:
        with self._store.read() as stored:
            person = stored.people.number(name)
            return _person(identity_of(stored, person), stored.photos.of(person))

    def photo(self, photo_id: int) -> Photo:
        with self._store.read() as stored:
            return stored_photo(stored, photo_id)

    def strangers(self) -> list[int]:
        """The ids of the strangers' photos."""
        with self._store.read() as stored:
            return stored.photos.of(None)

    def owner(self, photo_id: int) -> str | None:
        """Whose photo this is; None for a stranger's."""
        with self._store.read() as stored:
            identity = stored.people.identity(stored.photos.row(photo_id).person)
        return identity and identity.name

    def rename(
        self,
        name: str,
        new_name: str,
        *,
        merge: bool = False,
        person_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Person:
        """Rename a person. Only with `merge` may the new name, or ID, be someone else's.

        `person_id` and `metadata` are as in `update_person`. All of it is done, or none.
        """
        new_name = clean_name(new_name)
        with self._store.write() as stored:
            person = stored.people.number(name)
            if person_id is not None or metadata is not None:
                _update(stored, person, person_id, metadata)
            own = identity_of(stored, person)
            # Someone with an ID may take another's name without being confused with them.
            other = stored.people.find(new_name) if merge or own.id is None else None
            if other is None or other == person:
                stored.people.change(person, own._replace(name=new_name))
            elif not merge:
                raise InputError(
                    f"{identity_of(stored, other).label} is already enrolled. If the two are one "
                    "person, merge them.",
                    "name-taken",
                )
            elif person_id is not None and (held := identity_of(stored, other)).id:
                raise InputError(f"{held.label} would keep their ID. Merge first, then change it.")
            else:
                _merge(stored, person, other)
            kept = other or person
            return _person(identity_of(stored, kept), stored.photos.of(kept))

    def update_person(
        self, name: str, *, person_id: str | None = None, metadata: Mapping[str, Any] | None = None
    ) -> Person:
        """Give a person an ID of your own, or replace their metadata."""
        with self._store.write() as stored:
            person = stored.people.number(name)
            _update(stored, person, person_id, metadata)
            return _person(identity_of(stored, person), stored.photos.of(person))

    def move_photo(self, photo_id: int, name: str) -> None:
        """Give a photo to another person, who may be new. Someone left with none is removed."""
        identity = clean_identity(name)
        with self._store.write() as stored:
            stored.photos.row(photo_id)
            stored.photos.move([photo_id], find_or_add(stored, identity))
            stored.people.drop_without_photos()

    def remove(self, name: str) -> Removal:
        """Erase a person, their photos and scanned faces, and all that was derived from them."""
        return self._remove(lambda stored: stored.people.number(name))

    def remove_photo(self, photo_id: int) -> Removal:
        """Erase one photo, and its person if it was their last."""
        with self._store.write() as stored:
            photo = stored.photos.row(photo_id)
            if photo.person is None or len(stored.photos.of(photo.person)) > 1:
                stored.photos.delete([photo_id])
                stored.erasure.scrub()
                if stored.faces.files_showing([photo.picture]):
                    return Removal(
                        warning="The face was scanned too, and stays until its file is forgotten."
                    )
                return Removal()
        return self._remove(lambda stored: stored.photos.row(photo_id).person or 0)

    def remove_strangers(self) -> None:
        with self._store.write() as stored:
            stored.photos.delete(stored.photos.of(None))
            stored.erasure.scrub()

    def _remove(self, whom: Callable[[Transaction], int]) -> Removal:
        with self._lock:
            with self._store.read() as stored:
                person, has_others = whom(stored), stored.photos.count()[1] or stored.faces.count()
            try:
                alike, warning = self._pictures_like(person) if has_others else [], None
            except FewFaceError as error:
                # A damaged photo or descriptor must not stop a removal.
                alike, warning = [], f"Of their scanned faces, only those confirmed went. {error}"
            with self._store.write() as stored:
                removal = _erase(stored, whom(stored), alike)
                outputs = stored.outputs.take_orphans()
                stored.erasure.scrub()
            self.close()
        deleted, copies = delete_pictures(outputs)
        return replace(removal, deleted=deleted, copies=copies, warning=warning)

    def _pictures_like(self, person: int) -> list[int]:
        """The scanned faces and the strangers that are, or may be, this person."""
        naming, snapshot = self._naming(), self._snapshot()
        column, bar = np.searchsorted(naming.known.numbers, person), snapshot.threshold()
        rows = np.flatnonzero((naming.person == column) & (naming.state <= SUGGESTED))
        ignored = np.flatnonzero(naming.state == IGNORED)
        if len(ignored):
            rows = np.append(rows, ignored[naming.scores(ignored)[:, column] > bar])
        strangers = np.array([row.picture for row in snapshot.rows if row.person is None], int)
        scores = snapshot.matcher.scores(snapshot.matcher.strangers)[:, column]
        return [
            *naming.index.pictures[rows].tolist(),
            *strangers[scores > snapshot.threshold(0.1)].tolist(),
        ]


def clean_identity(
    name: str, person_id: str | None = None, metadata: Mapping[str, Any] | None = None
) -> Identity:
    try:
        written = json.dumps(dict(metadata or {}), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Metadata must be a mapping that JSON can hold: {error}.") from error
    if len(written) > MOST_METADATA:
        raise InputError(f"Metadata may take {MOST_METADATA:,} characters, not {len(written):,}.")
    return Identity(
        clean_name(name), None if person_id is None else clean_id(person_id), json.loads(written)
    )


def find_person(stored: Transaction, identity: Identity) -> int | None:
    if identity.id is None:
        return stored.people.find(identity.name)
    person = stored.people.find_exactly(identity.name, identity.id)
    held = stored.people.identity(person)
    if held and name_key(identity.name) not in (name_key(held.name), name_key(identity.id)):
        raise InputError(f"The ID {identity.id} is {held.name}'s, not {identity.name}'s.")
    if not held:
        _check_hides_nobody(stored, identity, None)
    return person


def _check_hides_nobody(stored: Transaction, identity: Identity, person: int | None) -> None:
    """An ID is looked up before a name, so someone of that name could no longer be reached."""
    if identity.id and stored.people.find_exactly(identity.id, None) not in (None, person):
        raise InputError(
            f"{identity.id} is the name of someone who has no ID. Give them one, or rename them."
        )


def find_or_add(stored: Transaction, identity: Identity) -> int:
    """Any metadata is added to what the person has."""
    if (person := find_person(stored, identity)) is None:
        return stored.people.add(identity)
    held = identity_of(stored, person)
    if (metadata := held.metadata | identity.metadata) != held.metadata:
        stored.people.change(person, held._replace(metadata=metadata))
    return person


def identity_of(stored: Transaction, person: int) -> Identity:
    identity = stored.people.identity(person)
    assert identity
    return identity


def stored_photo(stored: Transaction, photo_id: int) -> Photo:
    row = stored.photos.row(photo_id)
    who, file = stored.people.identity(row.person), stored.photos.source(photo_id)[0]
    return Photo(photo_id, who and who.name, file, stored_face(stored, row), who and who.id)


def _person(identity: Identity, photos: Sequence[int]) -> Person:
    return Person(identity.name, tuple(photos), identity.id, identity.metadata)


def _update(
    stored: Transaction, person: int, person_id: str | None, metadata: Mapping[str, Any] | None
) -> None:
    own = identity_of(stored, person)
    new = clean_identity(
        own.name,
        own.id if person_id is None else person_id,
        own.metadata if metadata is None else metadata,
    )
    if stored.people.find_exactly(new.name, new.id) not in (None, person):
        raise InputError(f"Someone else has the ID {new.id}.", "name-taken")
    _check_hides_nobody(stored, new, person)
    stored.people.change(person, new)


def _merge(stored: Transaction, person: int, into: int) -> None:
    own, other = identity_of(stored, person), identity_of(stored, into)
    stored.photos.move(stored.photos.of(person), into)
    stored.decisions.merge(person, into)
    stored.people.delete(person)
    stored.people.change(
        into, Identity(other.name, other.id or own.id, own.metadata | other.metadata)
    )


def _erase(stored: Transaction, person: int, alike: list[int]) -> Removal:
    name, rows, theirs = identity_of(stored, person).name, stored.photos.rows(), set(alike)
    theirs |= {row.picture for row in rows if row.person == person}
    is_last = stored.people.count() == 1
    stored.photos.delete(
        row.id for row in rows if row.person is None and (is_last or row.picture in theirs)
    )
    files = {file.id: file.path for file in stored.files.all()}
    seen_in = [files[file] for file in stored.faces.files_showing(theirs)]
    removal = Removal(
        faces=stored.faces.erase(theirs),
        sidecars=tuple(own for path in seen_in for own in sidecars(path)),
        mentions=tuple(Path(path) for path in files.values() if mentions(path, name, "")),
    )
    stored.people.delete(person)
    stored.people.blank_mentions(name)
    stored.decisions.forget_history()
    stored.mark("collection")
    return removal


def check_page(offset: int, limit: int | None) -> None:
    if min(offset, limit or 0) < 0:
        raise InputError("An offset or a limit cannot be negative.")
