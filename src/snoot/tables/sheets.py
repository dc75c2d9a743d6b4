"""A user's spreadsheet, saved as CSV or TSV: columns are found by name, wherever the header is."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from snoot.records.errors import SnootError
from snoot.records.names import name_key
from snoot.tables.text import read_text

SEPARATORS = ",;\t|"
MOST_ROWS_ABOVE_HEADER = 100

Columns = Mapping[str, Sequence[str]]
"""Each wanted column's name, and its other spellings, the likeliest first."""

# A blank last line, which can end up inside a cell only if its quote is open.
_END = "\n\x1f"
# The apostrophe that keeps a spreadsheet from running a cell as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@\t\r])")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    """Where the row starts in the file, counted from 1."""
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """The trimmed text; empty where the cell is, or where an optional column is absent."""
        return self.cells.get(column, "")


def read_sheet(path: Path, columns: Columns, optional: Collection[str] = ()) -> list[Row]:
    """The rows below the header, without empty ones. Raises SnootError with the line and cause.

    The header is the first row that names every column not in `optional`. Names match without
    case, accents or punctuation, and other columns are ignored.
    """
    text = read_text(path)
    required = [column for column in columns if column not in optional]
    headers = [
        (-len(places), line, -len(cells), separator, cells)
        for separator in SEPARATORS
        for line, cells in islice(_split(path, text, separator), MOST_ROWS_ABOVE_HEADER + 1)
        if (places := _places(cells, columns)) and all(column in places for column in required)
    ]
    if not headers:
        wanted = " and ".join(_spellings(column, columns[column]) for column in required)
        raise SnootError(f"{path}: found no header row; add one that names the columns {wanted}")
    _, header_line, _, separator, header = min(headers)
    places = _places(header, columns)
    keys = [name_key(cell) for cell in header]
    for place in places.values():
        if keys.count(keys[place]) > 1:
            raise SnootError(
                f"{path}, line {header_line}: two columns are named {header[place]!r}; rename one"
            )

    rows = []
    for line, cells in _split(path, text, separator, strict=True):
        if line <= header_line or cells == header:
            continue
        if any(cells[len(header) :]):
            raise SnootError(
                f"{path}, line {line}: more cells than the header has;"
                f" put quotes around text that holds {separator!r}"
            )
        rows.append(Row(line, {name: cells[n] for name, n in places.items() if n < len(cells)}))
    return rows


def _split(
    path: Path, text: str, separator: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with its line. Unless `strict`, a fault just ends it."""
    lines = io.StringIO(text + _END, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            # A quote that is never closed would silently swallow every row after it.
            if raw and raw[-1].endswith(_END):
                raise csv.Error("a quote is never closed")
            if any(cells := [_FORMULA_GUARD.sub("", cell.strip()) for cell in raw]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise SnootError(f"{path}, line {line}: {error}") from error


def _places(cells: Sequence[str], columns: Columns) -> dict[str, int]:
    keys = [name_key(cell) for cell in cells]
    places: dict[str, int] = {}
    for column, synonyms in columns.items():
        for key in map(name_key, (column, *synonyms)):
            if key in keys and keys.index(key) not in places.values():
                places[column] = keys.index(key)
                break
    return places


def _spellings(column: str, synonyms: Sequence[str]) -> str:
    return f"{column!r} (or {', '.join(synonyms[:3])})" if synonyms else repr(column)
