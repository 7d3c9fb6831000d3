"""What the API takes and gives."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from fewface.errors import Cause

Box = Annotated[list[int], Field(description="Left, top, width, height in the upright photo.")]
Picture = Annotated[str, Field(description="A JPEG, as a data URL.")]
Rate = Annotated[float, Field(description="The share of strangers that may be given a name.")]


class Given(BaseModel):
    # A misspelt option would otherwise be passed over in silence.
    model_config = ConfigDict(extra="forbid")


class Finder(Given):
    cropped: bool = Field(default=False, description="The photo is already cut to one face.")
    min_face: int | None = Field(
        default=None,
        ge=20,
        le=100_000,
        description="The width in pixels of the smallest face to find.",
    )


class Identify(Finder):
    false_accept: Rate | None = Field(
        default=None, description="By default, the gallery's own rate."
    )


class Enrol(Finder):
    name: str = Field(description="Who is in the photo: someone enrolled, or someone new.")
    face: int | None = Field(
        default=None, ge=1, description="Which face, counting from 1 at the left."
    )
    file: str = Field(
        default="", max_length=1000, description="The file name to keep with the face."
    )


class Settings(Given):
    false_accept: Rate


class NewName(Given):
    name: str


class Renaming(NewName):
    merge: bool = Field(
        default=False, description="Allow a name that someone else has, joining the two."
    )


class Problem(BaseModel):
    detail: str
    cause: Cause | None = Field(description="Set where the caller can offer a remedy.")


class Summary(BaseModel):
    file: str
    people: int = 0
    photos: int = 0
    strangers: int = 0
    method: str | None = Field(
        default=None, description="Null until the first enrolment makes the file."
    )
    weights: bool = Field(default=False, description="Whether pretrained weights are in use.")
    false_accept: Rate | None = None
    modified: float | None = Field(
        default=None, description="When it last changed, in Unix seconds."
    )
    max_photo_bytes: int


class Person(BaseModel):
    name: str
    photos: int
    photo_ids: list[int]


class PeoplePage(BaseModel):
    total: int = Field(description="How many match the search, on all pages.")
    people: list[Person]


class Enrolment(BaseModel):
    name: str | None
    status: Literal["added", "already", "skipped"]
    reason: str = Field(description="Why it was skipped, or how one of several faces was chosen.")
    cause: Cause | None
    photo_id: int | None = Field(description="The stored face, whoever it is enrolled as.")
    boxes: list[Box] = Field(description="The faces to choose from, if there are several.")


class Candidate(BaseModel):
    name: str
    score: float = Field(description="Higher is more alike. It is not a probability.")
    person_id: str | None
    metadata: dict[str, Any]


class Answer(BaseModel):
    box: Box
    name: str | None = Field(description="Null for an unknown face.")
    score: float = Field(description="The best candidate's, for an unknown face too.")
    threshold: float
    person_id: str | None
    metadata: dict[str, Any]
    enrolled: bool
    fault: str | None
    time: float | None
    start: float | None
    end: float | None


class Match(Answer):
    candidates: list[Candidate] = Field(description="Best first.")


class Evidence(Candidate):
    photo_id: int = Field(description="One of their photos: for the best two, the likest.")
    regions: Picture | None = Field(
        description="For the best two: the face, lit where it spoke for them."
    )


class ExplainedFace(Answer):
    portrait: Picture
    candidates: list[Evidence] = Field(description="Best first.")


class Scene(BaseModel):
    width: int
    height: int
    picture: Picture = Field(description="The upright photo, made small, as a data URL.")


class FoundFaces(Scene):
    boxes: list[Box] = Field(description="Left to right.")


class Explanation(Scene):
    faces: list[ExplainedFace] = Field(description="Left to right.")
