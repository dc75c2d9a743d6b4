import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snoot.tables.sheets import read_sheet
from snoot.web.schemas import Record


def records_of(run_snoot, *arguments, **options):
    return json.loads(run_snoot("identify", *arguments, "--format", "json", **options).stdout)


def test_records_equal_the_commands_under_load(server, photos, run_snoot, tmp_path):
    copies = [tmp_path / photo.name for photo in photos.values()]
    for photo, copy in zip(photos.values(), copies, strict=True):
        shutil.copy(photo, copy)
    expected = records_of(run_snoot, *(copy.name for copy in copies), cwd=tmp_path)
    by_name = {record["file"]: record for record in expected}
    sent = copies * 4
    with ThreadPoolExecutor(16) as clients:
        answers = [answer.json() for answer in clients.map(server.identify, sent)]
    assert answers == [by_name[photo.name] for photo in sent]
    assert {"dog", "human", "neither"} <= {Record(**answer).verdict for answer in answers}
    assert not [path for path in server.scratch.rglob("*") if path.stat().st_size > 10_000]


def test_options_are_the_commands_in_a_form_or_a_query(server, photos, run_snoot, tmp_path):
    dog, listed = photos["dog"], tmp_path / "breeds.txt"
    listed.write_text("beagle\n050.Chinese_shar-pei\nBoxer\n")
    arguments = (dog.name, "--top", 2, "--fast", "--breeds", listed)
    [expected] = records_of(run_snoot, *arguments, cwd=dog.parent)
    options = {"top": 2, "fast": "true", "breeds": listed.read_text()}
    assert server.identify(dog, data=options).json() == expected
    options["breeds"] = listed.read_text().split()
    assert server.identify(dog, params=options).json() == expected
    assert server.identify(dog).json()["subjects"][0]["breeds"][0]["name"] == "Pug"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.jpg", b"just some words", "not a photo"),
        ("empty.png", b"", "empty"),
        ("../shot.CR3", b"just some words", "RAW"),
    ],
)
def test_a_file_that_is_no_photo_gets_its_cause(server, name, content, cause):
    answer = server.client.post("/api/identify", files={"photo": (name, content)})
    assert answer.status_code == 415
    assert answer.json()["file"] == name
    assert answer.json()["verdict"] is None
    assert cause in answer.json()["error"]
    assert not list(server.scratch.glob("snoot-*"))


@pytest.mark.parametrize(
    ("options", "cause"), [({"top": 0}, "top"), ({"breeds": "Beagel"}, "did you mean Beagle")]
)
def test_a_wrong_option_is_named(server, photos, options, cause):
    answer = server.identify(photos["dog"], data=options)
    assert answer.status_code == 422
    assert cause in answer.json()["error"]


def test_only_an_upload_is_a_photo(server, photos):
    for text in (str(photos["dog"]), f"{server.url}/static/logo.svg"):
        assert server.client.post("/api/identify", data={"photo": text}).status_code == 422


def test_a_second_photo_is_refused_rather_than_ignored(server, photos):
    files = [("photo", (photos[kind].name, photos[kind].read_bytes())) for kind in ("dog", "human")]
    answer = server.client.post("/api/identify", files=files)
    assert answer.status_code == 400
    assert "Too many files" in answer.json()["error"]


def test_breeds_equal_the_commands(server, run_snoot):
    listed = run_snoot("breeds", "terrier", "--size", "small", "--format", "json").stdout
    answer = server.client.get("/api/breeds", params={"query": "terrier", "size": "small"})
    assert answer.json() == json.loads(listed) != []


def test_the_api_keeps_to_its_description(server, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["--seed=1", "--max-examples=25", "--suppress-health-check=all", "--no-color"]
    # No schema can say that bytes must be a photo, or that words must be a breed's name.
    command += ["--checks=all", "--exclude-checks=positive_data_acceptance"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 3" in done.stdout


cells = st.text('ab =+-@,;"./', min_size=1, max_size=8).map(str.strip).filter(bool)


@given(
    st.lists(st.tuples(cells.filter(lambda name: name[0] != "/"), cells), min_size=1, max_size=4)
)
def test_any_corrections_are_read_back_as_they_were_made(server, tmp_path_factory, made):
    sent = [{"file": f"{name}.jpg", "label": label} for name, label in made]
    saved = tmp_path_factory.getbasetemp() / "corrections.csv"
    saved.write_bytes(server.client.post("/download/corrections.csv", json=sent).content)
    read = read_sheet(saved, {"file": (), "label": ()})
    assert [(PurePosixPath(row["file"]), row["label"]) for row in read] == [
        (PurePosixPath(row["file"]), row["label"]) for row in sent
    ]
