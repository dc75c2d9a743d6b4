"""A user's text file, in whatever encoding it was saved."""

from pathlib import Path

from charset_normalizer import from_bytes

from snoot.records.errors import SnootError

MOST_BYTES = 256 * 2**20
# Among all code pages, a short list with a few accents is more often misread than not.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise SnootError(f"{path}: {error.strerror}") from error
    if len(data) > MOST_BYTES:
        raise SnootError(f"{path}: larger than the limit of {MOST_BYTES // 2**20} MiB for a list")
    decoded = from_bytes(data, cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise SnootError(
            f"{path}: not a text file in a known encoding; save it as UTF-8 or CSV UTF-8"
        )
    return str(decoded)
