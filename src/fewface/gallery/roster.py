"""Which photos a gallery holds at one moment, and how they are to be matched."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fewface.gallery.matcher import Samples, as_samples
from fewface.gallery.recognisers import EMBEDDING
from fewface.gallery.tables import Entry, Tables
from fewface.images import Face
from fewface.methods.registry import DEFAULT_METHOD

# Other methods score people only against each other, and have no prior for strangers.
FEWEST_FOR_OTHER_METHODS = 5


def method_in_use(method: str, people: int) -> str:
    return method if people >= FEWEST_FOR_OTHER_METHODS else DEFAULT_METHOD


@dataclass(frozen=True)
class Roster:
    """`entries` ascend by id; `weights` is the fingerprint of those that made the embeddings."""

    entries: list[Entry]
    method: str
    weights: str | None

    @classmethod
    def read(cls, tables: Tables) -> Self:
        weights = tables.get("weights")
        return cls(tables.entries(), tables.get("method"), weights and weights["fingerprint"])

    @cached_property
    def enrolled(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.person is not None]

    @property
    def strangers(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.person is None]

    @cached_property
    def by_person(self) -> dict[int, list[Entry]]:
        people: dict[int, list[Entry]] = {}
        for entry in self.entries:
            if entry.person is not None:
                people.setdefault(entry.person, []).append(entry)
        return people

    @property
    def methods(self) -> list[str]:
        """The recognisers that answer for this gallery."""
        local = method_in_use(self.method, len(self.by_person))
        return [local, EMBEDDING] if self.weights else [local]

    @cached_property
    def owners(self) -> dict[bytes, int]:
        """Whose each enrolled face is, by its digest."""
        return {entry.digest: key for key, own in self.by_person.items() for entry in own}

    def shuffled_people(self) -> list[list[Entry]]:
        """Each person's photos, in an order that neither names nor order of enrolment affect."""
        people = [sorted(own, key=lambda entry: entry.digest) for own in self.by_person.values()]
        # Not the least digest, which would put people with many photos first.
        return sorted(people, key=lambda own: own[0].digest[::-1])

    def through(self, last_id: int) -> "Roster":
        return replace(self, entries=[entry for entry in self.entries if entry.id <= last_id])

    @cached_property
    def fingerprint(self) -> str:
        """Of who holds which photo."""
        people = np.array([entry.person or 0 for entry in self.entries], dtype="<i8")
        digests = b"".join(entry.digest for entry in self.entries)
        return hashlib.sha256(people.tobytes() + digests).hexdigest()

    def faces(
        self, tables: Tables, entries: Sequence[Entry]
    ) -> tuple[list[Face], list[np.ndarray]]:
        """The photos' faces, not yet decoded, and their embeddings if there are weights."""
        embeddings = [tables.embedding(entry.id) for entry in entries] if self.weights else []
        return [tables.photo(entry.id).face for entry in entries], embeddings

    def samples(self, tables: Tables, entries: Sequence[Entry]) -> Samples:
        return as_samples(*self.faces(tables, entries))

    def load(self, tables: Tables, entries: Sequence[Entry]) -> tuple[Samples, np.ndarray]:
        """Enrolled photos' samples and their people."""
        return self.samples(tables, entries), np.array([entry.person for entry in entries])
