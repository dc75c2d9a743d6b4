import csv
import io
import json
import shutil

import matplotlib.cbook
import pytest

from snoot import Identifier
from snoot.breeds.catalogue import all_breeds
from snoot.records.names import name_key


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def album(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("album")
    for name, source in {
        "1 pug": "breeds/pets/pug",
        "2 person": "people/train",
        "3 cat": "neither/train/cat",
    }.items():
        photo = sorted((data / source).iterdir())[-1 if "person" in name else 0]
        shutil.copy(photo, folder / f"{name}{photo.suffix}")
    return folder


def test_the_readmes_photo_gets_a_kind_sentence_and_the_caveat(run_snoot):
    portrait = matplotlib.cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)
    done = run_snoot("identify", portrait)
    assert "a person, whose dog double would be" in done.stdout
    assert "not ancestry" in done.stderr


def test_the_command_gives_the_same_records_as_python(run_snoot, album):
    found = records(run_snoot("identify", album, "--format", "jsonl"))
    assert found == [result.to_dict() for result in Identifier().identify_all(album)]
    assert found[0]["verdict"] == "dog"
    assert found[0]["subjects"][0]["breeds"][0]["name"] == "Pug"
    assert found[1]["subjects"][0]["kind"] == "human"
    assert (found[2]["verdict"], found[2]["subjects"]) == ("neither", [])


def test_fast_answers_for_the_whole_photo_with_top_breeds(run_snoot, album):
    done = run_snoot("identify", album, "--fast", "--top", 5, "--format", "csv")
    pug = next(csv.DictReader(io.StringIO(done.stdout)))
    assert (pug["verdict"], pug["breed_1"], pug["left"]) == ("dog", "Pug", "")
    assert float(pug["probability_1"]) > float(pug["probability_5"])


def test_a_list_limits_the_breeds_and_a_dog_off_it_is_not_sure(run_snoot, album, tmp_path):
    listed = tmp_path / "breeds.txt"
    listed.write_text("Our breeds:\r\n\r\n050.Chinese_shar-pei\r\nBORZOI\r\n", encoding="utf-16")
    pug = records(run_snoot("identify", album, "--breeds", listed, "--format", "jsonl"))[0]
    assert {name_key(b["name"]) for b in pug["subjects"][0]["breeds"]} == {
        "chinesesharpei",
        "borzoi",
    }
    assert not pug["subjects"][0]["sure"]


def test_a_misspelt_breed_stops_the_run_with_its_line(run_snoot, album, tmp_path):
    listed = tmp_path / "breeds.txt"
    listed.write_text("Pug\nBeagel\n")
    done = run_snoot("identify", album, "--breeds", listed, status=2)
    assert f"{listed}, line 2: unknown breed 'Beagel'; did you mean Beagle?" in done.stderr


def test_a_trained_model_names_the_breeds(run_snoot, data, album, tmp_path):
    for folder, name in (("pug", "club pugs"), ("samoyed", "club spitzes")):
        shutil.copytree(data / "breeds/pets" / folder, tmp_path / "club" / name)
    run_snoot("train", tmp_path / "club", "--out", tmp_path / "club.snoot")
    done = run_snoot("identify", album, "--model", tmp_path / "club.snoot", "--format", "jsonl")
    assert records(done)[0]["subjects"][0]["breeds"][0]["name"] == "club pugs"


def test_the_catalogue_matches_the_training_folders(data):
    folders = {name_key(folder.name) for folder in (data / "breeds/train").iterdir()}
    assert {name_key(breed.name) for breed in all_breeds()} == folders
