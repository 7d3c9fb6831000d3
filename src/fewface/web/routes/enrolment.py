"""Adding people and strangers from uploaded photos."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import TypeAdapter, ValidationError

from fewface import gallery as library
from fewface.errors import InputError
from fewface.gallery.planning import series_key
from fewface.images.formats import LITTER
from fewface.web.failures import with_remedy
from fewface.web.routes import Served, takes_list, takes_photos
from fewface.web.schemas import Finder
from fewface.web.schemas.enrolment import Enrol, EnrolMany, Enrolment, NamedFile, Plan, Planned
from fewface.web.uploads import BINARY, Uploaded, UploadedForm, form_body

NAMES = 'The field "names" must be a JSON list with a {"name", "file"} for each photo.'

router = APIRouter(tags=["Enrolling"])
_names = TypeAdapter(list[NamedFile])


@takes_photos(router, "/enrol")
def enrol(gallery: Served, photo: Uploaded, options: Annotated[Enrol, Query()]) -> Enrolment:
    """Add a photo of a person. One that cannot be used is `skipped`, which is not an error."""
    if options.existing:
        gallery.person(options.person_id or options.name)
    (result,) = gallery.enrol(
        options.name,
        {options.file or photo.file: photo.content},
        **options.model_dump(exclude={"name", "file", "existing"}),
    )
    return _outcome(result)


@takes_list(router, "/enrol/plan")
def plan_enrolment(plan: Plan) -> list[Planned]:
    """Say whose photos some files are by their paths, as `fewface enrol` would."""
    return [
        Planned(**one._asdict(), series=one.name and series_key(one.name))
        for one in library.plan_enrolment(plan.paths, by_file_name=plan.by_file_name)
    ]


@takes_list(router, "/litter")
def find_litter(paths: list[str]) -> list[bool]:
    """Say which of some relative paths a walk of their folder would pass over, as no photos."""
    return [any(map(LITTER.fullmatch, path.split("/")[1:])) for path in paths]


@takes_photos(
    router,
    "/enrol/many",
    form_body(names={"type": "string"}, photos={"type": "array", "items": BINARY}),
)
def enrol_many(
    gallery: Served, form: UploadedForm, options: Annotated[EnrolMany, Query()]
) -> list[Enrolment]:
    """Add several photos together, so that in each the face is taken that matches the others.

    `names` is a JSON list with a `{"name", "file"}` for each of the `photos`.
    """
    try:
        names = _names.validate_json(form.fields.get("names", ""))
    except ValidationError as error:
        raise InputError(NAMES) from error
    if len(names) != len(form.uploads):
        raise InputError(NAMES)
    photos = [
        (own.name, own.file or upload.file, upload.content)
        for own, upload in zip(names, form.uploads, strict=True)
    ]
    return list(map(_outcome, gallery.enrol_named(photos, **options.model_dump())))


@takes_photos(router, "/strangers")
def add_strangers(
    gallery: Served, photo: Uploaded, options: Annotated[Finder, Query()]
) -> Enrolment:
    """Keep every face of a photo in which nobody is enrolled, to check the threshold on."""
    (result,) = gallery.add_strangers({photo.file: photo.content}, **options.model_dump())
    return _outcome(result)


def _outcome(result: library.Enrolment) -> Enrolment:
    return Enrolment(
        name=result.name,
        person_id=result.person_id,
        status=result.status,
        reason=with_remedy(result.reason, result.cause),
        cause=result.cause,
        photo_id=result.photo_id,
        boxes=[list(face.box) for face in result.faces],
    )
