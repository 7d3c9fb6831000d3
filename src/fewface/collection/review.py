"""The user's decisions on faces, and taking them back."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from fewface.names import Identity, printable
from fewface.storage.collection import FaceRow
from fewface.storage.store import Transaction


class Decision(NamedTuple):
    """Who a face is confirmed as, who it is not, and whether it is of no interest."""

    person: int | None = None
    rejected: tuple[int, ...] = ()
    ignored: bool = False


def decision_on(stored: Transaction, picture: int) -> Decision:
    photo = stored.photos.with_picture(picture)
    person = stored.photos.row(photo).person if photo else None
    decisions = stored.decisions
    return Decision(person, tuple(decisions.rejected(picture)), decisions.is_ignored(picture))


def decide(stored: Transaction, face: FaceRow, decision: Decision) -> None:
    """A confirmed face is one of its person's photos."""
    assert face.picture
    photo = stored.photos.with_picture(face.picture)
    if photo and decision.person:
        stored.photos.move([photo], decision.person)
    elif photo and stored.photos.row(photo).person:
        stored.photos.delete([photo])
    elif decision.person:
        file = stored.files.numbered(face.file)
        name = printable(Path(file.path).name) if file else ""
        stored.photos.add(decision.person, face.picture, face.box, name, confirmed=True)
    rejected = (person for person in decision.rejected if person != decision.person)
    stored.decisions.set(face.picture, rejected, decision.ignored)


def take_step(stored: Transaction, changes: Iterable[tuple[FaceRow, Decision]]) -> None:
    """Decide, so that `undo` can take it all back at once."""
    step = stored.decisions.new_step()
    for picture, (face, decision) in {
        face.picture or 0: (face, own) for face, own in changes
    }.items():
        was, photo = decision_on(stored, picture), stored.photos.with_picture(picture)
        state = {
            "face": face.id,
            "rejected": was.rejected,
            "ignored": was.ignored,
            # The step may take a person's last photo, and so the person.
            "identity": stored.people.identity(was.person),
            "enrolled": bool(photo and not stored.photos.row(photo).confirmed),
        }
        stored.decisions.remember(step, picture, was.person, state)
        decide(stored, face, decision)
    stored.people.drop_without_photos()


def undo(stored: Transaction) -> list[int]:
    """Take back the last step, and return its faces."""
    restored = []
    for picture, person, state in stored.decisions.take_step(stored.decisions.last_step() or 0):
        if person and not stored.people.identity(person):
            identity = Identity(*state["identity"])
            person = stored.people.find_exactly(*identity[:2]) or stored.people.add(
                identity, person
            )
        face = stored.faces.with_picture(picture)
        decide(stored, face, Decision(person, tuple(state["rejected"]), state["ignored"]))
        if state["enrolled"] and (photo := stored.photos.with_picture(picture)):
            stored.faces.keep_confirmations([photo])
        restored.append(state["face"])
    stored.people.drop_without_photos()
    return restored
