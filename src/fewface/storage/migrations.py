"""From each released format to the next. They run in one transaction, so all happen or none."""

import json
import sqlite3
from collections.abc import Callable
from itertools import count

from fewface.names import name_key, search_key
from fewface.spelling import tidy
from fewface.storage import schema


def migrate(connection: sqlite3.Connection) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    for step in range(version, schema.FORMAT_VERSION):
        MIGRATIONS[step](connection)
        connection.execute(f"PRAGMA user_version = {step + 1}")


def _from_format_1(connection: sqlite3.Connection) -> None:
    """Pictures get a table of their own, and the fit and dlib's embeddings go."""
    run, kept = connection.execute, ("settings", "people", "photos", "pictures")
    last_ids = run("SELECT name, seq FROM sqlite_sequence").fetchall()
    for statement in ("TABLE derived", "TABLE embeddings", "INDEX photos_by_person"):
        run(f"DROP {statement}")
    for table in kept:
        run(f"ALTER TABLE {table} RENAME TO old_{table}")
    # When format 3 comes, these must be frozen here.
    for statement in schema.statements():
        run(statement)

    settings = {key: json.loads(value) for key, value in run("SELECT * FROM old_settings")}
    settings = {key: settings[key] for key in ("method", "false_accept", "revision")} | {
        "awaits_weights": bool(settings["weights"])
    }
    rows = [(key, json.dumps(value)) for key, value in settings.items()]
    connection.executemany("INSERT INTO settings VALUES (?, ?)", rows)

    # Invisible characters no longer tell names apart. Those that they did get a number.
    taken = set()
    people = run("SELECT id, name FROM old_people").fetchall()
    for person, old in sorted(people, key=lambda row: tidy(row[1]) != row[1]):
        plain = tidy(old) or "Unnamed"
        names = (plain if number == 1 else f"{plain} ({number})" for number in count(1))
        name = next(name for name in names if name_key(name) not in taken)
        taken.add(name_key(name))
        run(
            "INSERT INTO people (id, name, key, search) VALUES (?, ?, ?, ?)",
            (person, name, name_key(name), search_key(name)),
        )
    run("INSERT INTO pictures SELECT id, digest FROM old_photos")
    run("INSERT INTO jpegs SELECT photo, jpeg FROM old_pictures ORDER BY photo")
    run("INSERT INTO photos SELECT id, person, id, origin, file, box, 0 FROM old_photos")
    for table in reversed(kept):
        run(f"DROP TABLE old_{table}")
    # Numbers are never used twice, not even those of photos that were removed.
    for table, last in last_ids:
        run("DELETE FROM sqlite_sequence WHERE name = ?", [table])
        run("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _from_format_1}
