"""`snoot compare`."""

from typing import Annotated

import typer

from snoot.cli import options, workbench
from snoot.workbench.watching import Watcher


def compare(
    data: workbench.DataArgument,
    recipe: Annotated[
        list[str], typer.Option(help="Recipes by name or TOML file; may repeat.", metavar="NAME...")
    ],
    more_recipes: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="RECIPE")] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate on this many folds.", metavar="K")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the held-out photos or the folds.")] = 0,
    settings: workbench.SetOption = None,
    classes: workbench.ClassesOption = None,
    test_data: workbench.TestDataOption = None,
    report: workbench.ReportOption = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Train several recipes on the same photos, and score them side by side."""
    from snoot.workbench import comparison
    from snoot.workbench.data.dataset import load_dataset
    from snoot.workbench.recipe import parse_settings

    names = [*recipe, *(more_recipes or ())]
    chosen = comparison.ready_recipes(names, parse_settings(settings or ()))

    def work(watcher: Watcher) -> comparison.Comparison:
        dataset = load_dataset(data, classes=classes, test=test_data, watcher=watcher)
        return comparison.compare(dataset, chosen, folds=folds, seed=seed, watcher=watcher)

    workbench.present(work, form, output, report, overwrite)


def register(app: typer.Typer) -> None:
    app.command()(compare)
