"""`snoot predict`."""

from typing import Annotated

import typer

from snoot.cli import options, workbench
from snoot.cli.console import showing_downloads


def predict(
    model: workbench.ModelArgument,
    paths: workbench.PhotosArgument,
    top: Annotated[int, typer.Option(min=1, help="Classes to give for each photo.")] = 3,
    form: options.FormatOption = None,
    output: options.OutputOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Name the class of each photo with a trained model."""
    from snoot.cli.running import run_over_photos
    from snoot.models.classifier import Classifier
    from snoot.workbench.prediction import predict_photo

    classifier = Classifier.load(model)
    with showing_downloads():
        classifier.prepare()
    top = min(top, len(classifier.classes))
    run_over_photos(
        lambda path: predict_photo(classifier, path, top),
        paths,
        form,
        output,
        overwrite,
        rows=lambda record: record.to_rows(top),
    )


def register(app: typer.Typer) -> None:
    app.command()(predict)
