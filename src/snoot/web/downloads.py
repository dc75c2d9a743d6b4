"""The page's downloads. The server keeps nothing, so the page sends back what goes in them."""

from dataclasses import replace
from io import BytesIO, StringIO
from pathlib import PurePosixPath
from typing import Annotated, Any
from zipfile import ZipFile

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel

from snoot.outputs.writers import Format, write_records
from snoot.photos.formats import photo_suffixes
from snoot.records.errors import SnootError
from snoot.records.results import Guess, Result, Subject
from snoot.web import schemas
from snoot.web.engine import SharedEngine
from snoot.web.rendering import jpeg
from snoot.web.uploads import photo_source

router = APIRouter(prefix="/download", include_in_schema=False)


class Correction(BaseModel):
    file: str
    label: str

    def to_rows(self) -> list[dict[str, Any]]:
        # A path that a spreadsheet would run as a formula stays text, and stays the same path.
        plain = self.file[:1].isalnum()
        return [{"file": self.file if plain else f"./{self.file}", "label": self.label}]


def _csv(records: list[Any], *row_arguments: int) -> bytes:
    text = StringIO()
    write_records(records, Format.CSV, text, lambda record: record.to_rows(*row_arguments))
    # Excel reads CSV as UTF-8 only after a byte-order mark.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


@router.post("/results.csv")
def results_csv(records: list[schemas.Record]) -> Response:
    results = [Result.from_dict(record.model_dump()) for record in records]
    top = max((len(s.breeds) for result in results for s in result.subjects), default=3)
    return Response(_csv(results, top), media_type="text/csv")


@router.post("/corrections.csv")
def corrections_csv(corrections: list[Correction]) -> Response:
    return Response(_csv(corrections), media_type="text/csv")


@router.post("/corrections.zip")
def corrections_zip(photo: list[UploadFile], label: Annotated[list[str], Form()]) -> Response:
    """The CSV with its photos, for those that were pasted or taken and so are in no folder."""
    if len(photo) != len(label):
        raise SnootError("each photo needs one label")
    buffer, corrections = BytesIO(), []
    with ZipFile(buffer, "w") as archive:
        for number, (upload, text) in enumerate(zip(photo, label, strict=True), 1):
            suffix = PurePosixPath(upload.filename or "").suffix.lower()
            name = f"photos/{number:04}{suffix if suffix in photo_suffixes() else ''}"
            archive.writestr(name, upload.file.read())
            corrections.append(Correction(file=name, label=text))
        archive.writestr("corrections.csv", _csv(corrections))
    return Response(buffer.getvalue(), media_type="application/zip")


@router.post("/annotated.jpg")
async def annotated(
    engine: SharedEngine, photo: UploadFile, label: Annotated[str, Form(max_length=200)] = ""
) -> Response:
    """The photo at full size with its boxes. A correction replaces the first subject's label."""

    def work() -> bytes:
        with photo_source(photo) as source:
            result = engine.identify(source, photo.filename)
            if label:
                box = result.subjects[0].box if result.subjects else None
                first = Subject("dog", box, True, None, (Guess(label, 1),), name=label)
                result = replace(result, subjects=(first, *result.subjects[1:]))
            return jpeg(result.annotated(), 92)

    return Response(await engine.run(work), media_type="image/jpeg")
