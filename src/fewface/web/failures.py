"""Every failure as one JSON shape, in words that suit the web."""

from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from fewface import errors
from fewface.errors import Cause
from fewface.names import printable
from fewface.web.schemas import Problem

STATUSES = (
    (errors.NotEnrolledError, 404),
    (errors.TooLargeError, 413),
    (errors.InputError, 422),
    (errors.UnavailableError, 503),
    (errors.FewFaceError, 409),
)
# The library's messages name no remedy.
REMEDIES: dict[Cause | None, str] = {
    "no-face": "Try cropped=true, or a smaller min_face.",
    "several-faces": "Pick one with face=N, from the left.",
    "name-taken": "Set merge if the two are one person.",
    "outside-folders": "Name a folder when starting it: fewface serve GALLERY FOLDER.",
    "weights-missing": "'fewface weights' downloads them.",
}


def with_remedy(message: str, cause: Cause | None) -> str:
    if cause == "no-face" and errors.sought_the_smallest(message):
        return f"{message} Try cropped=true."
    return f"{message} {REMEDIES.get(cause, '')}".strip()


def problem(status: int, detail: str, cause: Cause | None = None) -> JSONResponse:
    return JSONResponse(Problem(detail=printable(detail), cause=cause).model_dump(), status)


async def _known(_: Request, error: errors.FewFaceError) -> JSONResponse:
    status = next(status for kind, status in STATUSES if isinstance(error, kind))
    status = 403 if error.cause == "outside-folders" else status
    return problem(status, with_remedy(str(error), error.cause), error.cause)


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    if isinstance(error.body, bytes):
        return problem(422, "Send the body as JSON, with Content-Type: application/json.")
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
    return problem(422, " ".join(faults))


async def _refused(_: Request, error: HTTPException) -> JSONResponse:
    response = problem(error.status_code, error.detail)
    response.headers.update(error.headers or {})
    return response


async def _abandoned(_: Request, error: ClientDisconnect) -> JSONResponse:
    return problem(400, "The upload stopped before its end.")


async def _out_of_memory(_: Request, error: MemoryError) -> JSONResponse:
    return problem(413, errors.OUT_OF_MEMORY)


HANDLERS: dict[Any, Any] = {
    errors.FewFaceError: _known,
    RequestValidationError: _invalid,
    HTTPException: _refused,
    ClientDisconnect: _abandoned,
    MemoryError: _out_of_memory,
}
