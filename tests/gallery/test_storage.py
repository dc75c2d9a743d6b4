import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from snoot import SnootError
from snoot.gallery.gallery import Gallery

WRITER = """
import sys
from snoot.gallery.details import Details
from snoot.gallery.gallery import Gallery
from snoot.gallery.offers import Offer
gallery = Gallery(sys.argv[1], create=True)
numbers = [f"{owner}{n}" for n in range(15) for owner in (sys.argv[2], "shared")]
list(gallery.add_all(Offer(Details(number=n), [], keep_without_photos=True) for n in numbers))
"""
HALF_WRITER = """
import pathlib, sys
from snoot.gallery.database import Database
with Database(pathlib.Path(sys.argv[1]), False).writing() as sql:
    sql.execute("PRAGMA cache_size = 1")  # Makes the changes reach the file before any commit.
    sql.execute("DELETE FROM dogs")
    print("halfway", flush=True)
    input()
"""


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as sql:
        return sql.execute(statement).fetchall()


def test_two_writers_lose_and_double_nothing(tmp_path):
    path = tmp_path / "dogs.db"
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, who]) for who in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(Gallery(path).dogs()) == 45
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_mid_write_loses_nothing(gallery):
    dogs, picture, content = gallery.dogs(), gallery.picture(1), gallery.path.read_bytes()
    command = [sys.executable, "-c", HALF_WRITER, gallery.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline().strip() == b"halfway"
        writer.kill()
    assert gallery.path.read_bytes() != content
    assert (gallery.dogs(), gallery.picture(1)) == (dogs, picture)


def test_removing_a_dog_erases_its_photos(gallery, faces):
    gallery.edit(1, notes="owner's phone")
    assert gallery.match(faces["Rex"][0]).matches[0].dog.id == 1
    pixels = gallery.picture(1)[-200:-150]
    assert pixels in gallery.path.read_bytes()
    gallery.remove(1)
    assert not any(trace in gallery.path.read_bytes() for trace in (pixels, b"owner's phone"))
    assert {match.dog.id for match in gallery.match(faces["Rex"][0]).matches} == {2, 3}


def test_one_wrong_id_removes_nothing(gallery):
    with pytest.raises(SnootError, match="no dog with id"):
        gallery.remove(1, 2**70, photos=[3])
    assert [len(dog.photos) for dog in gallery.dogs()] == [2, 2, 2]


def test_another_encoders_vectors_are_replaced(gallery, faces):
    before = gallery.match(faces["Rex"][2])
    execute(gallery.path, "UPDATE vectors SET embedder = 'old', vector = x'0102' WHERE photo < 3")
    reopened = Gallery(gallery.path)
    assert reopened.stale_photos() == 2
    assert reopened.match(faces["Rex"][2]) == before
    assert reopened.stale_photos() == 0


def test_a_newer_format_is_refused(gallery):
    execute(gallery.path, "PRAGMA user_version = 99")
    with pytest.raises(SnootError, match="format 99"):
        Gallery(gallery.path, create=True)


def test_other_files_are_refused_and_left_alone(tmp_path, faces):
    photo, database = tmp_path / "photo.jpg", tmp_path / "other.db"
    photo.write_bytes(faces["Rex"][0].read_bytes())
    execute(database, "CREATE TABLE accounts (name)")
    for path in (photo, database):
        content = path.read_bytes()
        with pytest.raises(SnootError, match="not a snoot gallery"):
            Gallery(path, create=True)
        assert path.read_bytes() == content
    with pytest.raises(SnootError, match="no such gallery"):
        Gallery(tmp_path / "absent.db")
