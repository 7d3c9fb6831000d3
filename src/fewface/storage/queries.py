"""What every group of queries shares."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from fewface.errors import GalleryError

LARGEST_INTEGER = 2**63 - 1
# A list of any length as one parameter: SQLite limits their number.
ANY_OF = "(SELECT value FROM json_each(?))"


def listed(numbers: Iterable[int]) -> str:
    return json.dumps(list(map(int, numbers)))


class Queries:
    """Inside one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def _run(self, query: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(query, parameters)

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._run(query, *parameters).fetchone()
        return row[0] if row else None

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._run(query, *parameters)]

    def _insert(self, table: str, **values: object) -> int:
        columns, marks = ", ".join(values), ", ".join("?" * len(values))
        cursor = self._run(f"INSERT INTO {table} ({columns}) VALUES ({marks})", *values.values())
        return cursor.lastrowid or 0

    def _update(self, table: str, row: int, **values: object) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self._run(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), row)


class Settings(Queries):
    def get(self, key: str) -> Any:
        try:
            return json.loads(
                self._value("SELECT value FROM settings WHERE key = ?", key) or "null"
            )
        except ValueError as error:
            raise sqlite3.DatabaseError(f"unreadable setting {key}") from error

    def require_model(self, model: str, job: str) -> None:
        """Faces are described outside a transaction, and a rebuild may have come between."""
        if self.get("model") != model:
            raise GalleryError(f"The gallery's weights were changed meanwhile. {job} again.")

    def set(self, **settings: object) -> None:
        for key, value in settings.items():
            self._run("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))
