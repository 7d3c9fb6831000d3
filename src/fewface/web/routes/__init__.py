"""The API's handlers. Each parses, calls the gallery and shapes its answer."""

from typing import Annotated

from fastapi import Depends, Request, Response

from fewface.gallery import Gallery
from fewface.web.pictures import JPEG


class JpegResponse(Response):
    media_type = JPEG


async def _gallery(request: Request) -> Gallery:
    return request.app.state.gallery


Served = Annotated[Gallery, Depends(_gallery)]
