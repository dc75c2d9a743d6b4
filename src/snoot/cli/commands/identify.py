"""`snoot identify`."""

from pathlib import Path
from typing import Annotated

import typer

from snoot.cli import options
from snoot.cli.console import showing_downloads
from snoot.cli.running import run_over_photos


def identify(
    paths: Annotated[list[Path], typer.Argument(help="Photos, or folders to search.")],
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
    top: Annotated[int, typer.Option(min=1, help="Breeds to give for each subject.")] = 3,
    breeds: Annotated[
        Path | None, typer.Option(help="Choose only among the breeds in this list.", metavar="FILE")
    ] = None,
    fast: Annotated[bool, typer.Option("--fast", help="Trade accuracy for speed.")] = False,
    model: Annotated[
        Path | None, typer.Option(help="Name breeds with a model from `snoot train`.")
    ] = None,
) -> None:
    """Find the dogs and people in photos, and name their breeds."""
    from snoot.identification.identifier import Identifier
    from snoot.records.results import CAVEAT

    identifier = Identifier(top=top, breeds=breeds, fast=fast, model=model)
    with showing_downloads():
        identifier.prepare()
    run_over_photos(
        identifier.identify,
        paths,
        form,
        output,
        overwrite,
        rows=lambda result: result.to_rows(top),
        outcome=lambda result: result.verdict,
        note=CAVEAT,
    )


def register(app: typer.Typer) -> None:
    app.command()(identify)
