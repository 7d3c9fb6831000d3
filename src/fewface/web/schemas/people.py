"""Who is enrolled, and the gallery as a whole."""

from pydantic import BaseModel, Field

from fewface.web.schemas import Given, Metadata, Page, PersonId, Rate, Shown, Text


class Settings(Given):
    false_accept: Rate


class Summary(BaseModel):
    file: Text
    people: int = 0
    photos: int = 0
    strangers: int = 0
    files: int = Field(default=0, description="How many were scanned.")
    faces: int = 0
    method: str | None = Field(default=None, description="Null until the file is made.")
    weights: bool = Field(default=False, description="Whether pretrained weights are in use.")
    offer_weights: bool = Field(
        default=False, description="It would be made without weights, as none are installed."
    )
    weights_bytes: int = Field(description="The size of their download.")
    false_accept: Rate | None = None
    modified: float | None = Field(
        default=None, description="When it last changed, in Unix seconds."
    )
    revision: str | None = Field(default=None, description="Changes whenever anything does.")
    max_photo_bytes: int


class Search(Page):
    search: str = Field(default="", description="Part of a name or ID; case and accents aside.")


class NewName(Given):
    name: str


class PersonChange(Given):
    name: str | None = None
    merge: bool = Field(
        default=False, description="Allow a name or ID that someone else has, joining the two."
    )
    person_id: PersonId = None
    metadata: Metadata | None = Field(default=None, description="Replaces what they have.")


class Person(Shown):
    name: str
    person_id: PersonId
    metadata: Metadata
    photos: int
    photo_ids: list[int]


class Meaning(BaseModel):
    name: str = Field(description="As it would be stored.")
    person: Person | None = Field(description="Null if it would be someone new.")


class PeoplePage(BaseModel):
    total: int = Field(description="How many match the search, on all pages.")
    people: list[Person]


class Photo(Shown):
    id: int
    name: str | None = Field(description="Null for a stranger's.")
    person_id: PersonId
    file: str


class Removal(Shown):
    faces: int = Field(description="How many scanned faces were erased.")
    deleted: list[Text] = Field(description="Pictures of them that fewface had made.")
    copies: list[Text] = Field(description="Folders of copies of their photos, which are left.")
    sidecars: list[Text] = Field(description="These may still hold the name.")
    mentions: list[Text] = Field(description="Scanned files with the name in their own paths.")
