"""The gallery's one SQLite file: its format, and transactions on it."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from snoot.records.errors import SnootError

APPLICATION_ID = int.from_bytes(b"SnGa")
FORMAT_VERSION = 1
WAIT_SECONDS = 120

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE state (revision TEXT NOT NULL);
INSERT INTO state VALUES ('');
CREATE TABLE dogs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT COLLATE NOCASE, number TEXT COLLATE NOCASE UNIQUE, status TEXT, place TEXT,
    date TEXT, notes TEXT, size TEXT, coat TEXT, breed TEXT);
CREATE INDEX dogs_by_name ON dogs (name);
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dog INTEGER NOT NULL REFERENCES dogs ON DELETE CASCADE,
    filed_as TEXT NOT NULL, file_hash BLOB, dogs_in_file INTEGER NOT NULL,
    picture_hash BLOB NOT NULL UNIQUE, breeds TEXT NOT NULL);
CREATE INDEX photos_by_dog ON photos (dog);
CREATE INDEX photos_by_file ON photos (file_hash);
CREATE TABLE pictures (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, jpeg BLOB NOT NULL);
CREATE TABLE vectors (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    embedder TEXT NOT NULL, vector BLOB NOT NULL);
CREATE INDEX vectors_by_embedder ON vectors (embedder)
"""


class Database:
    """Each transaction has its own connection, so threads and processes are treated alike.

    The journal stays in rollback mode: with a write-ahead log the gallery would be three files,
    and unsafe on the network drives that shelters share.
    """

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        if path.is_dir():
            raise SnootError(f"{path} is a folder, and a gallery is a file; name the gallery first")
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
            with self._connected("rwc") as sql:
                if _is_blank(sql):
                    sql.execute("BEGIN IMMEDIATE")
                    for statement in _SCHEMA.split(";") if _is_blank(sql) else ():
                        sql.execute(statement)
                    sql.commit()
        elif not path.exists():
            raise SnootError(f"{path}: no such gallery; `snoot gallery add` makes one")
        with self.reading():
            pass

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as sql:
            sql.execute("BEGIN")
            self._check_format(sql)
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are kept, or none."""
        with self._connected() as sql:
            sql.execute("PRAGMA foreign_keys = ON")
            sql.execute("PRAGMA secure_delete = ON")
            sql.execute("BEGIN IMMEDIATE")
            self._check_format(sql)
            yield sql
            if sql.total_changes:
                sql.execute("UPDATE state SET revision = ?", (secrets.token_hex(8),))
            sql.commit()

    @contextmanager
    def _connected(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        # An empty authority keeps a Windows share's server in the path, where SQLite wants it.
        uri = self.path.absolute().as_uri()
        uri = uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
        try:
            with closing(
                sqlite3.connect(f"{uri}?mode={mode}", WAIT_SECONDS, isolation_level=None, uri=True)
            ) as sql:
                yield sql
        except sqlite3.Error as error:
            foreign = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB
            cause = "not a snoot gallery" if foreign else f"cannot use the gallery: {error}"
            raise SnootError(f"{self.path}: {cause}") from error

    def _check_format(self, sql: sqlite3.Connection) -> None:
        if sql.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise SnootError(f"{self.path}: not a snoot gallery")
        version = sql.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise SnootError(
                f"{self.path}: this gallery has format {version}, and this snoot reads up to"
                f" {FORMAT_VERSION}; upgrade snoot"
            )


def revision(sql: sqlite3.Connection) -> str:
    """Changes with every change to the gallery."""
    return str(sql.execute("SELECT revision FROM state").fetchone()[0])


def _is_blank(sql: sqlite3.Connection) -> bool:
    return not sql.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
