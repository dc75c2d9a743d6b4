"""Hand an upload to code that reads bytes or files, and keep nothing afterwards."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import UploadFile

from snoot.photos.formats import is_raw
from snoot.photos.rereading import rereading


@contextmanager
def on_disk(upload: UploadFile, name: str) -> Iterator[Path]:
    """The upload as a private, temporary file. `name` is ours, never the sender's."""
    with TemporaryDirectory(prefix="snoot-") as folder:
        path = Path(folder, name)
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        yield path


@contextmanager
def photo_source(upload: UploadFile) -> Iterator[bytes | Path]:
    name = Path(upload.filename or "")
    # The decoder knows a camera RAW file by its extension, which bytes do not have.
    if is_raw(name):
        with on_disk(upload, f"photo{name.suffix}") as path:
            yield path
    else:
        with rereading():
            yield upload.file.read()
