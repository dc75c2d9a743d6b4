"""Stream records as sentences, JSON, JSON Lines or CSV."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from operator import methodcaller
from typing import Any, Protocol, TextIO

Rows = Callable[[Any], Sequence[Mapping[str, Any]]]

# Control characters could drive a terminal; surrogates stand for a file name's stray bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


class Record(Protocol):
    def to_dict(self) -> dict[str, Any]: ...

    def to_rows(self) -> list[dict[str, Any]]:
        """Flat rows for CSV. Every record of one type has the same columns."""

    def to_lines(self) -> list[str]:
        """Lines for a person to read."""


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def spreadsheet_cell(value: Any) -> Any:
    """Keep text that a spreadsheet would run as a formula text."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def write_records(
    records: Iterable[Record], form: Format, stream: TextIO, rows: Rows = methodcaller("to_rows")
) -> None:
    """Write each record as it comes. JSON is one list."""
    if form is Format.JSON:
        _write_json(records, stream)
        return
    table: csv.DictWriter[str] | None = None
    for record in records:
        if form is Format.TABLE:
            stream.writelines(f"{printable(line)}\n" for line in record.to_lines())
        elif form is Format.JSONL:
            stream.write(f"{json.dumps(record.to_dict())}\n")
        else:
            for row in rows(record):
                if table is None:
                    table = csv.DictWriter(stream, list(row))
                    table.writeheader()
                table.writerow({column: spreadsheet_cell(value) for column, value in row.items()})
        stream.flush()


def _write_json(records: Iterable[Record], stream: TextIO) -> None:
    """The list is closed even if the run is stopped, so that what it found can be read."""
    separator = "["
    try:
        for record in records:
            text, separator = f"{separator}\n{json.dumps(record.to_dict())}", ","
            stream.write(text)
            stream.flush()
    finally:
        stream.write("[]\n" if separator == "[" else "\n]\n")
        stream.flush()
