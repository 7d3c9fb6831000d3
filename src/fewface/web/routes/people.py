"""Browsing and changing who is enrolled.

A name goes in the query: in a path, a browser would resolve "/" and ".." away.
"""

from typing import Annotated

from fastapi import APIRouter, Query

from fewface.gallery import Person
from fewface.web import schemas
from fewface.web.pictures import as_jpeg
from fewface.web.routes import JpegResponse, Served

LARGEST_PAGE = 1000

router = APIRouter(tags=["People"])
Name = Annotated[str, Query(description="An enrolled person, in any letter case.")]


@router.get("/people")
def list_people(
    gallery: Served,
    search: Annotated[str, Query(description="Part of a name; case and accents aside.")] = "",
    offset: Annotated[int, Query(ge=0, description="How many to pass over.")] = 0,
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE, description="The page's size.")] = 100,
) -> schemas.PeoplePage:
    """List people in order of name, a page at a time."""
    if not gallery.exists():
        return schemas.PeoplePage(total=0, people=[])
    people = gallery.people(search, offset=offset, limit=limit)
    return schemas.PeoplePage(total=gallery.count_people(search), people=list(map(_shown, people)))


@router.get("/person")
def get_person(gallery: Served, name: Name) -> schemas.Person:
    """Look up one person."""
    return _shown(gallery.person(name))


@router.patch("/person")
def rename_person(gallery: Served, name: Name, change: schemas.Renaming) -> schemas.Person:
    """Rename a person, or merge them into another."""
    gallery.rename(name, change.name, merge=change.merge)
    return _shown(gallery.person(change.name))


@router.delete("/person", status_code=204)
def remove_person(gallery: Served, name: Name) -> None:
    """Erase a person, their photos and all that was derived from them."""
    gallery.remove(name)


@router.get("/photos/{photo_id}", response_class=JpegResponse)
def get_photo(gallery: Served, photo_id: int) -> JpegResponse:
    """Fetch a stored face, framed as it is compared."""
    return JpegResponse(as_jpeg(gallery.photo(photo_id).face.portrait))


@router.patch("/photos/{photo_id}", status_code=204)
def move_photo(gallery: Served, photo_id: int, owner: schemas.NewName) -> None:
    """Give a photo to another person, who may be new. Someone left with none is removed."""
    gallery.move_photo(photo_id, owner.name)


@router.delete("/photos/{photo_id}", status_code=204)
def remove_photo(gallery: Served, photo_id: int) -> None:
    """Erase a photo, and its person if it was their last."""
    gallery.remove_photo(photo_id)


def _shown(person: Person) -> schemas.Person:
    return schemas.Person(name=person.name, photos=person.photos, photo_ids=list(person.photo_ids))
