"""Streaming, endings and resuming, through the command."""

import csv
import json
import os
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from photos.dng import make_dng
from PIL import Image

from snoot.batch.jobs import parse_paths
from snoot.cli.progress import Progress

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or devices")
RESUME = ("identify", "--fast", "--resume", "-o", "out.jsonl")


def records(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def names(path="out.jsonl"):
    return [Path(record["file"]).name for record in records(path)]


def wait_for_lines(process, path, lines):
    while not (path.exists() and path.read_bytes().count(b"\n") >= lines):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


def test_a_mixed_folder_gets_records_a_summary_and_status_1(run_snoot, album):
    (album / "empty.jpg").touch()
    (album / "notes.txt").write_text("walkies")
    dog = Image.open(album / "a.jpg").resize((1200, 900))
    for name in ("a.DNG", "lone.dng"):
        (album / name).write_bytes(make_dng(dog.reduce(10), dog))
    done = run_snoot("identify", "--fast", "album", "-o", "out.jsonl", status=1)
    assert names() == ["a.jpg", "b.jpg", "c.jpg", "empty.jpg", "lone.dng"]
    assert [record["verdict"] for record in records()] == ["dog", "dog", "dog", None, "dog"]
    for words in ("5 photos", "4 with a dog", "1 could not be read", "over 1 file", "not ancestry"):
        assert words in done.stderr


def test_csv_is_safe_in_excel_and_paths_come_from_lists(run_snoot, album):
    for name in ("=cmd.jpg", "Größe, 犬.jpg"):
        shutil.copy(album / "a.jpg", name)
    Path("list.txt").write_text('"Größe, 犬.jpg"\r\n\r\n', encoding="utf-16")
    run_snoot("identify", "--fast", "-", "--files-from=list.txt", "-o", "o.csv", input="=cmd.jpg\n")
    text = Path("o.csv").read_text("utf-8")
    assert text.startswith("\ufeff")
    assert [row["file"] for row in csv.DictReader(text[1:].splitlines())] == [
        "'=cmd.jpg",
        "Größe, 犬.jpg",
    ]


def test_paths_may_end_in_nul():
    assert parse_paths("a\nb.jpg\0 c.jpg\0") == ["a\nb.jpg", " c.jpg"]


def test_progress_gives_the_rate_and_time_left_of_the_new_work():
    progress = Progress(done=1100, reused=1000, total=1700, started=time.monotonic() - 1000)
    assert str(progress).startswith("1,100 of 1,700 photos, 0.1 a second, 1:40:")


def test_a_closed_pipe_ends_quietly(start_identify, many):
    process = start_identify("many", "--format", "json")
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


@posix_only
def test_ctrl_c_leaves_valid_json(start_identify, many):
    def hear_ctrl_c():  # A shell's background jobs inherit "ignore".
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = start_identify("many", "-o", "out.json", preexec_fn=hear_ctrl_c)
    wait_for_lines(process, Path("out.json"), 2)
    process.send_signal(signal.SIGINT)
    assert process.stderr.read().startswith("Stopped after")
    assert process.wait() == 130
    files = [record["file"] for record in json.loads(Path("out.json").read_text("utf-8"))]
    assert files == many[: len(files)]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_disk_is_one_message(start_identify, album):
    with Path("/dev/full").open("w") as full:
        process = start_identify("album", stdout=full)
    assert process.stderr.read() == "snoot: standard output: No space left on device.\n"
    assert process.wait() == 2


def test_killed_runs_resume_with_every_photo_once(run_snoot, start_identify, many):
    output = Path("out.jsonl")
    for lines in (3, 25):
        process = start_identify("many", *RESUME[2:])
        wait_for_lines(process, output, lines)
        process.kill()
        process.wait()
        with output.open("a") as file:
            file.write('{"file": "torn')
    assert "from the earlier run" in run_snoot(*RESUME, "many").stderr
    assert [record["file"] for record in records()] == many
    finished = output.read_bytes()
    assert "(60 from the earlier run)" in run_snoot(*RESUME, "many").stderr
    assert output.read_bytes() == finished


def test_resuming_follows_the_library_and_loses_nothing(run_snoot, album):
    run_snoot("identify", "--fast", "album", "-o", "out.jsonl")
    first = records()
    shutil.copyfile(album / "c.jpg", album / "a.jpg")
    (album / "c.jpg").rename(album / "d.jpg")
    Path("out.jsonl").write_text("my own notes")
    assert "(1 from the earlier run)" in run_snoot(*RESUME, "album").stderr
    assert names() == ["a.jpg", "b.jpg", "d.jpg"]
    assert [r["subjects"] for r in records()] == [first[n]["subjects"] for n in (2, 1, 2)]
    assert Path("out.edited-1.jsonl").read_text() == "my own notes"

    run_snoot(*RESUME, album / "d.jpg")
    assert names() == ["d.jpg", "a.jpg", "b.jpg"]


def test_an_existing_output_is_never_mixed_or_destroyed(run_snoot, album):
    def refused(*arguments):
        before = Path("out.jsonl").read_bytes()
        message = run_snoot(*arguments, "album", status=2).stderr
        assert Path("out.jsonl").read_bytes() == before
        return message

    run_snoot(*RESUME, "album")
    assert "already exists" in refused("identify", "--fast", "-o", "out.jsonl")
    assert "other settings" in refused(*RESUME, "--top", "1")
    with closing(sqlite3.connect(".out.jsonl.resume")) as journal:
        journal.execute("PRAGMA user_version = 99")
    assert "newer snoot" in refused(*RESUME)
    Path(".out.jsonl.resume").unlink()
    assert "cannot be resumed" in refused(*RESUME)
