"""What the user has rejected and ignored, and how each picture stood before each review step.

Decisions belong to pictures, so a copy of a photo shares them. A confirmed picture is a photo.
"""

import json
from collections.abc import Iterable
from typing import Any

from fewface.storage.queries import ANY_OF, Queries, listed

MOST_STEPS = 1000


class Decisions(Queries):
    def rejections(self) -> list[tuple[int, int]]:
        """Pairs of a picture and a person whom it does not show, unless it is their photo since."""
        return self._run(
            "SELECT picture, person FROM rejections AS own WHERE person IS NOT "
            "(SELECT person FROM photos WHERE photos.picture = own.picture) ORDER BY 1, 2"
        ).fetchall()

    def rejected(self, picture: int) -> list[int]:
        return self._column("SELECT person FROM rejections WHERE picture = ?", picture)

    def ignored(self) -> list[int]:
        return self._column("SELECT picture FROM ignored")

    def is_ignored(self, picture: int) -> bool:
        return bool(self._value("SELECT 1 FROM ignored WHERE picture = ?", picture))

    def set(self, picture: int, rejected: Iterable[int], ignored: bool) -> None:
        for table in ("rejections", "ignored"):
            self._run(f"DELETE FROM {table} WHERE picture = ?", picture)
        query = f"INSERT INTO rejections SELECT ?, id FROM people WHERE id IN {ANY_OF}"
        self._run(query, picture, listed(rejected))
        if ignored:
            self._insert("ignored", picture=picture)

    def merge(self, person: int, into: int) -> None:
        for table in ("rejections", "history", "outputs"):
            self._run(f"UPDATE OR IGNORE {table} SET person = ? WHERE person = ?", into, person)

    def new_step(self) -> int:
        step = (self.last_step() or 0) + 1
        self._run("DELETE FROM history WHERE step <= ?", step - MOST_STEPS)
        return step

    def last_step(self) -> int | None:
        return self._value("SELECT max(step) FROM history")

    def remember(self, step: int, picture: int, person: int | None, state: dict[str, Any]) -> None:
        self._insert("history", step=step, picture=picture, person=person, state=json.dumps(state))

    def take_step(self, step: int) -> list[tuple[int, int | None, dict[str, Any]]]:
        rows = self._run("SELECT picture, person, state FROM history WHERE step = ?", step)
        taken = [(picture, person, json.loads(state)) for picture, person, state in rows]
        self._run("DELETE FROM history WHERE step = ?", step)
        return taken

    def forget_history(self) -> None:
        """It holds names, and must bring back nobody who was erased."""
        self._run("DELETE FROM history")
