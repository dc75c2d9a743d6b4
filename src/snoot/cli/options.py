"""The options that several commands take."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

import typer

from snoot.outputs.writers import Format, Record, write_records
from snoot.records.errors import SnootError

FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="Default: by the extension of --output, or else table."),
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write results to this file.", metavar="FILE")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")]

TopOption = Annotated[int, typer.Option(min=1, max=1000, help="Breeds to give for each subject.")]
BreedsOption = Annotated[
    Path | None, typer.Option(help="Choose only among the breeds in this list.", metavar="FILE")
]
FastOption = Annotated[bool, typer.Option("--fast", help="Trade accuracy for speed.")]
ModelOption = Annotated[
    Path | None, typer.Option("--model", help="Name breeds with a model from `snoot train`.")
]


def chosen_format(form: Format | None, output: Path | None) -> Format:
    suffix = output.suffix.lower()[1:] if output else ""
    return form or (Format(suffix) if suffix in list(Format) else Format.TABLE)


def refuse_existing(output: Path, advice: str = "") -> None:
    if output.is_file() and output.stat().st_size:
        raise SnootError(f"{output} already exists; pass --overwrite to replace it{advice}")


@contextmanager
def results_stream(output: Path | None, form: Format, overwrite: bool) -> Iterator[TextIO]:
    """Standard output, or a file that held nothing before unless `overwrite` is set."""
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
            if form is Format.CSV:
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        yield sys.stdout
        return
    if not overwrite:
        refuse_existing(output)
    # Excel reads CSV as UTF-8 only after a byte-order mark.
    encoding = "utf-8-sig" if form is Format.CSV else "utf-8"
    with output.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
        yield stream


def write_results(
    records: Iterable[Record], form: Format | None, output: Path | None, overwrite: bool
) -> None:
    form = chosen_format(form, output)
    with results_stream(output, form, overwrite) as stream:
        write_records(records, form, stream)
