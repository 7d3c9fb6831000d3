"""Finished results on disk, so that an interrupted run goes on where it stopped."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

from fewface.errors import InputError

# What a result depends on besides its data and settings.
PACKAGES = ("solvers", "features", "methods", "evaluation")
LIBRARIES = ("numpy", "scipy", "scikit-learn")


def fingerprint(*inputs: Any) -> str:
    """A key that changes with any of `inputs`, and with the code that would compute from them."""
    return joblib.hash((_code_digest(), inputs), hash_name="sha1")


class Journal:
    """Figures by `fingerprint`. It holds no photo and no name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT)"
            )
            rows = database.execute("SELECT key, value FROM results")
            self.results = {key: json.loads(value) for key, value in rows}

    def record(self, results: dict[str, Any]) -> None:
        with self._open() as database:
            rows = [(key, json.dumps(value)) for key, value in results.items()]
            database.executemany("REPLACE INTO results VALUES (?, ?)", rows)
        self.results |= results

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise InputError(
                f"Cannot keep progress in {self.path} ({error}). "
                "If it is damaged, delete it to start afresh."
            ) from error


@cache
def _code_digest() -> str:
    root = Path(__file__).parents[1]
    files = sorted(file for package in PACKAGES for file in (root / package).rglob("*.py"))
    versions = " ".join(map(version, LIBRARIES)).encode()
    return sha256(b"".join([versions, *(file.read_bytes() for file in files)])).hexdigest()
