"""What people know of a dog, as opposed to what its photos show."""

import datetime
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from snoot.breeds.traits import COATS, SIZES, Vocabulary
from snoot.gallery.dates import DateOrder, parse_date
from snoot.records.errors import SnootError

LONGEST_TEXT = 300
LONGEST_NOTES = 50_000

STATUSES = Vocabulary(
    "status",
    {
        "lost": "missing",
        "found": "stray, stray hold",
        "adoptable": "available, for adoption, available for adoption",
        "home": "at home, adopted, reunited, reclaimed, rehomed, returned to owner",
    },
)


@dataclass(frozen=True, slots=True)
class Details:
    """Each field may be given as typed text. It is checked and tidied, and empty means None."""

    name: str | None = None
    number: str | None = None
    """The shelter's own number for the dog. Unlike a name, it belongs to one dog."""
    status: str | None = None
    place: str | None = None
    date: str | None = None
    """As 2026-03-31."""
    notes: str | None = None
    size: str | None = None
    coat: str | None = None
    breed: str | None = None
    """As staff describe it."""

    def __post_init__(self) -> None:
        for field in FIELDS:
            text = _tidy(field, getattr(self, field))
            object.__setattr__(self, field, _PARSERS.get(field, str)(text) if text else None)

    @classmethod
    def parse(cls, typed: Mapping[str, Any], date_orders: Iterable[DateOrder] = ()) -> Self:
        """The details in a form or row, which may hold other keys too."""
        given = {field: typed.get(field) for field in FIELDS}
        if date := _tidy("date", given["date"]):
            given["date"] = parse_date(date, date_orders)
        return cls(**given)

    @property
    def label(self) -> str:
        return self.name or self.number or ""

    def updated(self, newer: "Details") -> Self:
        """With whatever `newer` states; what it leaves empty stays."""
        return replace(self, **{key: value for key, value in asdict(newer).items() if value})


FIELDS = tuple(field.name for field in fields(Details))


def _iso_date(text: str) -> str:
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        return parse_date(text).isoformat()


_PARSERS: dict[str, Callable[[str], str]] = {
    "status": STATUSES.parse,
    "size": SIZES.parse,
    "coat": COATS.parse,
    "date": _iso_date,
}


def _tidy(field: str, value: object) -> str:
    # A folder's name may hold stray bytes, which SQLite refuses.
    text = "" if value is None else str(value).encode(errors="replace").decode().replace("\0", "")
    longest = LONGEST_NOTES if field == "notes" else LONGEST_TEXT
    if len(text) > longest:
        raise SnootError(f"the {field} is longer than the limit of {longest:,} characters")
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return ("\n" if field == "notes" else " ").join(lines).strip()
