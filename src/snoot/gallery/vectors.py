"""The stored embeddings. Each names its embedder, and is read only by the same one."""

from sqlite3 import Connection

import numpy as np

from snoot.gallery.database import Database
from snoot.gallery.index import Index
from snoot.gallery.projection import DIMENSIONS, shipped_projection
from snoot.gallery.sightings import Spotter
from snoot.models.cores import ordered_map
from snoot.models.encoder import Floats
from snoot.records.errors import PhotoError, SnootError

STORED = np.dtype("<f2")
REFRESH_BATCH = 64
_ROWS = "SELECT dog, photo, vector FROM photos JOIN vectors ON photo = id WHERE +embedder = ?"


def store_vector(sql: Connection, embedder: str, photo: int, vector: Floats) -> None:
    sql.execute(
        "INSERT OR REPLACE INTO vectors SELECT id, ?, ? FROM photos WHERE id = ?",
        (embedder, vector.astype(STORED).tobytes(), photo),
    )


def _matrix(rows: list[tuple[int, int, bytes]]) -> Floats:
    stored = np.frombuffer(b"".join(row[2] for row in rows), STORED)
    return stored.reshape(-1, DIMENSIONS + 1).astype(np.float32)


def vectors_of(sql: Connection, embedder: str, dog: int | None) -> Floats:
    return _matrix(sql.execute(f"{_ROWS} AND dog = ?", (embedder, dog)).fetchall())


def load_index(sql: Connection, embedder: str) -> Index:
    rows = sql.execute(f"{_ROWS} ORDER BY dog, id", (embedder,)).fetchall()
    dogs, photos = (np.array([row[column] for row in rows], np.int64) for column in (0, 1))
    return Index(dogs, photos, _matrix(rows), shipped_projection().bar)


def count_stale(sql: Connection, embedder: str) -> int:
    query = "SELECT count(*) FROM vectors WHERE embedder < ? OR embedder > ?"
    return int(sql.execute(query, (embedder, embedder)).fetchone()[0])


def refresh(database: Database, spotter: Spotter) -> None:
    """Embed again whatever another embedder stored. An interrupted run keeps its work."""
    embedder = spotter.embedder.fingerprint
    query = """SELECT photo, jpeg FROM vectors JOIN pictures USING (photo)
        WHERE embedder < ? OR embedder > ? LIMIT ?"""

    def embed(row: tuple[int, bytes]) -> tuple[int, Floats]:
        try:
            return row[0], spotter.embed(row[1])
        except PhotoError as error:
            raise SnootError(
                f"{database.path}: photo {row[0]} is damaged ({error});"
                f" remove it with `snoot gallery remove GALLERY --photo {row[0]}`"
            ) from error

    while True:
        with database.reading() as sql:
            stale = sql.execute(query, (embedder, embedder, REFRESH_BATCH)).fetchall()
        if not stale:
            return
        fresh = list(ordered_map(embed, stale))
        with database.writing() as sql:
            for photo, vector in fresh:
                store_vector(sql, embedder, photo, vector)
