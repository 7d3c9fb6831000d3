"""What the API takes and gives."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from fewface.errors import Cause
from fewface.names import printable

LARGEST_PAGE = 1000

Box = Annotated[list[int], Field(description="Left, top, width, height in the upright photo.")]
Picture = Annotated[str, Field(description="A JPEG, as a data URL.")]
Rate = Annotated[float, Field(description="The share of strangers that may be given a name.")]
Who = Annotated[str, Field(description="An enrolled person's name, in any letter case, or ID.")]
PersonId = Annotated[str | None, Field(description="Your own ID for the person.")]
Metadata = dict[str, Any]
# A path need not be Unicode, and JSON must.
Text = Annotated[str, BeforeValidator(lambda text: printable(str(text)))]


class Given(BaseModel):
    # A misspelt option would otherwise be passed over in silence.
    model_config = ConfigDict(extra="forbid")


class Shown(BaseModel):
    """Read from the library's result of the same fields."""

    model_config = ConfigDict(from_attributes=True)


class Page(Given):
    offset: int = Field(default=0, ge=0, description="How many to pass over.")
    limit: int = Field(default=100, ge=1, le=LARGEST_PAGE, description="The page's size.")


class Finder(Given):
    cropped: bool = Field(default=False, description="The photo is already cut to one face.")
    min_face: int | None = Field(
        default=None,
        ge=20,
        le=100_000,
        description="The width in pixels of the smallest face to find.",
    )


class Candidate(Shown):
    name: str
    score: float = Field(description="Higher is more alike. It is not a probability.")
    person_id: PersonId
    metadata: Metadata


class Problem(BaseModel):
    detail: str
    cause: Cause | None = Field(description="Set where the caller can offer a remedy.")
