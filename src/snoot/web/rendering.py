"""Pages from templates, which escape every value; and refusals, as a page or as JSON."""

from base64 import b64encode
from collections.abc import Mapping
from io import BytesIO
from math import ceil, floor
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image, ImageOps
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from snoot.breeds.catalogue import find_breed
from snoot.photos.decoding import Photo
from snoot.photos.formats import photo_suffixes
from snoot.records.counting import counted
from snoot.records.results import CAVEAT, Box

PREVIEW_SIDE, PREVIEW_SHORT_SIDE = 1000, 600
CLOSE_UP_SIDE = 144


def jpeg(image: Image.Image, quality: int) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _inline(picture: bytes) -> str:
    """A JPEG inside its own address, so that the server need not keep it."""
    return f"data:image/jpeg;base64,{b64encode(picture).decode()}"


def _preview(image: Image.Image) -> str:
    """Made here, because few browsers show HEIC, TIFF or RAW."""
    small = image.copy()
    small.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    return _inline(jpeg(small, 82))


def _close_up(photo: Photo, box: Box) -> str:
    zoom = photo.image.width / photo.size[0]
    left, top, right, bottom = (zoom * edge for edge in box)
    part = photo.image.crop((floor(left), floor(top), ceil(right), ceil(bottom)))
    # Heads are near the top.
    return _inline(jpeg(ImageOps.fit(part, (CLOSE_UP_SIDE,) * 2, centering=(0.5, 0.1)), 82))


def _upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


templates = Environment(
    loader=PackageLoader("snoot.web"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals |= {
    "caveat": CAVEAT,
    "find_breed": find_breed,
    "photo_types": ",".join(["image/*", *sorted(photo_suffixes())]),
}
templates.filters |= {
    "close_up": _close_up,
    "counted": counted,
    "inline": _inline,
    "preview": _preview,
    "upper_first": _upper_first,
}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    site = {"path": request.scope["path"], "gallery": request.app.state.engine.gallery}
    return HTMLResponse(templates.get_template(template).render(site | values), status)


def refusal(
    request: Request, status: int, cause: str, headers: Mapping[str, str] | None = None
) -> Response:
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"error": cause}, status, headers)
    page = render(request, "refusal.html", status, cause=cause)
    page.headers.update(headers or {})
    return page
