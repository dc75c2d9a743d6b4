"""The public HTTP API."""

from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Query, Request, UploadFile
from fastapi.responses import JSONResponse
from pydantic import WithJsonSchema

from snoot.breeds.catalogue import Breed
from snoot.records.results import Result
from snoot.web import schemas
from snoot.web.engine import SharedEngine
from snoot.web.uploads import photo_source

VERSION = version("snoot")


def _problems(causes: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {code: {"model": schemas.Problem, "description": text} for code, text in causes.items()}


router = APIRouter(
    prefix="/api",
    responses=_problems(
        {
            401: "The server is open to a network, and the token is missing or wrong.",
            403: "The Host or Origin header names another site.",
        }
    ),
)

_Flag = Annotated[bool, WithJsonSchema({"enum": [True, False, 1, 0]})]
_TOP = "Breeds to give for each subject."
_FAST = "Trade accuracy for speed."
_BREEDS = "Choose only among these breeds: one a line, or one a field."


@router.post(
    "/identify",
    # A second photo would be dropped in silence.
    form_limits={"max_files": 1},
    response_model=schemas.Record,
    response_description="The photo's record. One with no dog is a result too.",
    responses={
        415: {"model": schemas.Record, "description": "Not a readable photo; `error` says why."},
        **_problems(
            {
                400: "The body is not a well-formed form with one file.",
                408: "The upload stalled.",
                413: "The upload is too large.",
                422: "The photo is missing, or an option is wrong.",
                503: "The queue is full, or the model could not load. See `Retry-After`.",
            }
        ),
    },
)
async def identify(
    engine: SharedEngine,
    photo: Annotated[UploadFile, File(description="JPEG, PNG, HEIC, WebP, AVIF, TIFF or RAW.")],
    top: Annotated[int | None, Form(ge=1, description=_TOP)] = None,
    fast: Annotated[_Flag | None, Form(description=_FAST)] = None,
    breeds: Annotated[list[str] | None, Form(description=_BREEDS)] = None,
    query_top: Annotated[int | None, Query(alias="top", ge=1, description=_TOP)] = None,
    query_fast: Annotated[_Flag | None, Query(alias="fast", description=_FAST)] = None,
    query_breeds: Annotated[list[str] | None, Query(alias="breeds", description=_BREEDS)] = None,
) -> JSONResponse:
    """Find the dogs and people in one photo, and name their breeds.

    The record is that of `snoot identify`. Options go in the form or in the query; those left
    out are the server's own.
    """
    names = [line for text in breeds or query_breeds or () for line in text.splitlines()]

    def work() -> Result:
        with photo_source(photo) as source:
            return engine.identify(
                source,
                photo.filename,
                top=top or query_top,
                fast=query_fast if fast is None else fast,
                breeds=tuple(names) or None,
            )

    result = await engine.run(work)
    return JSONResponse(result.to_dict(), 200 if result.error is None else 415)


@router.get(
    "/breeds",
    response_model=list[Breed],
    response_description="The breeds, an exact match first.",
    responses=_problems({422: "A filter is wrong."}),
)
def breeds(filters: Annotated[schemas.BreedFilters, Query()]) -> JSONResponse:
    """List the breeds that snoot knows, and their facts, as `snoot breeds` does."""
    return JSONResponse([breed.to_dict() for breed in filters.breeds()])


@router.get("/health", response_description="The server is running.")
async def health(request: Request, engine: SharedEngine) -> schemas.Health:
    """Say how the model and the queue stand. This never waits for either."""
    queue, download = request.app.state.queue, None
    if arriving := engine.download:
        network, arrived = arriving
        download = schemas.Download(
            name=network.name, arrived_bytes=arrived, total_bytes=network.download_bytes
        )
    return schemas.Health(
        version=VERSION,
        model=engine.state,
        download=download,
        error=engine.error,
        queued=queue.length,
        queue_limit=queue.limit,
    )
