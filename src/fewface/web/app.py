"""The application: the API's routes and the page's files, behind the guards."""

import asyncio
import mimetypes
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from fewface.errors import UnavailableError
from fewface.gallery import Gallery
from fewface.web import failures
from fewface.web.access import API, Access
from fewface.web.accounts import tells_accounts
from fewface.web.folders import Folders
from fewface.web.jobs import Jobs
from fewface.web.routes import (
    BODY_LIMITS,
    audit,
    browsing,
    enrolment,
    jobs,
    people,
    recognition,
    reviewing,
)
from fewface.web.schemas import Problem
from fewface.web.uploads import MAX_PHOTO_BYTES, BodyLimit

STATIC = Path(__file__).with_name("static")
DESCRIPTION = (
    f"A photo is sent as the request's body, up to {MAX_PHOTO_BYTES // 10**6} MB. Names and "
    "options go in the query. A server that was started with a token wants the header "
    "`Authorization: Bearer TOKEN`."
)


def create_app(
    gallery: Gallery, token: str | None = None, folders: Iterable[str | os.PathLike[str]] = ()
) -> FastAPI:
    """An ASGI application for one gallery. Without a `token` it answers this account alone.

    It reads only under `folders`, and under those that the gallery has scanned.
    """
    if not token and not tells_accounts():
        raise UnavailableError("This system does not say which account is asking: give a token.")

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(app.state.jobs.close)
        gallery.close()

    app = FastAPI(
        title="fewface",
        version=version("fewface"),
        description=DESCRIPTION,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        # Requests hold people's names, which no setting of the environment may export.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Problem, "description": "Why the request failed."}},
        exception_handlers=failures.HANDLERS,
    )
    app.state.gallery, app.state.folders, app.state.jobs = (
        gallery,
        Folders(gallery, folders),
        Jobs(),
    )
    # More photos at once than cores would cost memory and gain no time.
    app.state.cores = asyncio.Semaphore(os.cpu_count() or 1)
    for module in (enrolment, recognition, people, audit, browsing, reviewing, jobs):
        app.include_router(module.router, prefix=API)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> FileResponse:
        return FileResponse(STATIC / "docs.html")

    # Windows' registry may call scripts plain text, which a browser will not run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(BodyLimit, larger={API + path: limit for path, limit in BODY_LIMITS.items()})
    app.add_middleware(Access, token=token)
    return app
