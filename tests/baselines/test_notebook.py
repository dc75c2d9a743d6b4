import shutil
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "docs" / "dog-project.ipynb"


def test_the_notebook_runs_on_a_small_folder(dog_images, portraits, tmp_path):
    shutil.copytree(dog_images, tmp_path / "dogImages")
    (tmp_path / "lfw").mkdir()
    for portrait in portraits:
        shutil.copy(portrait, tmp_path / "lfw")
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    (parameters,) = (cell for cell in notebook.cells if cell.metadata.get("tags") == ["parameters"])
    parameters.source += "\nEPOCHS = 2"

    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "12 photos of 2 classes" in printed
    assert "haar fires on 2 of 2 people" in printed
    assert "Trained scratch-a on 8 photos" in printed
    assert "Trained resnet50 on 8 photos" in printed
    assert printed.count("a person, whose dog double") >= 2
    assert (tmp_path / "resnet50.snoot").is_file()
