"""Groups of photos or pairs, such as populations, whose errors are reported apart."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fewface.errors import InputError
from fewface.lists.columns import heading_key
from fewface.lists.entries import CONTROL_CODE
from fewface.spelling import fold, searchable, tidy

NO_GROUP = "(none)"


@dataclass(frozen=True, eq=False)
class Groups:
    """`of` gives each row's index in `names`."""

    names: list[str]
    of: np.ndarray

    @classmethod
    def from_column(cls, fields: Mapping[str, np.ndarray], column: str) -> "Groups":
        alike = [heading for heading in fields if heading_key(heading) == heading_key(column)]
        found = [column] if column in fields else alike
        if len(found) != 1:
            choice = (
                f"Choose from: {', '.join(map(repr, fields))}."
                if fields
                else "Groups come from a further column of a CSV list, and this data has none."
            )
            raise InputError(f"No column of groups is headed {column!r}. {choice}")
        spellings: dict[str, str] = {}
        cells = [
            CONTROL_CODE.sub("\ufffd", tidy(str(cell))) or NO_GROUP for cell in fields[found[0]]
        ]
        cells = [spellings.setdefault(fold(cell), cell) for cell in cells]
        names = sorted(spellings.values(), key=lambda name: (name == NO_GROUP, searchable(name)))
        numbers = {name: i for i, name in enumerate(names)}
        return cls(names, np.array([numbers[cell] for cell in cells]))

    def count(self, rows: np.ndarray) -> np.ndarray:
        """How many of `rows`, given as numbers or as a mask, each group has."""
        return np.bincount(self.of[rows], minlength=len(self.names))

    def rates(self, events: np.ndarray, chances: np.ndarray) -> list[float | None]:
        """Each group's share of the rows `chances` that are `events`; None if it has none."""
        counts = zip(self.count(events), self.count(chances), strict=True)
        return [float(some / total) if total else None for some, total in counts]
