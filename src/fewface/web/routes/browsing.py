"""Looking through what was scanned."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query

from fewface.collection import results
from fewface.collection.files import within
from fewface.collection.naming import STATES
from fewface.errors import NotEnrolledError
from fewface.recognition.rows import FACE_COLUMNS
from fewface.web import pictures
from fewface.web.downloads import CsvResponse, face_table
from fewface.web.routes import JpegResponse, Readable, Served
from fewface.web.schemas import Page
from fewface.web.schemas.collection import (
    Attendance,
    AttendanceTable,
    FaceFilter,
    FaceSearch,
    FacesPage,
    FileSearch,
    FilesPage,
    Folder,
    FramedFace,
    Group,
    GroupsPage,
    Overview,
    ScannedFile,
    Scope,
    Tally,
)

FACES_A_GROUP = 8

router = APIRouter(tags=["Collection"])


@router.get("/folders")
def list_folders(gallery: Served, folders: Readable, path: str | None = None) -> list[Folder]:
    """List the folders that the server may read, or those inside one."""
    is_scanned = within(gallery.scanned_roots() if gallery.exists() else [])
    found = folders.roots() if path is None else folders.inside(path)
    return [Folder(path=own, scanned=is_scanned(own)) for own in found]


@router.get("/collection")
def get_overview(gallery: Served) -> Overview:
    """Count the scanned faces in each state, in all and for each person."""
    if not gallery.exists():
        return Overview(faces=dict.fromkeys(STATES, 0))
    overview = gallery.overview()
    people = [
        Tally(name=own.person.name, person_id=own.person.id, **vars(own))
        for own in overview.people
        if own.confirmed or own.named or own.suggested
    ]
    return Overview.model_validate(vars(overview) | {"people": people})


@router.get("/files")
def list_files(
    gallery: Served, folders: Readable, search: Annotated[FileSearch, Query()]
) -> FilesPage:
    """List scanned photos and videos with their faces, in order of path."""
    paths, people = folders.checked(search.path), search.person
    files = gallery.scanned_files(paths, people=people, offset=search.offset, limit=search.limit)
    total = gallery.count_files(paths, people=people)
    return FilesPage.model_validate({"total": total, "files": files})


@router.get("/files/{file_id}", response_model=ScannedFile)
def get_file(gallery: Served, file_id: int) -> results.ScannedFile:
    """Look up one scanned file."""
    return gallery.scanned_file(file_id)


@router.get("/files/{file_id}/picture", response_class=JpegResponse)
def get_file_picture(
    gallery: Served,
    folders: Readable,
    file_id: int,
    side: Annotated[
        int, Query(ge=16, le=pictures.LARGEST_SIDE, description="Its longer side at most.")
    ] = pictures.SCENE_SIDE,
) -> JpegResponse:
    """Read a scanned photo, or a video's first frame, from its file."""
    (path,) = folders.checked([gallery.scanned_path(file_id)])
    return JpegResponse(pictures.as_jpeg(pictures.preview(Path(path), side)[0]))


@router.get("/faces")
def list_faces(
    gallery: Served, folders: Readable, search: Annotated[FaceSearch, Query()]
) -> FacesPage:
    """List scanned faces, as `fewface faces` does."""
    paths, which = (
        folders.checked(search.path),
        search.model_dump(exclude={"path", "offset", "limit"}),
    )
    faces = gallery.scanned_faces(paths, **which, offset=search.offset, limit=search.limit)
    return FacesPage.model_validate({"total": gallery.count_faces(paths, **which), "faces": faces})


@router.get("/faces.csv", response_class=CsvResponse)
def tabulate_faces(
    gallery: Served, folders: Readable, search: Annotated[FaceFilter, Query()]
) -> CsvResponse:
    """All of those faces, as the command line's CSV."""
    paths, which = folders.checked(search.path), search.model_dump(exclude={"path"})
    faces = gallery.scanned_faces(paths, **which)
    return face_table(FACE_COLUMNS, (face.as_dict() for face in faces))


@router.get("/faces/{face_id}")
def get_face(gallery: Served, face_id: int) -> FramedFace:
    """Look up one scanned face."""
    face = gallery.scanned_face(face_id)
    return FramedFace(**face.as_dict(), frames=len(gallery.face_pictures(face_id)))


@router.get("/faces/{face_id}/picture", response_class=JpegResponse)
def get_face_picture(
    gallery: Served,
    face_id: int,
    frame: Annotated[int, Query(ge=0, description="Which of a track's frames, from 0.")] = 0,
) -> JpegResponse:
    """Fetch a scanned face as it is stored. Its file need not be there."""
    frames = gallery.face_pictures(face_id)
    if frame >= len(frames):
        raise NotEnrolledError(f"Face {face_id} has no frame {frame}.")
    return JpegResponse(frames[frame].jpeg)


@router.get("/groups")
def list_groups(gallery: Served, page: Annotated[Page, Query()]) -> GroupsPage:
    """List the faces without a name that recur, largest group first."""
    groups = [
        Group.model_validate(vars(own) | {"faces": [seen.id for seen in own.sightings]})
        for own in gallery.groups(**page.model_dump(), most_shown=FACES_A_GROUP)
    ]
    return GroupsPage(total=gallery.overview().groups, groups=groups)


@router.get("/attendance")
def take_attendance(
    gallery: Served, folders: Readable, scope: Annotated[Scope, Query()]
) -> Attendance:
    """Say who is present in scanned files, who is only suggested, and who is absent."""
    taken = gallery.attendance(folders.scanned(scope.path), allowed=folders.allowed())
    return Attendance(**taken.as_dict())


@router.get("/attendance.csv", response_class=CsvResponse)
def tabulate_attendance(
    gallery: Served,
    folders: Readable,
    scope: Annotated[AttendanceTable, Query()],
) -> CsvResponse:
    """The same, as the command line's CSV."""
    taken = gallery.attendance(folders.scanned(scope.path), allowed=folders.allowed())
    return CsvResponse(taken.table(scope.by_day))
