"""`snoot evaluate`."""

from typing import Annotated

import typer

from snoot.cli import options, workbench
from snoot.workbench.watching import Watcher


def evaluate(
    model: workbench.ModelArgument,
    data: workbench.DataArgument,
    split: Annotated[
        str | None, typer.Option(help="train, valid, test or all. Default: the last that exists.")
    ] = None,
    unseen: Annotated[
        bool, typer.Option("--unseen", help="Leave out photos that the model was trained on.")
    ] = False,
    classes: workbench.ClassesOption = None,
    report: workbench.ReportOption = None,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Score a model on labelled photos."""
    from snoot.models.classifier import Classifier
    from snoot.workbench import evaluation
    from snoot.workbench.data.dataset import load_dataset

    classifier = Classifier.load(model)

    def work(watcher: Watcher) -> evaluation.Evaluation:
        dataset = load_dataset(data, classes=classes, watcher=watcher)
        return evaluation.evaluate(classifier, dataset, split=split, unseen=unseen, watcher=watcher)

    workbench.present(work, form, output, report, overwrite)


def register(app: typer.Typer) -> None:
    app.command()(evaluate)
