"""`snoot train`."""

from pathlib import Path
from typing import Annotated

import typer

from snoot.cli import options, workbench
from snoot.workbench.watching import Watcher


def train(
    data: workbench.DataArgument,
    out: Annotated[Path, typer.Option(help="The file to keep the model in.", metavar="MODEL")],
    recipe: Annotated[
        str, typer.Option(help="One of `snoot recipes`, or a TOML file.", metavar="NAME")
    ] = "default",
    settings: workbench.SetOption = None,
    classes: workbench.ClassesOption = None,
    test_data: workbench.TestDataOption = None,
    report: workbench.ReportOption = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Fit a classifier to labelled photos."""
    from snoot.workbench import training
    from snoot.workbench.data.dataset import load_dataset
    from snoot.workbench.recipe import load_recipe, parse_settings

    chosen = load_recipe(recipe, parse_settings(settings or ()))
    training.check_installed(chosen)

    def work(watcher: Watcher) -> training.Training:
        dataset = load_dataset(data, classes=classes, test=test_data, watcher=watcher)
        run = training.train(dataset, out, recipe=chosen, overwrite=overwrite, watcher=watcher)
        watcher.note(f"Wrote {out}.")
        return run

    workbench.present(work, form, output, report, overwrite, model=out)


def register(app: typer.Typer) -> None:
    app.command()(train)
