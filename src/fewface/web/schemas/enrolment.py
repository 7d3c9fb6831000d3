"""Adding people."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, Json

from fewface.errors import Cause
from fewface.web.schemas import Box, Finder, Given, Metadata, PersonId, Text
from fewface.web.schemas.recognition import FaceNumber

Existing = Annotated[
    bool, Field(description="Refuse a name that nobody has, in place of adding a person.")
]
FileName = Annotated[str, Field(max_length=1000, description="The name to keep with the face.")]
ByFileName = Annotated[bool, Field(description="Each photo is named after its file.")]


class Enrol(Finder):
    name: str = Field(description="Who is in the photo: someone enrolled, or someone new.")
    person_id: PersonId = None
    metadata: Json[Metadata] | None = Field(default=None, description="A JSON object.")
    existing: Existing = False
    face: FaceNumber = None
    file: FileName = ""


class Plan(Given):
    paths: list[str] = Field(description="Relative, with `/` between folders.")
    by_file_name: ByFileName = False


class Planned(BaseModel):
    path: Text
    name: str | None
    reason: Text = Field(description="Why it has no name.")
    series: str | None = Field(description="Files that share this must be sent in one request.")


class EnrolMany(Finder):
    by_file_name: ByFileName = False
    choose_faces: bool = Field(
        default=True,
        description="If false, photos of several faces are skipped: send them together, last.",
    )


class NamedFile(Given):
    name: str
    file: FileName = ""


class Enrolment(BaseModel):
    name: str | None
    person_id: PersonId
    status: Literal["added", "already", "skipped"]
    reason: Text = Field(description="Why it was skipped, or how one of several faces was chosen.")
    cause: Cause | None
    photo_id: int | None = Field(description="The stored face, whoever it is enrolled as.")
    boxes: list[Box] = Field(description="The faces to choose from, if there are several.")
