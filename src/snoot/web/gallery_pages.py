"""The gallery's pages: list and search, match, enrol, edit and remove."""

from contextlib import ExitStack
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Form, HTTPException, Query, Request, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from pydantic import BaseModel, Field, Json

from snoot.breeds.catalogue import all_breeds
from snoot.breeds.traits import COATS, SIZES
from snoot.gallery.details import FIELDS, STATUSES, Details
from snoot.gallery.gallery import Gallery
from snoot.gallery.offers import Named
from snoot.gallery.records import CAVEAT, Dog, Enrolment, Hit
from snoot.gallery.searching import Wishes
from snoot.photos.decoding import Source
from snoot.records.errors import SnootError
from snoot.records.names import name_key
from snoot.web.engine import SharedEngine
from snoot.web.rendering import render
from snoot.web.uploads import photo_source

DOGS_A_PAGE = 60

router = APIRouter(prefix="/gallery", include_in_schema=False)


async def _gallery_of(engine: SharedEngine) -> Gallery:
    if engine.gallery is None:
        raise HTTPException(404, "there is no gallery; start snoot with `serve --gallery FILE`")
    return engine.gallery


SharedGallery = Annotated[Gallery, Depends(_gallery_of)]


def _dog_at(gallery: SharedGallery, dog_id: int) -> Dog:
    try:
        return gallery.dog(dog_id)
    except SnootError as error:
        raise HTTPException(404, str(error)) from error


async def _typed_details(request: Request) -> Details:
    return Details.parse(await request.form())


ThisDog = Annotated[Dog, Depends(_dog_at)]
TypedDetails = Annotated[Details, Depends(_typed_details)]
Which = Annotated[int | None, Form(ge=1)]


def _page(request: Request, template: str, **values: Any) -> HTMLResponse:
    words = {"status": STATUSES.words, "size": SIZES.words, "coat": COATS.words}
    return render(request, f"gallery/{template}.html", words=words, breeds=all_breeds(), **values)


class Search(BaseModel):
    name: str = ""
    status: str = ""
    size: str = ""
    coat: str = ""
    breed: str = ""
    place: str = ""
    notes: str = ""
    page: int = Field(1, ge=1)

    def hits(self, gallery: Gallery, photo: Source | None = None) -> list[Hit]:
        wishes = Wishes(
            size=self.size,
            coat=self.coat,
            breed=self.breed,
            status=self.status,
            notes=self.notes.split(","),
            place=self.place,
        )
        part = name_key(self.name)
        return [
            hit
            for hit in gallery.search(wishes, photo=photo)
            if any(
                part in name_key(t or "") for t in (hit.dog.details.name, hit.dog.details.number)
            )
        ]


class PhotoSearch(Search):
    photo: UploadFile


def _list_page(request: Request, asked: Search, hits: list[Hit], by_photo: bool) -> HTMLResponse:
    end = asked.page * DOGS_A_PAGE
    turns = {
        "Previous": asked.page > 1 and asked.page - 1,
        "Next": end < len(hits) and asked.page + 1,
    }
    links = {text: request.url.include_query_params(page=n) for text, n in turns.items() if n}
    return _page(
        request,
        "list",
        asked=asked,
        count=len(hits),
        dogs=[hit.dog for hit in hits[end - DOGS_A_PAGE : end]],
        by_photo=by_photo,
        filtered=bool(asked.model_dump(exclude_defaults=True)),
        links={} if by_photo else links,
    )


@router.get("")
def dogs(
    request: Request, gallery: SharedGallery, asked: Annotated[Search, Query()]
) -> HTMLResponse:
    return _list_page(request, asked, asked.hits(gallery)[::-1], by_photo=False)


@router.post("")
async def dogs_like(
    request: Request,
    engine: SharedEngine,
    gallery: SharedGallery,
    asked: Annotated[PhotoSearch, Form()],
) -> HTMLResponse:
    def work() -> HTMLResponse:
        with photo_source(asked.photo) as source:
            hits = asked.hits(gallery, source)
        return _list_page(request, asked, hits, by_photo=True)

    return await engine.run(work)


@router.get("/match", dependencies=[Depends(_gallery_of)])
def match_form(request: Request) -> HTMLResponse:
    return _page(request, "match", found=None)


@router.post("/match")
async def match(
    request: Request, engine: SharedEngine, gallery: SharedGallery, photo: UploadFile
) -> HTMLResponse:
    def work() -> HTMLResponse:
        with photo_source(photo) as source:
            found = gallery.match(source, photo.filename)
        return _page(request, "match", found=found, warning=CAVEAT)

    return await engine.run(work)


def _add(
    gallery: Gallery, uploads: list[UploadFile], details: Details | None, **options: int | None
) -> Enrolment:
    with ExitStack() as stack:
        photos = [
            Named(u.filename or "photo", stack.enter_context(photo_source(u))) for u in uploads
        ]
        return gallery.add(photos, details, **options)


def _dog_page(
    request: Request, dog: Dog, news: str = "", enrolment: Enrolment | None = None
) -> HTMLResponse:
    values = {"dog": dog, "shown": asdict(dog.details), "news": news, "enrolment": enrolment}
    page = _page(request, "dog", **values)
    page.headers["Content-Location"] = f"/gallery/dogs/{dog.id}"
    return page


@router.get("/new", dependencies=[Depends(_gallery_of)])
def enrol_form(request: Request) -> HTMLResponse:
    return _page(request, "new", details=Details())


@router.post("/new")
async def enrol(
    request: Request,
    engine: SharedEngine,
    gallery: SharedGallery,
    details: TypedDetails,
    photos: Annotated[list[UploadFile], File()],
    which: Which = None,
) -> HTMLResponse:
    def work() -> HTMLResponse:
        # On the command line a known number updates its dog. In a form for a new dog, it is a slip.
        for other in gallery.dogs() if details.number else ():
            if (other.details.number or "").lower() == (details.number or "").lower():
                raise SnootError(f"the number {details.number} belongs to {other.title}")
        enrolment = _add(gallery, photos, details, which=which)
        if enrolment.dog is None:
            causes = "; ".join(photo.sentence for photo in enrolment.photos)
            raise SnootError(f"{details.label} was not enrolled. {causes}")
        news = "Enrolled." if enrolment.new else "This dog was enrolled already."
        return _dog_page(request, enrolment.dog, news, enrolment)

    return await engine.run(work)


@router.get("/dogs/{dog_id}")
def show(request: Request, dog: ThisDog) -> HTMLResponse:
    return _dog_page(request, dog)


@router.post("/dogs/{dog_id}")
def edit(
    request: Request,
    gallery: SharedGallery,
    dog: ThisDog,
    details: TypedDetails,
    shown: Annotated[Json[Any], Form()],
) -> HTMLResponse:
    # Only what this user changed, so that a colleague's edit since the page was shown stays.
    before = Details.parse(shown if isinstance(shown, dict) else {})
    changes = {f: getattr(details, f) for f in FIELDS if getattr(details, f) != getattr(before, f)}
    return _dog_page(request, gallery.edit(dog.id, **changes), "Saved.")


@router.post("/dogs/{dog_id}/photos")
async def add_photos(
    request: Request,
    engine: SharedEngine,
    gallery: SharedGallery,
    dog: ThisDog,
    photos: Annotated[list[UploadFile], File()],
    which: Which = None,
) -> HTMLResponse:
    def work() -> HTMLResponse:
        enrolment = _add(gallery, photos, None, to=dog.id, which=which)
        return _dog_page(request, enrolment.dog or dog, enrolment=enrolment)

    return await engine.run(work)


@router.post("/dogs/{dog_id}/photos/{photo}/remove")
def remove_photo(
    request: Request, gallery: SharedGallery, dog: ThisDog, photo: int
) -> HTMLResponse:
    if photo not in dog.photos:
        raise HTTPException(404, f"{dog.name} has no photo {photo}")
    gallery.remove(photos=[photo])
    return _dog_page(request, gallery.dog(dog.id), "The photo was removed.")


@router.post("/dogs/{dog_id}/remove")
def remove(gallery: SharedGallery, dog: ThisDog) -> RedirectResponse:
    gallery.remove(dog.id)
    return RedirectResponse("/gallery", 303)


@router.get("/pictures/{photo}")
def picture(gallery: SharedGallery, photo: int) -> Response:
    try:
        return Response(gallery.picture(photo), media_type="image/jpeg")
    except SnootError as error:
        raise HTTPException(404, str(error)) from error
