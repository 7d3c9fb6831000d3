"""Request bodies: limited in size, and held in memory alone."""

from collections.abc import AsyncIterator, Mapping
from typing import Annotated, Any, NamedTuple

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
# For JSON that has an item a file.
MAX_LIST_BYTES = 20 * 10**6
MOST_FILES = 5000
ONE_FILE = "A form must hold one file and no other field: names and options go in the query."
MANY_FILES = f"A form may hold up to {MOST_FILES:,} files and one other field."

BINARY = {"type": "string", "format": "binary"}


def form_body(**fields: dict[str, Any]) -> dict[str, Any]:
    """For the schema, which cannot see a body that is read by hand."""
    form = {"schema": {"type": "object", "properties": fields}}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": form}}}


PHOTO_BODY = form_body(photo=BINARY)
PHOTO_BODY["requestBody"]["content"]["application/octet-stream"] = {"schema": BINARY}


class BodyLimit:
    """Refuses a body unread if it declares too much, and otherwise as it passes the limit."""

    def __init__(self, app: ASGIApp, larger: Mapping[str, int]) -> None:
        self._app = app
        self._larger = larger

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        limit = self._larger.get(path, MAX_JSON_BYTES)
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


class Form(NamedTuple):
    uploads: list[Upload]
    fields: dict[str, str]


async def _read(request: Request, files: int, fields: int, fault: str) -> Form:
    declared = int(request.headers.get("content-length", 0))
    if MAX_JSON_BYTES < declared <= MAX_PHOTO_BYTES:
        require_memory(2 * declared, "This upload")
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return Form([Upload("", await request.body())], {})
    parser = _MemoryParser(request.headers, request.stream(), max_files=files, max_fields=fields)
    try:
        parts = await parser.parse()
    except MultiPartException as error:
        raise InputError(fault) from error
    form = Form([], {})
    for key, part in parts.multi_items():
        if isinstance(part, UploadFile):
            with part.file:
                form.uploads.append(Upload(part.filename or "", part.file.read()))
        else:
            form.fields[key] = part
    if not form.uploads:
        raise InputError("The form holds no file.")
    return form


async def _photo_and_core(request: Request) -> AsyncIterator[Upload]:
    form = await _read(request, 1, 0, ONE_FILE)
    async with request.app.state.cores:
        yield form.uploads[0]


async def _form_and_core(request: Request) -> AsyncIterator[Form]:
    form = await _read(request, MOST_FILES, 1, MANY_FILES)
    async with request.app.state.cores:
        yield form


Uploaded = Annotated[Upload, Depends(_photo_and_core, scope="function")]
UploadedForm = Annotated[Form, Depends(_form_and_core, scope="function")]
