"""Request bodies: limited in size, and held in memory alone."""

from collections.abc import AsyncIterator, Collection
from typing import Annotated, NamedTuple

from fastapi import Depends, Request
from starlette.datastructures import Headers, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewface.errors import InputError
from fewface.runtime.memory import require_memory

# Above a 16-bit TIFF of 60 megapixels.
MAX_PHOTO_BYTES = 400 * 10**6
MAX_JSON_BYTES = 10**6
ONE_FILE = "A form must hold one file and no other field: names and options go in the query."

_BINARY = {"type": "string", "format": "binary"}
PHOTO_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"photo": _BINARY}}},
        },
    }
}


class BodyLimit:
    """Refuses a body unread if it declares too much, and otherwise as it passes the limit."""

    def __init__(self, app: ASGIApp, photo_paths: Collection[str]) -> None:
        self._app = app
        self._photo_paths = tuple(photo_paths)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = MAX_PHOTO_BYTES if scope["path"].endswith(self._photo_paths) else MAX_JSON_BYTES
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        def check(size: int) -> None:
            if size > limit:
                detail = f"The upload is past the limit of {limit / 10**6:g} MB."
                raise HTTPException(413, detail, {"Connection": "close"})

        async def receive_within_limit() -> Message:
            nonlocal received
            check(declared)
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        return await self._app(scope, receive_within_limit, send)


class _MemoryParser(MultiPartParser):
    # Starlette would write a file of over 1 MB to the temporary folder.
    spool_max_size = MAX_PHOTO_BYTES


class Upload(NamedTuple):
    file: str
    content: bytes


async def _read(request: Request) -> Upload:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return Upload("", await request.body())
    parser = _MemoryParser(request.headers, request.stream(), max_files=1, max_fields=0)
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise InputError(ONE_FILE) from error
    part = next(iter(form.values()), None)
    if not isinstance(part, UploadFile):
        raise InputError(ONE_FILE)
    with part.file:
        return Upload(part.filename or "", part.file.read())


async def _photo_and_core(request: Request) -> AsyncIterator[Upload]:
    declared = int(request.headers.get("content-length", 0))
    if MAX_JSON_BYTES < declared <= MAX_PHOTO_BYTES:
        require_memory(2 * declared, "This upload")
    upload = await _read(request)
    async with request.app.state.cores:
        yield upload


Uploaded = Annotated[Upload, Depends(_photo_and_core, scope="function")]
