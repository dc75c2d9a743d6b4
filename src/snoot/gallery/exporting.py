"""Write a gallery out as a spreadsheet and a folder for each dog, which `add` reads back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from snoot.gallery.records import Dog
from snoot.outputs.writers import Format, write_records
from snoot.records.errors import SnootError
from snoot.records.files import replacing

SHEET = "dogs.csv"


def export_dogs(dogs: Sequence[Dog], picture: Callable[[int], bytes], folder: Path) -> Path:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SnootError(f"{folder} is not an empty folder; name a new one")
    folder.mkdir(parents=True, exist_ok=True)
    for dog in dogs:
        (folder / _folder_name(dog)).mkdir()
        for photo in dog.photos:
            (folder / _folder_name(dog) / f"{photo:06}.jpg").write_bytes(picture(photo))
    # Last, so that a folder with its spreadsheet is a whole export.
    with (
        replacing(folder / SHEET) as scratch,
        scratch.open("w", encoding="utf-8-sig", newline="") as stream,
    ):
        write_records(dogs, Format.CSV, stream, _rows)
    return folder / SHEET


def _folder_name(dog: Dog) -> str:
    # The id keeps namesakes apart, and keeps the name from being one that Windows reserves.
    return "-".join([str(dog.id), *re.findall(r"\w+", dog.name[:40])])


def _rows(dog: Dog) -> list[dict[str, Any]]:
    looks = dog.to_rows()[0]["looks_like"]
    return [asdict(dog.details) | {"photos": _folder_name(dog), "looks_like": looks}]
