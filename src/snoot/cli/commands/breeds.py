"""`snoot breeds`."""

from typing import Annotated

import typer

from snoot.cli import options
from snoot.cli.console import say
from snoot.outputs.writers import write_records


def breeds(
    query: Annotated[str, typer.Argument(help="Part of a name, alias or type.")] = "",
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """List the breeds that snoot knows, and their facts."""
    from snoot.breeds.catalogue import search_breeds

    found = search_breeds(query)
    form = options.chosen_format(form, output)
    with options.results_stream(output, form, overwrite) as stream:
        write_records(found, form, stream)
    if not found:
        say("No breed matches.")


def register(app: typer.Typer) -> None:
    app.command()(breeds)
