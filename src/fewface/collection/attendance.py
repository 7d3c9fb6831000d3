"""Who is in some photos and videos, and on which days."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from fewface.collection.naming import NAMED, SUGGESTED, UNKNOWN
from fewface.collection.results import ScannedFace
from fewface.collection.viewing import View
from fewface.names import Identity, search_key

Status = Literal["present", "suggested", "absent"]
STATUSES: tuple[Status, ...] = ("present", "suggested", "absent")
UNDATED = "undated"


@dataclass(frozen=True)
class Presence:
    """`face` is the best that shows the person, and `files` counts those with their `status`."""

    person: Identity
    status: Status
    face: ScannedFace | None
    files: int
    days: dict[str, Status]

    def as_dict(self) -> dict[str, Any]:
        name, person_id, metadata = self.person
        return {
            "name": name,
            "status": self.status,
            "person_id": person_id,
            "metadata": metadata,
            "files": self.files,
            "face": self.face and self.face.as_dict(),
            "days": self.days,
        }


@dataclass(frozen=True)
class Attendance:
    """Everyone enrolled, those present first. `days` are ISO dates, then perhaps "undated"."""

    people: tuple[Presence, ...]
    unknown: int
    days: tuple[str, ...]
    skipped: dict[str, str]

    def as_dict(self) -> dict[str, Any]:
        people = [person.as_dict() for person in self.people]
        return {
            "people": people,
            "unknown": self.unknown,
            "days": list(self.days),
            "skipped": self.skipped,
        }

    def table(self, by_day: bool = False) -> list[list[object]]:
        """Headings, then a row a person."""
        if by_day:
            rows: list[list[object]] = [
                [*own.person[:2], *own.days.values()] for own in self.people
            ]
            return [["name", "person_id", *self.days], *rows]
        table: list[list[object]] = [
            ["name", "person_id", "status", "files", "file", "face", "time"]
        ]
        for own in self.people:
            shown = (own.face.file, own.face.id, own.face.time) if own.face else (None,) * 3
            table.append([*own.person[:2], own.status, own.files, *shown])
        return table


def take_attendance(view: View) -> Attendance:
    naming, unknown = view.naming, 0
    seen: dict[int, list[tuple[int, float, int, str, str]]] = {}
    days = sorted({_day(shown.file.taken) for shown in view.shown})
    for shown in view.shown:
        for row in view.rows(shown):
            unknown += naming.state[row] == UNKNOWN
            if naming.state[row] <= SUGGESTED:
                sighting = (
                    int(naming.state[row]),
                    -naming.score[row],
                    row,
                    shown.name,
                    _day(shown.file.taken),
                )
                seen.setdefault(int(naming.person[row]), []).append(sighting)
    people = []
    for column, person in enumerate(naming.known.identities):
        by_day: dict[str, Status] = dict.fromkeys(days, "absent")
        own = sorted(seen.get(column, []))
        by_day |= {day: _status(state) for state, *_, day in reversed(own)}
        if not own:
            people.append(Presence(person, "absent", None, 0, by_day))
            continue
        state, _, row, name, _ = own[0]
        files = {file for other, _, _, file, _ in own if _status(other) == _status(state)}
        face = replace(naming.describe(np.array([row]))[0], file=name)
        people.append(Presence(person, _status(state), face, len(files), by_day))
    people.sort(key=lambda own: (STATUSES.index(own.status), search_key(own.person.label)))
    return Attendance(tuple(people), int(unknown), tuple(days), view.skipped)


def _status(state: int) -> Status:
    return "present" if state <= NAMED else "suggested"


def _day(taken: str | None) -> str:
    return taken[:10] if taken else UNDATED
