"""Decisions on scanned faces. Each request is one step for `undo`."""

from fastapi import APIRouter

from fewface.collection import results
from fewface.web.routes import Background, Readable, Served
from fewface.web.schemas.collection import (
    Chosen,
    Confirmation,
    Decided,
    Forgetting,
    Forgotten,
    NewFace,
    Rejection,
    ScannedFace,
    Undoing,
)

router = APIRouter(tags=["Reviewing"])


@router.post("/confirm")
def confirm(gallery: Served, given: Confirmation) -> Decided:
    """Confirm faces or groups as a person, who may be new."""
    if given.existing and given.name is not None:
        gallery.person(given.person_id or given.name)
    return Decided(faces=gallery.confirm(given.faces, given.name, person_id=given.person_id))


@router.post("/reject")
def reject(gallery: Served, given: Rejection) -> Decided:
    """Say that faces or groups are not a person."""
    return Decided(faces=gallery.reject(given.faces, given.name))


@router.post("/ignore")
def ignore(gallery: Served, given: Chosen) -> Decided:
    """Leave faces or groups out of all naming and reports."""
    return Decided(faces=gallery.ignore(given.faces))


@router.post("/undo")
def undo(gallery: Served, given: Undoing | None = None) -> Decided:
    """Take back the last step or, given `faces`, every decision on them."""
    return Decided(faces=gallery.undo(given.faces if given else None))


@router.post("/files/{file_id}/faces", response_model=ScannedFace)
def add_face(
    gallery: Served, folders: Readable, file_id: int, given: NewFace
) -> results.ScannedFace:
    """Add a face that the scan missed."""
    (path,) = folders.checked([gallery.scanned_path(file_id)])
    return gallery.add_face(path, given.box, given.name)


@router.post("/forget")
def forget(gallery: Served, folders: Readable, jobs: Background, given: Forgetting) -> Forgotten:
    """Erase what was remembered of some files and folders. The files stay as they are."""
    jobs.require_idle()
    people = gallery.count_people()
    files = gallery.forget(folders.checked(given.paths), missing=given.missing)
    # Their notes may name these files.
    jobs.drop(*jobs)
    return Forgotten(files=files, people=people - gallery.count_people())
