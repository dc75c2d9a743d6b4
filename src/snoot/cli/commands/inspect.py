"""`snoot inspect`."""

from typing import Annotated

import typer

from snoot.cli import options, workbench
from snoot.workbench.watching import Watcher


def inspect(
    data: workbench.DataArgument,
    classes: workbench.ClassesOption = None,
    side: Annotated[int, typer.Option(min=1, help="Count the photos smaller than this.")] = 224,
    labels: Annotated[bool, typer.Option(help="Look for wrong labels, with an encoder.")] = True,
    report: workbench.ReportOption = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Show what labelled photos hold, and what is wrong with them."""
    from snoot.workbench import inspection
    from snoot.workbench.data.dataset import load_dataset

    def work(watcher: Watcher) -> inspection.Inspection:
        dataset = load_dataset(data, classes=classes, watcher=watcher)
        return inspection.inspect(dataset, side=side, check_labels=labels, watcher=watcher)

    workbench.present(work, form, output, report, overwrite)


def register(app: typer.Typer) -> None:
    app.command()(inspect)
