"""Scanned files, their faces, and decisions on those."""

from typing import Annotated

from pydantic import BaseModel, Field

from fewface.collection.attendance import Status
from fewface.collection.results import State
from fewface.web.schemas import Box, Candidate, Given, Metadata, Page, PersonId, Shown, Text, Who
from fewface.web.schemas.enrolment import Existing
from fewface.web.schemas.recognition import Fault, Seconds

Paths = Annotated[
    list[str], Field(description="Files and folders of this machine; by default, all scanned.")
]
FaceIds = Annotated[list[int | str], Field(description="The ids of faces or of groups.")]


class Folder(BaseModel):
    path: Text
    scanned: bool = Field(description="Whether it was scanned, itself or with a folder above.")


class Tally(BaseModel):
    name: str
    person_id: PersonId
    confirmed: int
    named: int
    suggested: int


class Overview(BaseModel):
    files: int = 0
    faces: dict[State, int] = Field(description="How many are in each state.")
    groups: int = 0
    people: list[Tally] = Field(default=[], description="Those who have any face.")
    roots: list[Text] = Field(default=[], description="What was scanned.")
    can_undo: bool = False


class Scope(Given):
    path: Paths = Field(default=[])


class AttendanceTable(Scope):
    by_day: bool = Field(default=False, description="A column for each date taken.")


class FaceFilter(Scope):
    person: Who | None = Field(default=None, description="Confirmed, named or suggested as.")
    state: State | None = Field(default=None, description="Suggestions come most telling first.")
    group: str | None = None


class FaceSearch(Page, FaceFilter):
    pass


class ScannedFace(Shown):
    id: int | None
    file: Text
    file_id: int | None
    box: Box
    state: State
    name: str | None = Field(description="Null unless it is confirmed or named.")
    person_id: PersonId
    metadata: Metadata
    group: str | None
    candidates: list[Candidate] = Field(description="A suggestion is the first.")
    fault: Fault
    time: Seconds
    start: Seconds
    end: Seconds


class FramedFace(ScannedFace):
    frames: int = Field(description="How many pictures of it are kept: one, or a track's best.")


class FacesPage(BaseModel):
    total: int
    faces: list[ScannedFace]


class FileSearch(Page, Scope):
    person: list[Who] = Field(default=[], description="Repeat it for files that show them all.")


class ScannedFile(Shown):
    id: int
    file: Text
    width: int
    height: int
    taken: str | None = Field(description="A local date and time, in ISO form.")
    is_video: bool
    faces: list[ScannedFace]


class FilesPage(BaseModel):
    total: int
    files: list[ScannedFile]


class Group(BaseModel):
    id: str
    size: int
    likely: Candidate | None = Field(description="Who it may be.")
    faces: list[int] = Field(description="The ids of its first few faces.")


class GroupsPage(BaseModel):
    total: int
    groups: list[Group]


class Chosen(Given):
    faces: FaceIds


class Rejection(Chosen):
    name: Who | None = Field(default=None, description="By default, whom each is taken for.")


class Confirmation(Chosen):
    name: str | None = Field(default=None, description="By default, whom each is taken for.")
    person_id: PersonId = None
    existing: Existing = False


class Undoing(Given):
    faces: FaceIds | None = Field(default=None, description="Clear every decision on these.")


class Decided(BaseModel):
    faces: int


class NewFace(Given):
    box: list[float] = Field(description="Left, top, width, height in the upright photo.")
    name: str | None = None


class Forgetting(Given):
    paths: list[str] = Field(min_length=1)
    missing: bool = Field(default=False, description="Only the files that are no longer there.")


class Forgotten(BaseModel):
    files: int
    people: int = Field(description="Those who had no other photo, and went too.")


class Presence(BaseModel):
    name: str
    person_id: PersonId
    metadata: Metadata
    status: Status
    files: int
    face: ScannedFace | None = Field(description="The best that shows them.")
    days: dict[str, Status]


class Attendance(BaseModel):
    people: list[Presence]
    unknown: int = Field(description="How many faces have no name and no suggestion.")
    days: list[str]
    skipped: dict[Text, Text]
