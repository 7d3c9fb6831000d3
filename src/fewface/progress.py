"""How long work reports its progress without knowing who is watching."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Track(Protocol):
    """Yields `items` unchanged while showing how many of `total` are done."""

    def __call__(self, items: Iterable[Item], description: str, total: int) -> Iterable[Item]: ...


def silent(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    return items
