import gc
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from snoot.records.errors import SnootError
from snoot.workbench.data import folders
from snoot.workbench.data.dataset import Example, load_dataset
from snoot.workbench.data.labels import match_classes
from snoot.workbench.data.splits import deal_folds, even_sample, given_split, hold_out
from snoot.workbench.watching import SILENT


def content(dataset):
    return [(dataset.classes[e.label], e.split, e.content) for e in dataset.examples]


def test_a_zip_and_a_spreadsheet_give_what_the_folder_does(dogs, tmp_path):
    expected = content(load_dataset(dogs))
    assert Counter(split for _, split, _ in expected) == {"train": 24, "test": 12}
    photos = sorted(dogs.rglob("*.png"), reverse=True)
    with zipfile.ZipFile(tmp_path / "dogs.zip", "w") as archive:
        archive.writestr("__MACOSX/._dogs", "")
        for photo in photos:
            split, breed, name = photo.relative_to(dogs).parts
            archive.write(photo, f"dogs/seg_{split}/seg_{split}/{breed}/{name}")
    rows = [f"{photo.parent.name};{photo};{photo.parts[-3].upper()}" for photo in photos]
    (tmp_path / "dogs.csv").write_text("\n".join(["Our dogs", "Breed;Path;Set", *rows]))
    assert content(load_dataset(tmp_path / "dogs.zip")) == expected
    assert content(load_dataset(tmp_path / "dogs.csv")) == expected


def test_a_zip_stays_in_its_scratch_folder_which_goes_with_the_data_set(tmp_path, paint):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for seed, name in enumerate(["../cat/1.png", "dog\\1.png"]):
            archive.writestr(name, paint(tmp_path / "p.png", seed).read_bytes())
    dataset = load_dataset(tmp_path / "a.zip")
    assert [example.name for example in dataset.examples] == ["cat/1.png", "dog/1.png"]
    path = dataset.examples[0].path
    del dataset
    gc.collect()
    assert not path.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zips_names_read_right_from_macos_and_windows(tmp_path, paint, encoding):
    name = "Löwchen".encode(encoding)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.write(paint(tmp_path / "p.png", 0), f"{'X' * len(name)}/1.png")
    path.write_bytes(path.read_bytes().replace(b"X" * len(name), name))
    assert load_dataset(path).classes == ("Löwchen",)


def test_a_zip_that_swells_or_is_damaged_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SMALL_ZIP", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/1.png", bytes(10**6))
    with pytest.raises(SnootError, match="200 times its size"):
        load_dataset(tmp_path / "a.zip")
    (tmp_path / "a.zip").write_bytes(b"PK")
    with pytest.raises(SnootError, match="cannot be unpacked"):
        load_dataset(tmp_path / "a.zip")


def test_kaggles_labels_name_photos_without_folder_or_extension(tmp_path, paint):
    for seed, name in enumerate(["train/a1.jpg", "train/B2.JPG", "train/x.jpg", "test/x.jpg"]):
        paint(tmp_path / name, seed)
    rows = "id,breed\na1,boxer\nb2,pug\nx,pug\nother\\a1.jpg,pug\na1,Beagle\n"
    (tmp_path / "labels.csv").write_text(rows)
    (tmp_path / "sample_submission.csv").write_text("id,pug\n")
    dataset = load_dataset(tmp_path)
    named = [(example.name, dataset.classes[example.label]) for example in dataset.examples]
    assert named == [("train/a1.jpg", "Beagle"), ("train/B2.JPG", "pug")]
    several, missing, replaced = (item.cause for item in dataset.left_out)
    assert "several files" in several and "line 4" in several
    assert "no such file" in missing
    assert replaced == "line 2 is replaced by line 6"


@pytest.mark.parametrize(
    ("layout", "classes"),
    [
        (
            ["train/001.Shar-pei", "train/002.Pug", "val/001.pug", "val/7.shar_pei"],
            ("Pug", "Shar-pei"),
        ),
        (["1 star", "2 star", "A+", "A-", "+"], ("+", "A+", "A-", "1 star", "2 star")),
        (["car", "test", "train"], ("car", "test", "train")),
    ],
)
def test_classes_go_by_name(tmp_path, paint, layout, classes):
    for seed, name in enumerate(layout):
        paint(tmp_path / name / "1.png", seed)
    assert load_dataset(tmp_path).classes == classes


def test_a_models_classes_match_other_spellings_but_not_other_classes():
    known = ["Shar-pei", "1 star", "2 star"]
    assert match_classes(["050.shar_pei", "2_Star", "3 star", "Pug"], known) == [0, 2, None, None]


def test_a_subset_of_classes_comes_from_names_a_list_or_a_folder(dogs, tmp_path):
    (tmp_path / "list.txt").write_text("Breeds:\nPUG\n\n001.Beagle\n")
    for name in ("Pug", "016.Beagle"):
        (tmp_path / "like" / name).mkdir(parents=True)
    for wanted in (["pug", "Beagle"], tmp_path / "list.txt", tmp_path / "like"):
        assert load_dataset(dogs, classes=wanted).classes == ("beagle", "pug")
    with pytest.raises(SnootError, match="no class named boxer"):
        load_dataset(dogs, classes=["pug", "boxer"])


def test_a_resized_copy_of_a_test_photo_is_not_trained_on(dogs, folder):
    Image.open(dogs / "test/pug/8.png").resize((200, 180)).save(folder / "pug/copy.jpg", quality=60)
    split = given_split(load_dataset(folder, test=dogs), SILENT)
    assert (len(split.train), len(split.test)) == (24, 12)
    assert "pug/copy.jpg" not in {example.name for example in split.train}


def test_data_that_cannot_train_says_what_to_do(folder, tmp_path):
    (folder / "boxer").mkdir()
    with pytest.raises(SnootError, match=r"no training photos of boxer. Add some"):
        given_split(load_dataset(folder), SILENT)
    for name in ("boxer", "pug", "samoyed"):
        shutil.rmtree(folder / name)
    with pytest.raises(SnootError, match=r"one class, beagle.*add a folder"):
        given_split(load_dataset(folder), SILENT)
    with pytest.raises(SnootError, match="in a folder of its own"):
        load_dataset(folder / "beagle")
    with pytest.raises(SnootError, match="no such file or folder"):
        load_dataset(tmp_path / "absent")


def examples_of(labels_and_groups):
    return [
        Example(Path(), str(n), label, "train", (1, 1), n.to_bytes(4), group)
        for n, (label, group) in enumerate(labels_and_groups)
    ]


messy = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 30)), min_size=1).map(examples_of)


@given(messy, st.floats(0, 0.9), st.integers(0, 9))
def test_splits_keep_copies_together_and_every_class_in_training(examples, share, seed):
    rest, held = hold_out(examples, share, seed)
    assert len(rest) + len(held) == len(examples)
    assert not {e.group for e in rest} & {e.group for e in held}
    assert {e.label for e in rest} == {e.label for e in examples}
    folds = deal_folds(examples, 3, seed)
    pairs = {(example.group, fold) for example, fold in zip(examples, folds, strict=True)}
    assert len(pairs) == len({example.group for example in examples})


def test_splits_are_stratified_exact_and_seeded():
    examples = examples_of((int(n < 5202), n) for n in range(11525))
    rest, held = hold_out(examples, 0.2, 0)
    assert Counter(example.label for example in held) == {1: 1040, 0: 1265}
    assert len(hold_out(rest, 0.2, 0)[1]) == 1844
    assert held == hold_out(examples[::-1], 0.2, 0)[1][::-1] != hold_out(examples, 0.2, 1)[1]
    assert Counter(e.label for e in even_sample(examples, 500, 4, 0)) == {0: 250, 1: 250}
