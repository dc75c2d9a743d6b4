"""`snoot embed`."""

from pathlib import Path
from typing import Annotated

import typer

from snoot.cli import options, workbench
from snoot.cli.console import showing_downloads
from snoot.outputs.writers import Format


def embed(
    paths: workbench.PhotosArgument,
    encoder: Annotated[
        str | None,
        typer.Option(help="Such as dinov2-small@112. Default: convnext-tiny.", metavar="NAME"),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="Give what this trained model's head reads instead.")
    ] = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Write photos' embeddings as JSON or CSV, for your own code."""
    from snoot.cli.running import run_over_photos
    from snoot.workbench.prediction import choose_embedder, embed_photo, width_of

    embedder = choose_embedder(encoder, model)
    with showing_downloads():
        width = width_of(embedder)
    if form is None and options.chosen_format(form, output) is Format.TABLE:
        form = Format.JSONL  # The table shows only the first few numbers.
    run_over_photos(
        lambda path: embed_photo(embedder, path),
        paths,
        form,
        output,
        overwrite,
        rows=lambda record: record.to_rows(width),
    )


def register(app: typer.Typer) -> None:
    app.command()(embed)
