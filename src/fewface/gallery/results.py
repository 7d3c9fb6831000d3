"""What a gallery answers with."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from fewface.errors import Cause
from fewface.images import Box, Face


@dataclass(frozen=True)
class Person:
    name: str
    photo_ids: tuple[int, ...]

    @property
    def photos(self) -> int:
        return len(self.photo_ids)


@dataclass(frozen=True)
class Photo:
    """A stored face. `name` is None for a stranger; `file` is a base name, and may be empty."""

    id: int
    name: str | None
    file: str
    face: Face = field(repr=False)


@dataclass(frozen=True)
class Enrolment:
    """What became of one photo.

    `reason` says why it was skipped, or how one of several faces was chosen. A photo skipped for
    showing several carries them in `faces`, left to right. `photo_id` is the stored photo's.
    """

    file: str
    name: str | None
    status: Literal["added", "already", "skipped"]
    reason: str = ""
    photo_id: int | None = None
    faces: tuple[Face, ...] = field(default=(), repr=False)
    cause: Cause | None = None


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float


@dataclass(frozen=True)
class Match:
    """One face of a photo. `name` is None for an unknown face. Scores are not probabilities."""

    box: Box
    name: str | None
    score: float
    threshold: float
    candidates: tuple[Candidate, ...]
    face: Face = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        return {
            "box": list(self.box),
            "name": self.name,
            "score": self.score,
            "threshold": self.threshold,
            "candidates": [asdict(candidate) for candidate in self.candidates],
        }


@dataclass(frozen=True)
class Identified:
    """One file of many: its faces, or why it has none."""

    file: str
    matches: tuple[Match, ...] = ()
    error: str | None = None

    def as_dicts(self) -> list[dict[str, Any]]:
        if self.error is not None:
            return [{"file": self.file, "error": self.error}]
        return [{"file": self.file, **match.as_dict()} for match in self.matches]


@dataclass(frozen=True)
class Sighting:
    file: str
    face: Face = field(repr=False)


@dataclass(frozen=True)
class Info:
    """A gallery's size and settings; `weights` is their folder.

    `method_in_use` is the default method while there are too few people for another.
    """

    people: int
    photos: int
    strangers: int
    method: str
    method_in_use: str
    weights: str | None
    false_accept: float


@dataclass(frozen=True)
class Tradeoff:
    """What a false-accept rate means in this gallery.

    `strangers_tested` photos stand behind the threshold; unless they are enough to have
    `measured` the rate, it is an estimate. `missed` is the share of `people_tested` held-out
    photos that were not named rightly: None where nobody has two photos.
    """

    false_accept: float
    threshold: float
    measured: bool
    strangers_tested: int
    missed: float | None = None
    people_tested: int = 0


@dataclass(frozen=True)
class Finding:
    """Something that an audit doubts, and the change that would settle it.

    `fix` applies to the first of `photo_ids`: "move" it to the last of `names`, or "remove" it.
    "merge" makes the first of `names` the second.
    """

    kind: Literal["mislabelled", "same-person", "duplicate", "poor", "enrolled-stranger"]
    message: str
    names: tuple[str, ...]
    photo_ids: tuple[int, ...]
    fix: Literal["move", "merge", "remove"]


@dataclass(frozen=True)
class Audit:
    """`accuracy` is rank-1 on `tradeoff.people_tested` held-out photos; None if there are none."""

    findings: tuple[Finding, ...]
    accuracy: float | None
    tradeoff: Tradeoff
