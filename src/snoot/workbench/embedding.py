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
from snoot.models.classifier import Part
from snoot.models.cores import ordered_map
from snoot.models.encoder import Floats
from snoot.photos.decoding import read_image
from snoot.records.errors import PhotoError, SnootError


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
    encoder: Part, paths: Iterable[Path], view: View = WHOLE
) -> Iterator[Floats | PhotoError]:
    """Each file's embedding, or why it has none, in order. An interrupted run keeps its work."""

    def embed(path: Path, key: bytes) -> bytes:
        image = view.change(read_image(path, encoder.side), int.from_bytes(key[:4]))
        return encoder.embed(image).tobytes()

    for found in remembered(f"{encoder.fingerprint}/{view.name}", embed, paths):
        yield found if isinstance(found, PhotoError) else np.frombuffer(found.value, np.float32)


class Remembered(NamedTuple):
    key: bytes
    value: bytes


def remembered(
    variant: str, compute: Callable[[Path, bytes], bytes], paths: Iterable[Path]
) -> Iterator[Remembered | PhotoError]:
    """`compute(path, content_key)` for each file, on every core, unless the cache has it."""
    lock = threading.Lock()

    def find(path: Path) -> Remembered | PhotoError:
        try:
            key = content_key(path)
            with lock:
                query = "SELECT vector FROM embeddings WHERE variant = ? AND content = ?"
                row = database.execute(query, (variant, key)).fetchone()
            if row:
                return Remembered(key, row[0])
            value = compute(path, key)
        except PhotoError as error:
            return PhotoError(str(error))  # Without the traceback, which holds the pixels.
        with lock:
            insert = "INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?)"
            database.execute(insert, (variant, key, value))
        return Remembered(key, value)

    path = cache_folder() / "embeddings.sqlite"
    try:
        with closing(_open_cache(path)) as database:
            yield from ordered_map(find, paths)
    except sqlite3.Error as error:
        raise SnootError(f"{path}: {error}. It is only a cache, and safe to delete.") from error


def _open_cache(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    database.executescript(
        """PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS embeddings
            (variant TEXT, content BLOB, vector BLOB, UNIQUE (variant, content));"""
    )
    return database
