"""`snoot recipes`."""

import typer

from snoot.cli import options


def recipes(
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """List the recipes that `train` and `compare` take. The JSON has their settings."""
    from snoot.workbench.recipe import list_recipes

    options.write_results(list_recipes(), form, output, overwrite)


def register(app: typer.Typer) -> None:
    app.command()(recipes)
