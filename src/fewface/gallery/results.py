"""What a gallery answers with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image

from fewface.errors import Cause
from fewface.faces.face import Face
from fewface.names import Identity
from fewface.recognition.results import Candidate, Match

GLOW = (255, 190, 0)
STRONGEST_GLOW = 0.6


@dataclass(frozen=True)
class Person:
    """`person_id` and `metadata` are the user's own. Faces confirmed in a review are photos too."""

    name: str
    photo_ids: tuple[int, ...]
    person_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def identity(self) -> Identity:
        return Identity(self.name, self.person_id, self.metadata)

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
    person_id: str | None = None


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
    person_id: str | None = None


@dataclass(frozen=True)
class Info:
    """A gallery's size and settings; `weights` is their folder.

    `method_in_use` is the default method while there are too few people for another.
    `awaits_weights` says that it was made with retired weights, and will take the current ones.
    """

    people: int
    photos: int
    strangers: int
    method: str
    method_in_use: str
    weights: str | None
    false_accept: float
    files: int = 0
    faces: int = 0
    awaits_weights: bool = False


@dataclass(frozen=True)
class Tradeoff:
    """What a false-accept rate means in this gallery.

    The rate is an estimate unless it was `measured`: the user's `strangers_tested` faces are
    enough for it, and it held on them. `missed` is the share of `people_tested` held-out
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
    "merge" makes the first of `names` the second. A person with an ID is named by it.
    """

    kind: Literal["mislabelled", "same-person", "outlier", "duplicate", "poor", "enrolled-stranger"]
    message: str
    names: tuple[str, ...]
    photo_ids: tuple[int, ...]
    fix: Literal["move", "merge", "remove"]

    @property
    def key(self) -> str:
        """`Gallery.finding` gives it back for this."""
        return ":".join([self.kind, *map(str, self.photo_ids)])


@dataclass(frozen=True)
class Audit:
    """`accuracy` is rank-1 on `tradeoff.people_tested` held-out photos; None if there are none."""

    findings: tuple[Finding, ...]
    accuracy: float | None
    tradeoff: Tradeoff


@dataclass(frozen=True)
class Evidence:
    """A candidate, their photo most like the probe, and the probe's regions that spoke for them.

    `regions` is a coarse map over the face's portrait, from 0 to 1 on one scale for both.
    """

    candidate: Candidate
    photo: Photo
    regions: np.ndarray = field(repr=False)


@dataclass(frozen=True)
class Explanation:
    """`evidence` is for the best candidate and, if there is one, the runner-up."""

    match: Match
    evidence: tuple[Evidence, ...]

    def overlay(self, rank: int = 0) -> Image.Image:
        """The probe in grey, glowing where it spoke for the candidate of this rank."""
        probe = Image.fromarray(self.match.face.portrait).convert("L").convert("RGB")
        strength = (255 * STRONGEST_GLOW * self.evidence[rank].regions).astype(np.uint8)
        mask = Image.fromarray(strength).resize(probe.size, Image.Resampling.BICUBIC)
        return Image.composite(Image.new("RGB", probe.size, GLOW), probe, mask)


@dataclass(frozen=True)
class Removal:
    """What went with a person, and what is left for the user to deal with.

    `faces` are those erased from the collection, and `deleted` the pictures that we had saved of
    them. `copies` are folders that were filled with their photos, `sidecars` may still hold their
    name, and `mentions` are scanned files whose own paths do. A `warning` says why scanned
    faces may be left.
    """

    faces: int = 0
    deleted: tuple[Path, ...] = ()
    copies: tuple[Path, ...] = ()
    sidecars: tuple[Path, ...] = ()
    mentions: tuple[Path, ...] = ()
    warning: str | None = None


@dataclass(frozen=True)
class Imported:
    """People, their photos and strangers' faces that were added, and faces there already."""

    people: int
    photos: int
    strangers: int
    already: int
