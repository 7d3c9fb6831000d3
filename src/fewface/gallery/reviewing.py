"""Confirming, rejecting and ignoring scanned faces."""

from collections.abc import Callable, Container, Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from fewface.collection import review
from fewface.collection.files import contents_digest, real_paths
from fewface.collection.looking import at_region
from fewface.collection.naming import SUGGESTED, UNKNOWN, Naming
from fewface.collection.results import ScannedFace
from fewface.collection.review import Decision
from fewface.collection.tags import add_drawn
from fewface.errors import InputError, NotEnrolledError
from fewface.gallery.browsing import Browsing, face_rows, stored_row
from fewface.gallery.people import clean_identity, find_or_add
from fewface.images.pixels import Box
from fewface.models.finding import clipped
from fewface.names import Identity
from fewface.recognition.photos import Looker
from fewface.storage.store import Transaction

# A face's id, a group's, or several of either.
Faces = int | str | Iterable[int | str]
SMALLEST_BOX = 8


class Reviewing(Browsing):
    """Each call is one step for `undo`, and returns how many faces it decided."""

    def confirm(
        self, faces: Faces, name: str | None = None, *, person_id: str | None = None
    ) -> int:
        """Confirm faces as a person, who may be new, or else as whom they are taken for.

        A group's face that was rejected as that person stays so.
        """
        if name is None and person_id is not None:
            raise InputError("An ID needs a name beside it.", "no-name")
        given = _listed(faces)
        singly = {int(face) for face in given if _is_face(face)}
        if name is not None:
            return self._confirm(self._ids(given), singly, clean_identity(name, person_id))
        people = self._taken_for(given, UNKNOWN)
        return self._decide(
            people, lambda _, was, face: _confirmed(was, people[face], face in singly)
        )

    def reject(self, faces: Faces, name: str | None = None) -> int:
        """Say that faces are not a person, or else not whom they are taken for."""
        people = self._taken_for(faces, UNKNOWN + 1) if name is None else None

        def rejected(stored: Transaction, was: Decision, face: int) -> Decision:
            person = people[face] if people else stored.people.number(name or "")
            kept = None if was.person == person else was.person
            return Decision(kept, tuple({*was.rejected, person}), was.ignored)

        return self._decide(people or self._ids(faces), rejected)

    def ignore(self, faces: Faces) -> int:
        """Leave faces out of all naming, groups and reports: passers-by, posters, false boxes."""
        return self._decide(self._ids(faces), lambda _, was, __: Decision(None, was.rejected, True))

    def undo(self, faces: Faces | None = None) -> int:
        """Take back the last step or, given `faces`, every decision on them."""
        if faces is not None:
            return self._decide(self._ids(faces), lambda *_: Decision())
        with self._store.write() as stored:
            if not stored.decisions.last_step():
                raise InputError("There is no decision to undo.")
            return len(review.undo(stored))

    def add_face(
        self, path: str | PathLike[str], box: Sequence[float], name: str | None = None
    ) -> ScannedFace:
        """Add a face that the scan missed: its left, top, width and height in the upright photo."""
        identity, looker = name is not None and clean_identity(name), Looker(self._recogniser())
        with self._store.write() as stored:
            file = next(filter(None, map(stored.files.at, real_paths([str(path)]))), None)
            if (
                file is None
                or not Path(file.path).is_file()
                or contents_digest(file.path) != file.digest
            ):
                raise InputError(f"{path} was not scanned, or has changed since.", "not-scanned")
            if not file.sketch:
                raise InputError("A face can be added only to a photo.")
            inside = _inside(box, (file.width, file.height))
            held = [face for face in stored.faces.in_file(file.id) if face.picture]
            place = at_region([face.box for face in held], inside, least=0.5)
            face = (
                add_drawn(stored, file, looker, inside)
                if place is None
                else held[place]._replace(drawn=True)
            )
            stored.faces.save(face)
            stored.mark("collection")
            if identity:
                rejected = review.decision_on(stored, face.picture or 0).rejected
                review.take_step(
                    stored, [(face, Decision(find_or_add(stored, identity), rejected))]
                )
        return self.scanned_face(face.id)

    def _confirm(self, faces: Iterable[int], singly: Container[int], identity: Identity) -> int:
        return self._decide(
            faces,
            lambda stored, was, face: _confirmed(
                was, find_or_add(stored, identity), face in singly
            ),
        )

    def _ids(self, faces: Faces) -> list[int]:
        given = _listed(faces)
        if all(map(_is_face, given)):
            return list(dict.fromkeys(map(int, given)))
        naming = self._naming()
        return naming.index.ids[face_rows(naming, given)].tolist()

    def _taken_for(self, faces: Faces, before: int) -> dict[int, int]:
        """The number of each face's person. One in a state from `before` on has none."""
        naming, people = self._naming(), dict[int, int]()
        for given in _listed(faces):
            rows = face_rows(naming, [given])
            column = _column(naming, rows, is_group=not str(given).isdecimal(), before=before)
            if column is None:
                raise InputError(f"Nobody is suggested for {given}: give a name.", "no-name")
            people |= dict.fromkeys(
                naming.index.ids[rows].tolist(), int(naming.known.numbers[column])
            )
        return people

    def _decide(
        self, faces: Iterable[int], decide: Callable[[Transaction, Decision, int], Decision | None]
    ) -> int:
        with self._store.write() as stored:
            changes = []
            for face in (stored_row(stored, own) for own in faces):
                decision = decide(stored, review.decision_on(stored, face.picture or 0), face.id)
                if decision is None:
                    continue
                if decision.person and not stored.people.identity(decision.person):
                    raise NotEnrolledError("That person was removed meanwhile.", "stale")
                changes.append((face, decision))
            review.take_step(stored, changes)
        return len(changes)


def _is_face(given: int | str) -> bool:
    return str(given).isdecimal() and len(str(given)) < 19


def _confirmed(was: Decision, person: int, overrules: bool) -> Decision | None:
    return Decision(person, was.rejected) if overrules or person not in was.rejected else None


def _listed(faces: Faces) -> list[int | str]:
    given = [faces] if isinstance(faces, str) or not isinstance(faces, Iterable) else list(faces)
    if not given:
        raise InputError("No face was given.")
    for own in given:
        if not isinstance(own, int | str | np.integer):
            raise InputError(f"Give a face's or a group's id, not a {type(own).__name__}.")
    return given


def _column(naming: Naming, rows: np.ndarray, is_group: bool, before: int) -> int | None:
    if is_group:
        likely = naming.likely(int(naming.index.clusters[rows[0]]))
        return likely and likely[0]
    if naming.state[rows[0]] <= SUGGESTED:
        return int(naming.person[rows[0]])
    (scores,) = naming.scores(rows)
    return (
        int(scores.argmax())
        if naming.state[rows[0]] < before and np.isfinite(scores).any()
        else None
    )


def _inside(box: Sequence[float], size: tuple[int, int]) -> Box:
    if (
        len(box) != 4
        or not np.isfinite(box).all()
        or min((inside := clipped(box, size))[2:]) < SMALLEST_BOX
    ):
        raise InputError(
            f"A box is left, top, width and height, with {SMALLEST_BOX} pixels or more each way "
            "inside the photo's {} x {}.".format(*size)
        )
    return inside
