"""A shelter's list of dogs, one a row."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from snoot.gallery.dates import DateOrder, fitting_orders
from snoot.gallery.details import Details
from snoot.gallery.offers import Offer
from snoot.photos.finding import PhotoFinder
from snoot.photos.formats import is_photo
from snoot.records.errors import SnootError
from snoot.records.names import name_key
from snoot.tables.sheets import read_sheet

SHEET_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".ods", ".numbers"}
COLUMNS = {
    "name": ["dog name", "animal name", "pet name", "dog"],
    "number": ["animal id", "animal number", "dog id", "pet id", "id", "no", "ref", "reference"],
    "status": ["animal status", "current status"],
    "place": ["location", "found location", "kennel", "where", "area"],
    "date": ["intake date", "date found", "found date", "date lost", "date in", "arrived"],
    "notes": ["note", "comments", "comment", "description", "remarks"],
    "size": ["animal size"],
    "coat": ["coat type", "coat length"],
    "breed": ["primary breed", "breeds"],
    "photos": ["photo", "folder", "image", "images", "picture", "pictures", "file", "filename"],
}
_NO_VALUE = {"", "na", "unknown", "null", "none"}


def read_offers(
    sheet: Path,
    shared: Details,
    photo_folder: Path | None = None,
    date_order: DateOrder | None = None,
) -> list[Offer]:
    """Raises SnootError, with the line, at the first row that cannot be understood."""
    rows = read_sheet(sheet, COLUMNS, optional=COLUMNS)
    if not any(row["name"] or row["number"] for row in rows):
        raise SnootError(f"{sheet}: found no dogs; list them under 'name' or 'number'")
    orders = [date_order] if date_order else fitting_orders(row["date"] for row in rows)
    shelf = _Shelf(photo_folder or sheet.parent)
    namesakes = Counter(row["name"].casefold() for row in rows)
    offers: dict[str | int, Offer] = {}
    for row in rows:
        with _at(sheet, row.line):
            cells = {
                column: text
                for column, text in row.cells.items()
                if column in ("name", "notes") or name_key(text) not in _NO_VALUE
            }
            details = shared.updated(Details.parse(cells, orders))
            if not details.label:
                raise SnootError("this dog has neither a name nor a number")
            if cells.get("photos"):
                photos = shelf.listed(cells["photos"])
            else:
                photos = shelf.called(details.number)
                if not photos and (photos := shelf.called(details.name)):
                    _refuse_shared_name(details, namesakes[row["name"].casefold()])
            key = details.number.casefold() if details.number else row.line
            offers[key] = _joined(offers.get(key), Offer(details, photos))
    return [replace(offer, keep_without_photos=True) for offer in offers.values()]


def _refuse_shared_name(details: Details, rows: int) -> None:
    if rows > 1:
        raise SnootError(
            f"{rows} rows are named {details.name!r}, so the photos of that name could be of"
            " any of them; say whose they are in a 'photos' column"
        )


def _joined(earlier: Offer | None, later: Offer) -> Offer:
    """Rows with one number are one dog, as in a list with a row for each photo."""
    if earlier is None:
        return later
    old, new = earlier.details, later.details
    if old.name and new.name and old.name.casefold() != new.name.casefold():
        raise SnootError(f"the number {new.number!r} is on both {old.name!r} and {new.name!r}")
    notes = "\n".join(dict.fromkeys(f"{old.notes or ''}\n{new.notes or ''}".split("\n")))
    return Offer(replace(old.updated(new), notes=notes), [*earlier.photos, *later.photos])


@contextmanager
def _at(sheet: Path, line: int) -> Iterator[None]:
    try:
        yield
    except SnootError as error:
        raise SnootError(f"{sheet}, line {line}: {error}") from error


class _Shelf:
    """The folder that a spreadsheet's photos are in."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise SnootError(f"{folder}: no such folder of photos")
        self.folder = folder
        self._by_label: dict[str, list[Path]] = {}
        for path in sorted(folder.iterdir()):
            if path.is_dir() or is_photo(path):
                label = Details(name=path.name if path.is_dir() else path.stem).label
                self._by_label.setdefault(label.casefold(), []).append(path)

    def called(self, label: str | None) -> list[Path]:
        return list(PhotoFinder(self._by_label.get(label.casefold(), []) if label else []))

    def listed(self, cell: str) -> list[Path]:
        """One file or folder, or several with semicolons, bars, commas or new lines between."""
        for separators in ("\n", ";|\n", ",;|\n"):
            paths = self._paths(re.split(f"[{separators}]", cell))
            if all(map(os.path.exists, paths)):
                break
        return list(PhotoFinder(paths))

    def _paths(self, parts: Sequence[str]) -> list[Path]:
        return [self.folder / PureWindowsPath(p.strip()).as_posix() for p in parts if p.strip()]
