import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from snoot.models.classifier import Classifier

WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from snoot.cli.main import main; main()"


def test_train_names_bad_files_and_never_overwrites(run_snoot, folder, tmp_path):
    (folder / "pug" / "broken.jpg").write_bytes(b"\xff\xd8 not a photo")
    (folder / "pug" / "notes.txt").write_text("ask about the leash")
    out = tmp_path / "new" / "dogs.snoot"
    done = run_snoot("train", folder, "--out", out, "--format", "json", status=1)
    assert "pug/broken.jpg" in done.stderr and "pug/notes.txt: not a photo" in done.stderr
    result = json.loads(done.stdout)
    assert result["photos"] == 24 and result["validation"]["accuracy"] > 0.8
    assert [trial["chosen"] for trial in result["candidates"]].count(True) == 1
    assert all(part.side <= 112 for part in Classifier.load(out).parts)
    before = out.read_bytes()
    assert "--overwrite" in run_snoot("train", folder, "--out", out, status=2).stderr
    assert out.read_bytes() == before
    both = ("--out", tmp_path / "x", "--report", tmp_path / "x", "--overwrite")
    assert "a file each" in run_snoot("train", folder, *both, status=2).stderr


def test_evaluate_scores_the_test_split_whatever_its_folders_order(
    run_snoot, model, dogs, tmp_path
):
    scores = json.loads(run_snoot("evaluate", model, dogs, "--format", "json").stdout)
    assert (scores["count"], scores["split"], scores["trained_on"]) == (12, "test", 0)
    assert scores["interval"][0] < 0.9 < scores["accuracy"] <= scores["interval"][1]
    for name, breed in {"1.Samoyed": "samoyed", "2.PUG": "pug", "3.Boxer": "beagle"}.items():
        shutil.copytree(dogs / "test" / breed, tmp_path / name)
    done = run_snoot("evaluate", model, tmp_path, "--format", "json")
    renamed = json.loads(done.stdout)
    assert (renamed["count"], renamed["unknown_classes"]) == (8, ["Boxer"])
    assert renamed["accuracy"] > 0.8 and "does not know: Boxer" in done.stderr


def test_predict_gives_a_record_for_every_photo(run_snoot, model, dogs, tmp_path):
    (tmp_path / "bad.jpg").write_text("no photo")
    photos = (dogs / "test" / "pug" / "8.png", tmp_path / "bad.jpg")
    done = run_snoot("predict", model, *photos, "--format", "json", status=1)
    good, bad = json.loads(done.stdout)
    assert (good["classes"][0]["name"], good["error"]) == ("pug", None)
    assert sum(each["probability"] for each in good["classes"]) == pytest.approx(1, abs=1e-4)
    assert bad["classes"] == [] and "not a photo" in bad["error"]


def test_embed_writes_a_full_row_after_an_unreadable_photo(run_snoot, dogs, tmp_path):
    photos = (tmp_path / "absent.jpg", dogs / "test" / "pug" / "8.png")
    output = tmp_path / "vectors.csv"
    run_snoot("embed", *photos, "--encoder", "convnext-tiny@64", "--output", output, status=1)
    with output.open(encoding="utf-8-sig") as file:
        _, bad, good = csv.reader(file)
    assert bad[1] and len(bad) == len(good) == 770
    assert np.array(good[2:], float).std() > 0.1


def test_compare_takes_several_recipes_after_one_option(run_snoot, dogs, tmp_path):
    (tmp_path / "tiny.toml").write_text('encoders = ["convnext-tiny@64"]')
    recipes = ("--recipe", "default", tmp_path / "tiny.toml")
    done = run_snoot("compare", dogs, *recipes, "--folds", 2, "--format", "json")
    default, tiny = json.loads(done.stdout)["recipes"]
    assert (default["recipe"], tiny["recipe"]) == ("default", "tiny")
    assert default["count"] == tiny["count"] == 24
    accuracies = [run["accuracy"] for run in tiny["runs"]]
    assert tiny["accuracy"] == pytest.approx(np.mean(accuracies))
    assert tiny["spread"] == pytest.approx(np.std(accuracies, ddof=1))
    refusal = run_snoot("compare", dogs, *recipes, "--folds", 9, status=2).stderr
    assert "beagle has 8" in refusal and "--folds 8" in refusal


def test_inspect_finds_what_was_planted(run_snoot, dogs, tmp_path):
    root = shutil.copytree(dogs, tmp_path / "dogs")
    shutil.copy(root / "test/pug/8.png", root / "train/pug/leak.png")
    (root / "train/samoyed/0.png").rename(root / "train/beagle/wrong.png")
    (root / "train/pug/empty.jpg").touch()
    found = json.loads(run_snoot("inspect", root, "--format", "json", status=1).stdout)
    assert (found["count"], found["enlarged"], found["width"]["median"]) == (37, 37, 96)
    assert found["classes"][0] == {"name": "beagle", "count": 13, "train": 9, "test": 4}
    assert found["leaks"] == found["duplicates"] == [["test/pug/8.png", "train/pug/leak.png"]]
    assert [item["file"] for item in found["left_out"]] == ["train/pug/empty.jpg"]
    suspect = found["suspects"][0]
    assert (suspect["file"], suspect["likelier"]) == ("train/beagle/wrong.png", "samoyed")


def test_the_base_install_lists_recipes_and_says_how_to_get_the_extra(dogs, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_TORCH, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    names = [recipe["name"] for recipe in json.loads(run("recipes", "--format", "json").stdout)]
    assert names[0] == "default" and {"scratch", "finetune"} < set(names)
    done = run("train", dogs, "--out", tmp_path / "m", "--recipe", "scratch")
    assert done.returncode == 2 and 'pip install "snoot[train]"' in done.stderr
