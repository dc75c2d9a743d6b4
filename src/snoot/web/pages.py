"""The identify, breeds and API pages."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, UploadFile
from fastapi.responses import HTMLResponse

from snoot.breeds.catalogue import all_breeds
from snoot.photos.decoding import read_photo
from snoot.web.engine import SharedEngine
from snoot.web.rendering import PREVIEW_SHORT_SIDE, render
from snoot.web.schemas import TRAITS, BreedFilters
from snoot.web.uploads import photo_source

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(request: Request) -> HTMLResponse:
    return render(request, "identify.html", breeds=all_breeds())


@router.post("/card")
async def card(
    request: Request, engine: SharedEngine, photo: UploadFile, name: Annotated[str, Form()]
) -> HTMLResponse:
    """One photo's answer, to go in the page. Browsers mangle file names, so `name` comes apart."""

    def work() -> HTMLResponse:
        with photo_source(photo) as source:
            result = engine.identify(source, name)
            shown = read_photo(source, PREVIEW_SHORT_SIDE) if result.error is None else None
        return render(request, "card.html", result=result, photo=shown)

    return await engine.run(work)


@router.get("/breeds")
def breeds(request: Request, asked: Annotated[BreedFilters, Query()]) -> HTMLResponse:
    return render(request, "breeds.html", breeds=asked.breeds(), asked=asked, vocabularies=TRAITS)


@router.get("/docs")
def docs(request: Request) -> HTMLResponse:
    return render(request, "docs.html", spec=request.app.openapi(), base_url=request.base_url)
