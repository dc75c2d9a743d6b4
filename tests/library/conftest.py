import json
import os
import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def dog_photos(data):
    return sorted((data / "breeds/udacity-test-full-size").rglob("*.jpg"))


@pytest.fixture
def album(dog_photos, tmp_path, monkeypatch):
    """Three dogs in `album`, in the working folder."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "album"
    folder.mkdir()
    for name, photo in zip("abc", dog_photos, strict=False):
        shutil.copyfile(photo, folder / f"{name}.jpg")
    return folder


@pytest.fixture
def many(data, tmp_path, monkeypatch):
    """Enough photos in `many` for a run to be stopped halfway."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "many").mkdir()
    for number, photo in enumerate(sorted((data / "breeds/pets").glob("*/*"))[:60]):
        shutil.copyfile(photo, tmp_path / f"many/{number:02}{photo.suffix}")
    return sorted(os.path.join("many", name) for name in os.listdir("many"))  # noqa: PTH118, PTH208


@pytest.fixture
def start_identify():
    """Starts `snoot identify --fast` without waiting for it."""
    started = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "snoot", "identify", "--fast", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, encoding="utf-8", **pipes | options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def exiftool():
    if not shutil.which("exiftool"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("exiftool is not installed")

    def read(path):
        command = ["exiftool", "-json", "-G1", "-struct", "-n", path]
        (tags,) = json.loads(subprocess.check_output(command))
        about_file = ("System:", "File:", "SourceFile", "ExifTool:ExifToolVersion")
        return {name: value for name, value in tags.items() if not name.startswith(about_file)}

    return read
