"""Results as Parquet, nested as they are in JSON."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from snoot.records.results import Result

ROWS_PER_GROUP = 10_000

_GUESS = pa.struct({"name": pa.string(), "probability": pa.float64()})
_SUBJECT = pa.struct(
    {
        "kind": pa.string(),
        "box": pa.list_(pa.int32()),
        "sure": pa.bool_(),
        "type": pa.string(),
        "breeds": pa.list_(_GUESS),
        "name": pa.string(),
    }
)
SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "verdict": pa.string(),
        "error": pa.string(),
        "subjects": pa.list_(_SUBJECT),
    }
)


def write_parquet(results: Iterable[Result], path: Path) -> None:
    rows: list[dict[str, Any]] = []
    with path.open("wb") as file, closing(ParquetWriter(file, SCHEMA)) as writer:
        try:
            for result in results:
                # Arrow's text is UTF-8, which a file name's stray bytes are not.
                name = result.file.encode(errors="backslashreplace").decode()
                rows.append(result.to_dict() | {"file": name})
                if len(rows) == ROWS_PER_GROUP:
                    table, rows = pa.Table.from_pylist(rows, SCHEMA), []
                    writer.write_table(table)
        finally:
            writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
