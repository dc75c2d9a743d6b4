"""The answers behind an output file, kept so that a run can be resumed.

Every run writes its output from the start, taking from here what is already known. However the
last run ended, and whatever the format, each photo is then in the output once.
"""

import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from snoot.records.errors import SnootError

VERSION = 1

_TABLES = f"""
BEGIN;
DROP TABLE IF EXISTS run;
DROP TABLE IF EXISTS photos;
CREATE TABLE run (settings TEXT NOT NULL, output_sha256 TEXT);
CREATE TABLE photos (
    id INTEGER PRIMARY KEY, key BLOB UNIQUE, stamp TEXT NOT NULL, record TEXT NOT NULL, copy BLOB
);
PRAGMA user_version = {VERSION};
"""
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
_START_AGAIN = "name another output, or pass --overwrite instead of --resume to start again"


class Entry(NamedTuple):
    key: str
    """The photo's absolute path, or its address."""
    stamp: str
    """Its size and time when it was read."""
    record: dict[str, Any]
    copy: str | None = None
    """The path of its annotated copy."""


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        (self._last_id,) = database.execute("SELECT coalesce(max(id), 0) FROM photos").fetchone()
        self._visited = bytearray(self._last_id + 1)
        self.set_aside: Path | None = None
        """Where an output that had been edited since the last run now is."""

    def visit(self, key: str, stamp: str | None) -> Entry | None:
        """The earlier run's entry, if the photo is unchanged."""
        if not self._last_id:
            return None
        query = "SELECT id, key, stamp, record, copy FROM photos WHERE key = ? AND id <= ?"
        row = self._database.execute(query, (os.fsencode(key), self._last_id)).fetchone()
        if row is None:
            return None
        self._visited[row[0]] = True
        return _entry(*row[1:]) if row[2] == stamp else None

    def unvisited(self) -> Iterable[Entry]:
        """What earlier runs knew of photos that this one has not come to."""
        query = "SELECT key, stamp, record, copy FROM photos WHERE id = ?"
        for number in range(1, self._last_id + 1):
            if not self._visited[number]:
                yield from (_entry(*row) for row in self._database.execute(query, (number,)))

    def add(self, entry: Entry) -> None:
        copy = entry.copy and os.fsencode(entry.copy)
        self._database.execute(
            "INSERT INTO photos (key, stamp, record, copy) VALUES (?, ?, ?, ?) ON CONFLICT (key)"
            " DO UPDATE SET stamp = excluded.stamp, record = excluded.record, copy = excluded.copy",
            (os.fsencode(entry.key), entry.stamp, json.dumps(entry.record), copy),
        )


def journal_path(output: Path) -> Path:
    output = output.resolve()
    return output.with_name(f".{output.name}.resume")


@contextmanager
def open_journal(output: Path, settings: str, resume: bool) -> Iterator[Journal]:
    """The journal of `output`, which the block may then write anew. It is empty unless resuming."""
    path = journal_path(output)
    resume = resume and output.exists()
    if resume and output.stat().st_size and not path.exists():
        raise SnootError(f"{output} cannot be resumed without {path.name}; {_START_AGAIN}")
    if not path.parent.is_dir():
        raise SnootError(f"{output}: there is no folder {output.parent}")
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            _lock(database)
            if not resume:
                _reset(database, settings)
            digest = _resume(database, output, settings)
            journal = Journal(database)
            if digest and digest != _sha256(output):
                journal.set_aside = _set_aside(output)
            database.execute("UPDATE run SET output_sha256 = NULL")
            try:
                yield journal
            finally:
                if output.exists():
                    database.execute("UPDATE run SET output_sha256 = ?", (_sha256(output),))
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise SnootError(f"another run is writing {output}") from error
        advice = "; delete it and start again" if error.sqlite_errorcode in _DAMAGED else ""
        raise SnootError(f"{path}: {error}{advice}") from error


def _lock(database: sqlite3.Connection) -> None:
    """Holding the lock keeps a second run out, and lets the log work on a network drive."""
    database.executescript(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
        "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT;"
    )


def _reset(database: sqlite3.Connection, settings: str) -> None:
    database.executescript(_TABLES)
    database.execute("INSERT INTO run (settings) VALUES (?)", (settings,))
    database.execute("COMMIT")


def _resume(database: sqlite3.Connection, output: Path, settings: str) -> str | None:
    """Check that the runs may be mixed. Gives the output's digest, if the last one ended well."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise SnootError(f"a newer snoot wrote {output}; upgrade to resume it")
    if not version:
        if output.stat().st_size:
            raise SnootError(f"the journal of {output} is empty; {_START_AGAIN}")
        _reset(database, settings)
    earlier, digest = database.execute("SELECT settings, output_sha256 FROM run").fetchone()
    if earlier != settings:
        raise SnootError(
            f"{output} was made with other settings, or another model or gallery; {_START_AGAIN}"
        )
    return str(digest) if digest and output.stat().st_size else None


def _entry(key: bytes, stamp: str, record: str, copy: bytes | None) -> Entry:
    return Entry(os.fsdecode(key), stamp, json.loads(record), os.fsdecode(copy) if copy else None)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _set_aside(output: Path) -> Path:
    names = (output.with_stem(f"{output.stem}.edited-{number}") for number in count(1))
    # A copy, since a run that found no output would start afresh.
    return Path(shutil.copy2(output, next(name for name in names if not name.exists())))
