import pytest

from benchmarks.published import page
from benchmarks.published.identifying import tally
from benchmarks.published.results import FOLDER, read_result, write_result
from benchmarks.published.rows import ROWS
from benchmarks.published.training import Train
from snoot import SnootError
from snoot.baselines.pipelines import Pipeline


def test_the_page_holds_what_the_runs_wrote():
    text = page.PAGE.read_text("utf-8")
    assert page.table() in text
    assert page.filled(text) == text
    assert all((page.PICTURES / f"{name}.png").is_file() for name in page.histories())


def test_each_result_is_of_its_rows_command_at_full_length():
    for path in FOLDER.iterdir():
        result, run = read_result(path.stem), ROWS[path.stem].run
        assert result["command"] == run.command
        if result.get("history"):
            assert len(result["history"]) == run.load().epochs


def test_every_row_has_settings_that_its_recipe_takes():
    runs = [row.run for row in ROWS.values() if isinstance(row.run, Train)]
    assert [run.load().name for run in runs] == [run.recipe for run in runs]


def test_a_newer_result_is_refused(tmp_path):
    write_result("row", {"version": 2}, tmp_path)
    with pytest.raises(SnootError, match="version 2"):
        read_result("row", tmp_path)


def test_a_tally_counts_the_dogs_that_get_their_folders_breed(resnet50, dog_images):
    only_beagles = Pipeline("b", model=resnet50, breeds=["beagle"])
    counts = tally(only_beagles, dog_images / "test")
    assert counts == {"count": 2, "human": 0, "dog": 2, "right_breed": 1, "unreadable": 0}
