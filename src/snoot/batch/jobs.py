"""The photos of a run: in folders, in a list, or in object storage."""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from snoot.photos.finding import PhotoFinder, Shot, is_hidden_name, pair_with_raws
from snoot.photos.formats import photo_suffixes
from snoot.records.errors import PhotoError, SnootError

if TYPE_CHECKING:
    from pyarrow.fs import FileSystem

_ADDRESS = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)


class Job(NamedTuple):
    file: str
    """As the record names it."""
    key: str
    """The same from any working folder."""
    stamp: str | None
    """Changes when the photo does. None if it is no readable file."""
    shot: Shot | None = None
    """None in object storage."""


def is_address(path: str) -> bool:
    return bool(_ADDRESS.match(path))


def stamp_of(path: str | Path) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return f"{status.st_size} {status.st_mtime_ns}" if stat.S_ISREG(status.st_mode) else None


def key_of(path: Path) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (Path.absolute keeps "..")


def parse_paths(text: str) -> list[str]:
    """One path a line, perhaps in quotes as Windows copies them; or paths that end in NUL."""
    if "\0" in text:
        return list(filter(None, text.split("\0")))
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    tidy = (line if os.path.lexists(line) else line.strip().strip('"') for line in lines)
    return list(filter(None, tidy))


def find_jobs(paths: Sequence[str], exclude: Iterable[Path] = ()) -> "FolderJobs | StorageJobs":
    addresses = list(filter(is_address, paths))
    if addresses and len(addresses) < len(paths):
        raise SnootError("give either folders or addresses such as s3://bucket/album, not both")
    return StorageJobs(addresses) if addresses else FolderJobs(paths, exclude)


class FolderJobs:
    """Found lazily, so that the first result waits for no walk of the library."""

    def __init__(self, paths: Sequence[str], exclude: Iterable[Path] = ()) -> None:
        self._paths, self._exclude = paths, list(exclude)
        self._finder = PhotoFinder(paths, self._exclude)

    @property
    def passed_over(self) -> int:
        return self._finder.passed_over

    def count(self) -> int:
        return sum(1 for _ in PhotoFinder(self._paths, self._exclude))

    def source(self, job: Job) -> Path:
        return Path(job.file)

    def __iter__(self) -> Iterator[Job]:
        for shot in self._finder.shots():
            yield Job(str(shot.path), key_of(shot.path), stamp_of(shot.path), shot)


class StorageJobs:
    """The photos under addresses such as `s3://bucket/album`, known by their extensions."""

    def __init__(self, addresses: Sequence[str]) -> None:
        self.passed_over = 0
        self.places: dict[str, str] = {}
        """Each job's key, and its path in `filesystem`."""
        self._jobs: list[Job] = []
        self.filesystem: FileSystem = None
        for address in addresses:
            try:
                self._list(address)
            except (OSError, ValueError) as error:
                raise SnootError(f"{address}: {error}") from error

    def count(self) -> int:
        return len(self._jobs)

    def source(self, job: Job) -> bytes:
        try:
            with self.filesystem.open_input_stream(self.places[job.key]) as stream:
                return bytes(stream.read())
        except OSError as error:
            raise PhotoError(str(error)) from error

    def __iter__(self) -> Iterator[Job]:
        return iter(self._jobs)

    def _list(self, address: str) -> None:
        from pyarrow.fs import FileSelector, FileSystem, FileType

        filesystem, root = FileSystem.from_uri(address)
        if self.filesystem is not None and not filesystem.equals(self.filesystem):
            raise SnootError(f"{address} is in another store than the first address; run it apart")
        self.filesystem = filesystem
        found = [filesystem.get_file_info(root)]
        if found[0].type != FileType.File:
            listed = filesystem.get_file_info(FileSelector(root, recursive=True))
            files = [info for info in listed if info.type == FileType.File]
            found = [info for info in files if _is_shown_photo(info.path[len(root) :])]
            self.passed_over += len(files) - len(found)
        infos = {PurePosixPath(info.path): info for info in found}
        # In the order of a folder's walk: its files, and then its subfolders.
        ordered = sorted(infos, key=lambda path: (path.parent.parts, path.name))
        for path, _ in pair_with_raws(ordered):
            info = infos[path]
            name = f"{address.partition('://')[0]}://{info.path}"
            if name not in self.places:
                self.places[name] = info.path
                self._jobs.append(Job(name, name, f"{info.size} {info.mtime_ns}"))


def _is_shown_photo(relative: str) -> bool:
    path = PurePosixPath(relative)
    return path.suffix.lower() in photo_suffixes() and not any(map(is_hidden_name, path.parts))
