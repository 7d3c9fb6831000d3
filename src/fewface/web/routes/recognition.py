"""Questions about an uploaded photo or video, which is not kept."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query

from fewface import gallery as library
from fewface import recognition
from fewface.errors import InputError, NotEnrolledError
from fewface.recognition.rows import MATCH_COLUMNS
from fewface.web import pictures
from fewface.web.downloads import CsvResponse, face_table
from fewface.web.routes import JpegResponse, Served, takes_list, takes_photos
from fewface.web.schemas import Finder
from fewface.web.schemas.recognition import (
    Evidence,
    ExplainedFace,
    Explanation,
    FoundFaces,
    Identify,
    Match,
    MatchInFile,
    UnusableFile,
    Verification,
    Verify,
)
from fewface.web.uploads import BINARY, Uploaded, UploadedForm, form_body

router = APIRouter(tags=["Recognising"])
IdentifyOptions = Annotated[Identify, Query()]


@takes_photos(router, "/identify", response_model=list[Match])
def identify(gallery: Served, photo: Uploaded, options: IdentifyOptions) -> list[library.Match]:
    """Name each face of a photo, left to right, or each track of a video."""
    return gallery.identify(photo.content, **options.model_dump())


@takes_list(router, "/identify.csv", response_class=CsvResponse)
def tabulate(answers: list[MatchInFile | UnusableFile]) -> CsvResponse:
    """Turn answers of `identify`, each with a `file`, into the command line's CSV."""
    return face_table(MATCH_COLUMNS, (answer.model_dump() for answer in answers))


@takes_photos(router, "/explain")
def explain(gallery: Served, photo: Uploaded, options: IdentifyOptions) -> Explanation:
    """Identify, with pictures of the photo, its faces and the regions that decided each."""
    found = gallery.explain(photo.content, **options.model_dump())
    faces = [_illustrated(gallery, explanation) for explanation in found]
    return Explanation(**dict(pictures.scene(photo.content)), faces=faces)


@takes_photos(router, "/verify", form_body(a=BINARY, b=BINARY), response_model=Verification)
def verify(
    gallery: Served, form: UploadedForm, options: Annotated[Verify, Query()]
) -> recognition.Verification:
    """Say whether two photos show one person or, given `name`, whether one photo shows them."""
    photos = [upload.content for upload in form.uploads]
    if form.fields or len(photos) != 1 + (options.name is None):
        raise InputError("Send two photos as a form, or one photo with a name in the query.")
    how = options.model_dump(include={"cropped", "min_face", "false_accept"})
    if options.name is not None:
        return gallery.verify(options.name, photos[0], face=options.face, **how)
    faces, weights = (options.face, options.other_face), gallery.weights_in_use() or False
    return recognition.verify(photos[0], photos[1], weights=weights, faces=faces, **how)


@takes_photos(router, "/faces")
def find_faces(gallery: Served, photo: Uploaded, options: Annotated[Finder, Query()]) -> FoundFaces:
    """Find a photo's faces, to pick one. It works on an empty gallery."""
    boxes = [list(face.box) for face in gallery.faces(photo.content, **options.model_dump())]
    return FoundFaces(**dict(pictures.scene(photo.content)), boxes=boxes)


@takes_photos(router, "/thumbnail", response_class=JpegResponse)
def make_thumbnail(photo: Uploaded) -> JpegResponse:
    """Turn a photo of any format, or a video's first frame, into a small, upright JPEG."""
    pixels, _ = pictures.preview(photo.content, pictures.THUMBNAIL_SIDE)
    return JpegResponse(pictures.as_jpeg(pixels))


def _illustrated(gallery: library.Gallery, explanation: library.Explanation) -> ExplainedFace:
    fields = explanation.match.as_dict()
    fields["candidates"] = list(_evidence(gallery, explanation))
    return ExplainedFace(**fields, portrait=pictures.as_data_url(explanation.match.face.portrait))


def _evidence(gallery: library.Gallery, explanation: library.Explanation) -> Iterator[Evidence]:
    for rank, candidate in enumerate(explanation.match.candidates):
        # Someone removed since the scoring is left out.
        with suppress(NotEnrolledError):
            if rank < len(explanation.evidence):
                photo_id = explanation.evidence[rank].photo.id
                regions = pictures.as_data_url(explanation.overlay(rank))
            else:
                photo_id, regions = gallery.person(candidate.identity.reference).photo_ids[0], None
            yield Evidence(**vars(candidate), photo_id=photo_id, regions=regions)
