"""Identifying and comparing the photos that a request carries."""

from typing import Annotated

from pydantic import BaseModel, Field

from fewface.web.schemas import (
    Box,
    Candidate,
    Finder,
    Metadata,
    PersonId,
    Picture,
    Rate,
    Shown,
    Who,
)

Fault = Annotated[
    str | None, Field(description="`small`, `dark` or `blurred`, if it is too poor to judge.")
]
FaceNumber = Annotated[
    int | None, Field(ge=1, description="Which face, counting from 1 at the left.")
]
Seconds = Annotated[float | None, Field(description="Seconds into a video; null in a photo.")]


class Identify(Finder):
    false_accept: Rate | None = Field(
        default=None, description="By default, the gallery's own rate."
    )


class Verify(Finder):
    name: Who | None = Field(default=None, description="Compare one photo with this person.")
    false_accept: Rate | None = None
    face: FaceNumber = None
    other_face: FaceNumber = Field(default=None, description="The same, in the second photo.")


class Verification(Shown):
    same: bool
    score: float
    threshold: float
    fault: Fault


class Answer(Shown):
    box: Box
    name: str | None = Field(description="Null for an unknown face.")
    score: float = Field(description="The best candidate's, for an unknown face too.")
    threshold: float
    person_id: PersonId
    metadata: Metadata
    enrolled: bool = Field(description="This very face is one of the person's photos.")
    fault: Fault
    time: Seconds
    start: Seconds
    end: Seconds


class Match(Answer):
    candidates: list[Candidate] = Field(description="Best first.")


class MatchInFile(Match):
    file: str


class UnusableFile(BaseModel):
    file: str
    error: str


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
    picture: Picture = Field(description="The upright photo or first frame, made small.")
    is_video: bool


class FoundFaces(Scene):
    boxes: list[Box] = Field(description="Left to right.")


class Explanation(Scene):
    faces: list[ExplainedFace] = Field(description="Left to right.")
