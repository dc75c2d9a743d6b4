"""`snoot recipes`."""

import typer

from snoot.cli import options
from snoot.outputs.writers import write_records


def recipes(
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """List the recipes that `train` and `compare` take. The JSON has their settings."""
    from snoot.workbench.recipe import list_recipes

    form = options.chosen_format(form, output)
    with options.results_stream(output, form, overwrite) as stream:
        write_records(list_recipes(), form, stream)


def register(app: typer.Typer) -> None:
    app.command()(recipes)
