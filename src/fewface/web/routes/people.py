"""Browsing and changing who is enrolled.

A name goes in the query: in a path, a browser would resolve "/" and ".." away.
"""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from fewface import gallery as library
from fewface.errors import NotEnrolledError
from fewface.names import clean_name
from fewface.web.pictures import as_jpeg
from fewface.web.routes import JpegResponse, Served
from fewface.web.schemas import LARGEST_PAGE
from fewface.web.schemas.people import (
    Meaning,
    NewName,
    PeoplePage,
    Person,
    PersonChange,
    Photo,
    Removal,
    Search,
)

router = APIRouter(tags=["People"])
Name = Annotated[str, Query(description="An enrolled person's name, in any letter case, or ID.")]
Report = Annotated[bool, Query(description="Answer 200, with what went and what is left.")]
REMOVING: dict[str, Any] = {"status_code": 204, "responses": {200: {"model": Removal}}}


@router.get("/people")
def list_people(gallery: Served, page: Annotated[Search, Query()]) -> PeoplePage:
    """List people in order of name, a page at a time."""
    if not gallery.exists():
        return PeoplePage(total=0, people=[])
    people = gallery.people(**page.model_dump())
    return PeoplePage.model_validate({"total": gallery.count_people(page.search), "people": people})


@router.get("/person", response_model=Person)
def get_person(gallery: Served, name: Name) -> library.Person:
    """Look up one person."""
    return gallery.person(name)


@router.get("/name")
def check_name(gallery: Served, name: str) -> Meaning:
    """Say whom a name would mean if photos were enrolled under it, or why it cannot be used."""
    name, person = clean_name(name), None
    with suppress(NotEnrolledError):
        person = Person.model_validate(gallery.person(name)) if gallery.exists() else None
    return Meaning(name=name, person=person)


@router.patch("/person", response_model=Person)
def change_person(gallery: Served, name: Name, change: PersonChange) -> library.Person:
    """Rename a person, merge them into another, or set their ID or metadata."""
    details = change.model_dump(include={"person_id", "metadata"})
    if change.name is None:
        return gallery.update_person(name, **details)
    return gallery.rename(name, change.name, merge=change.merge, **details)


@router.delete("/person", **REMOVING)
def remove_person(gallery: Served, name: Name, report: Report = False) -> Response:
    """Erase a person, their photos and scanned faces, and all that was derived from them."""
    return _removed(gallery.remove(name), report)


@router.get("/photos", response_model=list[Photo])
def list_photos(
    gallery: Served, ids: Annotated[list[int], Query(alias="id", max_length=LARGEST_PAGE)]
) -> list[library.Photo]:
    """Say whose some stored photos are now. Repeat `id`; those that are gone are left out."""
    photos = []
    for photo_id in ids:
        with suppress(NotEnrolledError):
            photos.append(gallery.photo(photo_id))
    return photos


@router.get("/photos/{photo_id}", response_class=JpegResponse)
def get_photo(gallery: Served, photo_id: int) -> JpegResponse:
    """Fetch a stored face, framed as it is compared."""
    return JpegResponse(as_jpeg(gallery.photo(photo_id).face.portrait))


@router.patch("/photos/{photo_id}", status_code=204)
def move_photo(gallery: Served, photo_id: int, owner: NewName) -> None:
    """Give a photo to another person, who may be new. Someone left with none is removed."""
    gallery.move_photo(photo_id, owner.name)


@router.delete("/photos/{photo_id}", **REMOVING)
def remove_photo(gallery: Served, photo_id: int, report: Report = False) -> Response:
    """Erase a photo, and its person if it was their last."""
    return _removed(gallery.remove_photo(photo_id), report)


def _removed(removal: library.Removal, report: bool) -> Response:
    if report:
        return JSONResponse(Removal.model_validate(removal).model_dump())
    return Response(status_code=204)
