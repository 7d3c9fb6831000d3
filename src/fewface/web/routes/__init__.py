"""The API's handlers. Each parses, calls the gallery and shapes its answer."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from fewface.gallery import Gallery
from fewface.web.folders import Folders
from fewface.web.jobs import Jobs
from fewface.web.pictures import JPEG
from fewface.web.uploads import MAX_LIST_BYTES, MAX_PHOTO_BYTES, PHOTO_BODY

Decorator = Callable[[Callable], Callable]

# By path, for the routes whose bodies may be larger than others'.
BODY_LIMITS: dict[str, int] = {}


class JpegResponse(Response):
    media_type = JPEG


def takes_photos(
    router: APIRouter, path: str, body: dict[str, Any] = PHOTO_BODY, **options: Any
) -> Decorator:
    BODY_LIMITS[path] = MAX_PHOTO_BYTES
    return router.post(path, openapi_extra=body, **options)


def takes_list(router: APIRouter, path: str, **options: Any) -> Decorator:
    BODY_LIMITS[path] = MAX_LIST_BYTES
    return router.post(path, **options)


async def _gallery(request: Request) -> Gallery:
    return request.app.state.gallery


async def _folders(request: Request) -> Folders:
    return request.app.state.folders


async def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


Served = Annotated[Gallery, Depends(_gallery)]
Readable = Annotated[Folders, Depends(_folders)]
Background = Annotated[Jobs, Depends(_jobs)]
