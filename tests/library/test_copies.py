import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

from snoot.outputs.folders import Annotator, Sorter
from snoot.photos.finding import Shot
from snoot.records.drawing import DOG_COLOUR
from snoot.records.results import Box, Guess, Result, Subject


def pug(name=None, box=None):
    return Result("photo", (Subject("dog", box, True, "pug", (Guess("Pug", 0.9),), name),))


def contents(folder):
    files = (path for path in Path(folder).rglob("*.*") if not path.name.startswith("."))
    return {path: path.read_bytes() for path in files if path.is_file()}


def test_sorting_and_annotating_inside_the_library(run_snoot, album):
    (album / "later").mkdir()
    shutil.copy(album / "a.jpg", album / "later/a.jpg")
    originals = contents(album)
    command = ["identify", "--fast", "album", "--format=json", "--min-probability=0"]
    command += ["--sort-into=album/sorted", "--annotate=album/marked"]

    rehearsal = run_snoot(*command, "--xmp", "--dry-run")
    assert contents(album) == originals
    assert not (album / "sorted").exists()

    records = json.loads(run_snoot(*command).stdout)
    copies = contents("album/sorted")
    assert sorted(copies.values()) == sorted(originals.values())
    assert {path.parent.name for path in copies} == {
        record["subjects"][0]["breeds"][0]["name"] for record in records
    }
    assert all(f"would sort into {path}" in rehearsal.stderr for path in copies)
    assert len(contents(album / "marked")) == 4

    everything = contents(album)
    assert json.loads(run_snoot(*command).stdout) == records
    assert json.loads(run_snoot(*command[:4]).stdout) == records
    assert contents(album) == everything
    assert originals.items() <= everything.items()


def test_copies_may_not_go_among_the_originals(run_snoot, album):
    done = run_snoot("identify", "--fast", "album", "--annotate", album, status=2)
    assert "name another folder" in done.stderr


def test_a_gallerys_names_reach_records_keywords_and_folders(run_snoot, album, exiftool):
    Path("dogs/Rex").mkdir(parents=True)
    shutil.copy(album / "a.jpg", "dogs/Rex")
    run_snoot("gallery", "add", "dogs.db", "dogs")
    options = ("--gallery=dogs.db", "--xmp", "--sort-into=sorted", "--format=json")
    records = json.loads(run_snoot("identify", "--fast", "album", *options).stdout)
    assert [record["subjects"][0].get("name") for record in records] == ["Rex", None, None]
    assert "Dog|Named|Rex" in exiftool(album / "a.jpg.xmp")["XMP-lr:HierarchicalSubject"]
    assert Path("sorted/Named/Rex/a.jpg").is_file()


def test_nothing_is_overwritten_and_a_pair_keeps_one_stem(album):
    Path("sorted/Pug").mkdir(parents=True)
    Path("sorted/Pug/a.jpg").write_text("theirs")
    (album / "a.nef").write_text("raw")
    shot = Shot(album / "a.jpg", (album / "a.nef",))
    jpeg, raw = (change.path for change in Sorter(Path("sorted")).sort(shot, pug()))
    assert (jpeg.stem, raw.read_text()) == (raw.stem, "raw")
    Annotator(Path("sorted/Pug")).keep(shot.path, b"picture")
    assert len(contents("sorted")) == 4
    assert Path("sorted/Pug/a.jpg").read_text() == "theirs"
    assert jpeg.read_bytes() == shot.path.read_bytes()


@pytest.mark.parametrize("link", ["hard", "symbolic"][: 1 if os.name == "nt" else 2])
def test_links(album, link):
    shot = Shot(Path("album/a.jpg"))
    (change,) = Sorter(Path("sorted"), link).sort(shot, pug())
    assert change.path.samefile(shot.path)
    assert change.path.is_symlink() == (link == "symbolic")
    assert Sorter(Path("sorted"), link).sort(shot, pug()) == []


@pytest.mark.parametrize("name", ["..", "../../up", "C:\\Rex?", "CON", "犬" * 300, "Rex. "])
def test_a_dogs_name_is_one_ordinary_folder(album, name):
    (change,) = Sorter(Path("sorted")).sort(Shot(album / "a.jpg"), pug(name))
    assert change.problem is None
    assert change.path.resolve().parent.parent == Path("sorted/Named").resolve()


@pytest.mark.parametrize("size", [(20, 16), (640, 480), (3000, 40), (30, 2000), (5500, 4200)])
def test_labels_are_legible_and_boxes_in_place_at_any_size(tmp_path, size):
    Image.new("L", size, 128).save(tmp_path / "photo.jpg")
    result = pug("Zoë\nthe pug", Box(size[0] // 2, size[1] // 2, *size))
    (tmp_path / "copy.jpg").write_bytes(Annotator.draw(tmp_path / "photo.jpg", result))
    pixels = np.asarray(Image.open(tmp_path / "copy.jpg"), np.int16)
    marked = np.abs(pixels - ImageColor.getrgb(DOG_COLOUR)).max(axis=2) < 30
    rows = np.flatnonzero(marked.any(axis=1))
    assert rows[-1] >= len(pixels) - 2
    label = marked[rows[0] : rows[0] + 18].sum(axis=1) > 30
    assert label.all()
    ink_rows = (pixels.max(axis=2) < 70)[:, marked[rows[0]]].any(axis=1).sum()
    assert ink_rows >= max(9, min(pixels.shape[:2]) / 50)
