"""Put the application together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from snoot.records.errors import SnootError
from snoot.web import api, downloads, gallery_pages, pages
from snoot.web.access import Access, Guard
from snoot.web.admission import Admission, Queue
from snoot.web.engine import Engine
from snoot.web.rendering import refusal

# Python takes these from the Windows registry, where other programs often spoil them.
for _suffix, _type in {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}.items():
    mimetypes.add_type(_type, _suffix)


def create_app(engine: Engine, access: Access, queue: Queue) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        engine.start()
        yield
        engine.stop()

    app = FastAPI(
        title="snoot",
        summary="Find the dogs and people in photos, and name the breed that each looks like.",
        version=api.VERSION,
        lifespan=lifespan,
        # FastAPI's own docs pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys(
            (HTTPException, RequestValidationError, SnootError), _refuse
        ),
    )
    app.state.engine, app.state.queue = engine, queue
    for router in (api.router, pages.router, downloads.router, gallery_pages.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(Admission, queue=queue)
    app.add_middleware(Guard, access=access)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    """Every failure has one shape: a status, and its cause in words."""
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
        return refusal(request, 422, "; ".join(faults))
    return refusal(request, 422, str(error))
