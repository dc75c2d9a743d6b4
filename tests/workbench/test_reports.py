import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from snoot.models.classifier import Classifier
from snoot.records.errors import SnootError
from snoot.workbench.comparison import compare
from snoot.workbench.evaluation import evaluate
from snoot.workbench.inspection import inspect
from snoot.workbench.reports.attention import evidence
from snoot.workbench.reports.matrix import confusion_matrix
from snoot.workbench.training import train

MARKUP = '<img src=x onerror="alert(1)"> $a^$ 柴'


def test_each_report_stands_alone_and_keeps_names_as_text(folder, tmp_path, browser):
    shutil.copy(folder / "pug/0.png", folder / "pug/copy.png")
    (folder / "samoyed/0.png").rename(folder / "pug/wrong.png")
    quoted = '"' + MARKUP.replace('"', '""') + '"'
    rows = [f"{p},{p.parent.name.replace('pug', quoted)}" for p in folder.glob("*/*")]
    sheet = folder / "labels.csv"
    sheet.write_text("\n".join(["file,label", *rows, "absent.png,beagle"]), "utf-8")
    run = train(sheet)
    history = [{"epoch": n, "loss": 1 / n, "accuracy": n / 4} for n in (1, 2, 3)]
    training = {**run.classifier.training, "history": history, "kept_epoch": 3}
    run = replace(run, classifier=replace(run.classifier, training=training))
    scored, compared = evaluate(run.classifier, sheet), compare(sheet, ["default"], folds=2)

    page = browser.new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for findings in (inspect(sheet), run, scored, compared):
        findings.save_report(path := tmp_path / f"{findings.page}.html")
        page.goto(path.as_uri())
        text = page.locator("main").text_content()
        assert MARKUP in text and "absent.png" in text and str(tmp_path) not in text
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert widths and all(widths)
    assert len([url for url in requests if not url.startswith("data:")]) == 4
    with pytest.raises(SnootError, match="already exists"):
        compared.save_report(path)


def test_a_heat_map_finds_the_dog(model, dogs):
    classifier = Classifier.load(model)
    both = Image.new("RGB", (192, 96))
    both.paste(Image.open(dogs / "test/pug/8.png"), (0, 0))
    both.paste(Image.open(dogs / "test/samoyed/8.png"), (96, 0))
    for breed, side in (("pug", 0), ("samoyed", 1)):
        heat = evidence(classifier, both, classifier.classes.index(breed))
        assert np.argmax([half.mean() for half in np.hsplit(heat, 2)]) == side


def test_a_large_matrix_puts_confused_classes_together(model, dogs):
    scored = evaluate(model, dogs)
    labels = np.repeat(np.arange(200), 2)
    said = np.where(np.arange(400) % 2, labels, (labels + 100) % 200)
    matrix = confusion_matrix(
        replace(
            scored,
            classifier=replace(scored.classifier, classes=tuple(map(str, range(200)))),
            examples=[replace(scored.examples[0], label=label) for label in labels],
            probabilities=np.eye(200)[said],
        )
    )
    assert len(matrix.names) == 200 and sum(cell.photos for cell in matrix.cells) == 400
    assert max(abs(cell.row - cell.column) for cell in matrix.cells) == 1
