import os

import pytest
from PIL import Image

from snoot.photos.finding import OUTPUT_MARK, PhotoFinder, Shot


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files(*names):
        for path in (tmp_path / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()

    return files


def found(*paths, **options):
    return [path.as_posix() for path in PhotoFinder(paths, **options)]


def test_extension_or_first_bytes_make_a_photo(make, tmp_path):
    make("a.HIF", "b.mpo", "c.apng", "sub/d.jpg", "._a.jpg", ".hid/e.jpg", "@eaDir/f.jpg", "g.txt")
    Image.new("RGB", (4, 4)).save("download", "PNG")
    (tmp_path / "cars").write_text("BMW, Audi and others")
    finder = PhotoFinder(["."])
    assert [p.as_posix() for p in finder] == ["a.HIF", "b.mpo", "c.apng", "download", "sub/d.jpg"]
    assert finder.passed_over == 5


def test_each_photo_comes_once(make):
    make("album/a.jpg", "album/b.jpg", "album/.c.jpg")
    both = ["album/a.jpg", "album/b.jpg"]
    assert found("album", "album", "album/a.jpg", ".") == both
    assert found("album/a.jpg", "./album/a.jpg", "album") == both
    assert found("album", "album/.c.jpg", "missing.jpg") == [*both, "album/.c.jpg", "missing.jpg"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege, and there are no FIFOs")
def test_loops_end_and_pipes_are_not_opened(make, tmp_path):
    make("album/a.jpg")
    (tmp_path / "album/up").symlink_to(tmp_path)
    (tmp_path / "album/self").symlink_to("self")
    (tmp_path / "album/broken.jpg").symlink_to("gone.jpg")
    os.mkfifo("album/pipe.jpg")
    assert found("album") == ["album/a.jpg", "album/broken.jpg"]


def test_a_raw_file_and_its_jpeg_are_one_shot(make, tmp_path):
    names = ["A.CR2", "a.jpg", "a.png", "b.nef", "c.HIF", "c.cr3", "other/b.jpg"]
    make(*names)
    expected = [("a.jpg", "A.CR2"), ("a.png",), ("b.nef",), ("c.HIF", "c.cr3"), ("other/b.jpg",)]
    for paths in (["."], names):
        shots = PhotoFinder(paths).shots()
        assert [tuple(file.as_posix() for file in shot.files) for shot in shots] == expected
    assert list(PhotoFinder([tmp_path / "A.CR2"]).shots()) == [Shot(tmp_path / "A.CR2")]


def test_our_own_output_is_searched_only_when_named(make, tmp_path):
    make("a.jpg", "sorted/Pug/a.jpg", f"sorted/{OUTPUT_MARK}")
    assert found(".") == ["a.jpg"]
    assert found("sorted") == ["sorted/Pug/a.jpg"]
    assert found("a.jpg", "sorted", "sorted/Pug/a.jpg", exclude=[tmp_path / "sorted"]) == ["a.jpg"]
