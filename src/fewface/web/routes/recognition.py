"""Requests that carry a photo."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query

from fewface.errors import NotEnrolledError
from fewface.gallery import Enrolment, Explanation, Gallery
from fewface.images import read_photo
from fewface.web import pictures, schemas
from fewface.web.failures import REWORDED
from fewface.web.routes import JpegResponse, Served
from fewface.web.uploads import PHOTO_BODY, Uploaded

THUMBNAIL_SIDE = 320
PHOTO_PATHS: list[str] = []

router = APIRouter(tags=["Photos"])
FinderOptions = Annotated[schemas.Finder, Query()]
IdentifyOptions = Annotated[schemas.Identify, Query()]


def _takes_photo(path: str, **options: Any) -> Callable[[Callable], Callable]:
    PHOTO_PATHS.append(path)
    return router.post(path, openapi_extra=PHOTO_BODY, **options)


@_takes_photo("/enrol")
def enrol(
    gallery: Served, photo: Uploaded, options: Annotated[schemas.Enrol, Query()]
) -> schemas.Enrolment:
    """Add a photo of a person. One that cannot be used is `skipped`, which is not an error."""
    (result,) = gallery.enrol(
        options.name,
        {options.file or photo.file: photo.content},
        **options.model_dump(exclude={"name", "file"}),
    )
    return _outcome(result)


@_takes_photo("/identify")
def identify(gallery: Served, photo: Uploaded, options: IdentifyOptions) -> list[schemas.Match]:
    """Name each face of a photo, left to right. The photo is not kept."""
    matches = gallery.identify(photo.content, **options.model_dump())
    return [schemas.Match(**match.as_dict()) for match in matches]


@_takes_photo("/explain")
def explain(gallery: Served, photo: Uploaded, options: IdentifyOptions) -> schemas.Explanation:
    """Identify, with pictures of the photo, its faces and the regions that decided each."""
    pixels = read_photo(photo.content)
    faces = [
        _illustrated(gallery, found) for found in gallery.explain(pixels, **options.model_dump())
    ]
    return schemas.Explanation(**dict(pictures.scene(pixels)), faces=faces)


@_takes_photo("/faces")
def find_faces(gallery: Served, photo: Uploaded, options: FinderOptions) -> schemas.FoundFaces:
    """Find a photo's faces, to pick one for enrolment. It works on an empty gallery."""
    pixels = read_photo(photo.content)
    boxes = [list(face.box) for face in gallery.faces(pixels, **options.model_dump())]
    return schemas.FoundFaces(**dict(pictures.scene(pixels)), boxes=boxes)


@_takes_photo("/strangers")
def add_strangers(gallery: Served, photo: Uploaded, options: FinderOptions) -> schemas.Enrolment:
    """Keep every face of a photo in which nobody is enrolled, to set the threshold on."""
    (result,) = gallery.add_strangers({photo.file: photo.content}, **options.model_dump())
    return _outcome(result)


@_takes_photo("/thumbnail", response_class=JpegResponse)
def make_thumbnail(photo: Uploaded) -> JpegResponse:
    """Turn a photo of any format into a small, upright JPEG."""
    return JpegResponse(
        pictures.as_jpeg(pictures.shrunk(read_photo(photo.content), THUMBNAIL_SIDE))
    )


def _outcome(result: Enrolment) -> schemas.Enrolment:
    return schemas.Enrolment(
        name=result.name,
        status=result.status,
        reason=REWORDED.get(result.cause, result.reason),
        cause=result.cause,
        photo_id=result.photo_id,
        boxes=[list(face.box) for face in result.faces],
    )


def _illustrated(gallery: Gallery, explanation: Explanation) -> schemas.ExplainedFace:
    fields = explanation.match.as_dict()
    fields["candidates"] = list(_evidence(gallery, explanation))
    portrait = pictures.as_data_url(explanation.match.face.portrait)
    return schemas.ExplainedFace(**fields, portrait=portrait)


def _evidence(gallery: Gallery, explanation: Explanation) -> Iterator[schemas.Evidence]:
    for rank, candidate in enumerate(explanation.match.candidates):
        # Someone removed since the scoring is left out.
        with suppress(NotEnrolledError):
            if rank < len(explanation.evidence):
                photo_id = explanation.evidence[rank].photo.id
                regions = pictures.as_data_url(explanation.overlay(rank))
            else:
                photo_id, regions = gallery.person(candidate.name).photo_ids[0], None
            yield schemas.Evidence(**vars(candidate), photo_id=photo_id, regions=regions)
