"""What a collection answers with."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from fewface.faces.face import Face
from fewface.images.pixels import Box
from fewface.names import Identity
from fewface.recognition.results import Candidate

State = Literal["confirmed", "named", "suggested", "unknown", "ignored"]


@dataclass(frozen=True)
class ScannedFace:
    """A face of a photo, or a track of a video: see `Match` for `time`, `start`, `end` and `fault`.

    `name` is None unless the face is confirmed or named; a suggestion is the first candidate.
    `group` is shared by the undecided faces that seem to be one person's. `id` is None for a face
    of a file that was not scanned.
    """

    id: int | None
    file: str
    box: Box
    time: float | None
    state: State
    name: str | None
    group: str | None
    candidates: tuple[Candidate, ...]
    person_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    fault: str | None = None
    start: float | None = None
    end: float | None = None
    file_id: int | None = None

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "box": list(self.box),
            "candidates": list(map(asdict, self.candidates)),
        }


@dataclass(frozen=True)
class ScannedFile:
    """`taken` is a local date and time in ISO form, where the file gives one."""

    id: int
    file: str
    width: int
    height: int
    taken: str | None
    is_video: bool
    faces: tuple[ScannedFace, ...]


@dataclass(frozen=True)
class Sighting:
    """`id` is the face's in the collection, if it was scanned."""

    file: str
    face: Face = field(repr=False)
    id: int | None = None


@dataclass(frozen=True)
class Group:
    """Faces without a name that seem to be one person's, and who that may be.

    The `id` of scanned faces lasts. That of others changes if the faces do.
    """

    id: str
    sightings: tuple[Sighting, ...]
    likely: Candidate | None = None
    size: int = 0
    """How many faces it has, of which `sightings` may show only some."""


@dataclass(frozen=True)
class Tally:
    """How many of a collection's faces are a person's, in each way."""

    person: Identity
    confirmed: int
    named: int
    suggested: int


@dataclass(frozen=True)
class Overview:
    files: int
    faces: dict[State, int]
    groups: int
    people: tuple[Tally, ...]
    roots: tuple[str, ...]
    can_undo: bool
