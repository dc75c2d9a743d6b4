"""Embeddings of files, cached by their content."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from snoot.models.cache import cache_folder
from snoot.models.cores import ordered_map
from snoot.models.encoder import Encoder, Floats
from snoot.photos.decoding import read_image
from snoot.records.errors import PhotoError


class View(NamedTuple):
    """A changed copy of a photo. `change` also gets a seed that is made from the file's content."""

    name: str
    change: Callable[[Image.Image, int], Image.Image]


WHOLE = View("whole", lambda image, _: image)


def content_key(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()[:16]
    except OSError as error:
        raise PhotoError(error.strerror) from error


def embed_files(
    encoder: Encoder, paths: Iterable[Path], view: View = WHOLE
) -> Iterator[Floats | PhotoError]:
    """Each file's embedding, or why it has none, in order. An interrupted run keeps its work."""
    variant = f"{encoder.fingerprint}/{view.name}"
    lock = threading.Lock()

    def embed(path: Path) -> Floats | PhotoError:
        try:
            key = content_key(path)
            with lock:
                query = "SELECT vector FROM embeddings WHERE variant = ? AND content = ?"
                row = database.execute(query, (variant, key)).fetchone()
            if row:
                return np.frombuffer(row[0], np.float32)
            image = view.change(read_image(path, encoder.side), int.from_bytes(key[:4]))
        except PhotoError as error:
            return error
        vector = encoder.embed(image)
        with lock:
            insert = "INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?)"
            database.execute(insert, (variant, key, vector.tobytes()))
        return vector

    with closing(_open_cache()) as database:
        yield from ordered_map(embed, paths)


def _open_cache() -> sqlite3.Connection:
    cache_folder().mkdir(parents=True, exist_ok=True)
    path = cache_folder() / "embeddings.sqlite"
    database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    database.executescript(
        """PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS embeddings
            (variant TEXT, content BLOB, vector BLOB, UNIQUE (variant, content));"""
    )
    return database
