"""A user's text file, in whatever encoding it was saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from snoot.records.errors import SnootError

MOST_BYTES = 256 * 2**20


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise SnootError(f"{path}: {error.strerror}") from error
    if len(data) > MOST_BYTES:
        raise SnootError(f"{path}: larger than the limit of {MOST_BYTES // 2**20} MiB for a list")
    decoded = from_bytes(data).best()
    if decoded is None:
        raise SnootError(f"{path}: not a text file; save it as plain text or CSV")
    return str(decoded)
