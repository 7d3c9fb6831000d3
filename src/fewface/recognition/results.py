"""Who a face is taken for."""

from dataclasses import asdict, dataclass, field
from typing import Any

from fewface.errors import Cause
from fewface.faces.face import Face
from fewface.images.pixels import Box
from fewface.names import Identity

CANDIDATES = 5


@dataclass(frozen=True)
class Candidate:
    """`person_id` and `metadata` are those that the person was enrolled with."""

    name: str
    score: float
    person_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, identity: Identity, score: float) -> "Candidate":
        return cls(identity.name, float(score), identity.id, identity.metadata)

    @property
    def identity(self) -> Identity:
        return Identity(self.name, self.person_id, self.metadata)


@dataclass(frozen=True)
class Match:
    """One face of a photo, or one track of a video. Scores are not probabilities.

    `name` is None for an unknown face. `enrolled` says that this very face is one of the person's
    photos, which is named whatever it scores. `fault` is "small", "dark" or "blurred" if an unknown
    face is too poor to be called a stranger's. A track runs from `start` to `end`, in seconds, and
    its box is in the frame at `time`.
    """

    box: Box
    name: str | None
    score: float
    threshold: float
    candidates: tuple[Candidate, ...]
    face: Face = field(repr=False, compare=False)
    person_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    enrolled: bool = False
    fault: str | None = None
    time: float | None = None
    start: float | None = None
    end: float | None = None

    @property
    def identity(self) -> Identity | None:
        return None if self.name is None else Identity(self.name, self.person_id, self.metadata)

    def as_dict(self) -> dict[str, Any]:
        shown = {name: value for name, value in vars(self).items() if name != "face"}
        return shown | {"box": list(self.box), "candidates": list(map(asdict, self.candidates))}


@dataclass(frozen=True)
class Identified:
    """One file of many: its faces, or why it has none. A `warning` says that part was lost."""

    file: str
    matches: tuple[Match, ...] = ()
    error: str | None = None
    cause: Cause | None = None
    warning: str | None = None

    def as_dicts(self) -> list[dict[str, Any]]:
        if self.error is not None:
            return [{"file": self.file, "error": self.error}]
        return [{"file": self.file, **match.as_dict()} for match in self.matches]
