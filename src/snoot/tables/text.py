"""A user's text file, in whatever encoding it was saved."""

from pathlib import Path

from snoot.records.errors import SnootError

MOST_BYTES = 256 * 2**20
# Among all code pages, a short list with a few accents is more often misread than not.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]


def read_text(path: Path) -> str:
    import chardet  # Most runs read no list, and start sooner without it.

    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise SnootError(f"{path}: {error.strerror}") from error
    if len(data) > MOST_BYTES:
        raise SnootError(f"{path}: larger than the limit of {MOST_BYTES // 2**20} MiB for a list")
    encoding = chardet.detect(data, max_bytes=MOST_BYTES, include_encodings=ENCODINGS)["encoding"]
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeError as error:
        raise SnootError(f"{path}: not text in a known encoding; save it as UTF-8") from error
