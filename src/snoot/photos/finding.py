"""Walk the paths that a user names, in a stable order."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar

from snoot.photos.formats import JPEG_SUFFIXES, TWIN_SUFFIXES, is_photo, is_raw

AnyPath = TypeVar("AnyPath", bound=PurePath)

OUTPUT_MARK = ".snoot-output"
"""A folder that holds this file holds our own copies, and is searched only if it is named."""
# Synology drives keep thumbnails in the second, beside every photo.
_HIDDEN_STARTS = (".", "@eaDir")


class Shot(NamedTuple):
    """The file to read, and the RAW files that the camera saved with it."""

    path: Path
    raws: tuple[Path, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path, *self.raws)


def is_hidden_name(name: str) -> bool:
    return name.startswith(_HIDDEN_STARTS)


def pair_with_raws(paths: Sequence[AnyPath]) -> Iterator[tuple[AnyPath, tuple[AnyPath, ...]]]:
    """Each path with its RAW twins. A RAW file stands alone only if it has no JPEG or HEIF."""

    def shot(path: AnyPath) -> tuple[AnyPath, str]:
        return path.parent, path.stem.casefold()

    raws: dict[tuple[AnyPath, str], list[AnyPath]] = {}
    for path in filter(is_raw, paths):
        raws.setdefault(shot(path), []).append(path)
    twins = [p for p in paths if raws and p.suffix.lower() in TWIN_SUFFIXES and shot(p) in raws]
    twins.sort(key=lambda path: path.suffix.lower() not in JPEG_SUFFIXES)
    paired = {path: tuple(raws.pop(shot(path), ())) for path in twins}
    for path in paths:
        if not (paired and is_raw(path)) or shot(path) in raws:
            yield path, paired.get(path, ()) if paired else ()


class PhotoFinder:
    """Yields each photo once, lazily, and counts in `passed_over` what is hidden or no photo.

    A path that is named outright, or a folder that cannot be listed, is yielded as it is, so that
    it gets a record with its cause. The folders in `exclude` are not searched.
    """

    def __init__(
        self, paths: Iterable[str | os.PathLike[str]], exclude: Iterable[Path] = ()
    ) -> None:
        self._paths = list(paths)
        self._exclude = [_real(folder) for folder in exclude]
        self.passed_over = 0

    def __iter__(self) -> Iterator[Path]:
        return (shot.path for shot in self.shots())

    def shots(self) -> Iterator[Shot]:
        self.passed_over = 0
        visited = set(self._exclude)
        named: set[tuple[Path, str]] = set()
        ours = [folder for folder in self._exclude if os.path.lexists(folder / OUTPUT_MARK)]
        real = cache(_real)
        for path, raws in pair_with_raws([Path(path) for path in self._paths]):
            folder = real(path.parent)
            if any((folder / path.name).is_relative_to(output) for output in ours):
                self.passed_over += 1
            elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a very long name)
                yield from self._walk(path, visited, named)
            elif (folder, path.name) not in named:
                named.update((folder, file.name) for file in (path, *raws))
                walked = folder in visited and folder not in self._exclude
                if not (walked and _would_be_found(path)):
                    yield Shot(path, raws)

    def _walk(self, root: Path, visited: set[Path], named: set[tuple[Path, str]]) -> Iterator[Shot]:
        pending = [root]
        while pending:
            folder = pending.pop()
            if (real := _real(folder)) in visited:
                continue
            if folder is not root and os.path.lexists(folder / OUTPUT_MARK):
                self.passed_over += 1
                continue
            visited.add(real)
            try:
                photos, subfolders = self._list(folder)
            except OSError:
                yield Shot(folder)
                continue
            for path, raws in pair_with_raws(photos):
                if not named or (real, path.name) not in named:
                    yield Shot(path, raws)
            pending += reversed(subfolders)

    def _list(self, folder: Path) -> tuple[list[Path], list[Path]]:
        photos, subfolders = [], []
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            path = folder / entry.name
            try:
                hidden = _is_hidden(entry)
                is_folder = entry.is_dir()
                # A broken link to a photo gets a record; a pipe or device is never opened.
                is_file = entry.is_file() or (entry.is_symlink() and not path.exists())
            except OSError:  # A link that leads to itself.
                hidden = True
            if not hidden and is_folder:
                subfolders.append(path)
            elif not hidden and is_file and is_photo(path):
                photos.append(path)
            else:
                self.passed_over += 1
        return photos, subfolders


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.


def _would_be_found(path: Path) -> bool:
    return not is_hidden_name(path.name) and os.path.isfile(path) and is_photo(path)  # noqa: PTH113


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    # Only Windows has the attribute, and there the listing already holds it.
    status = entry.stat(follow_symlinks=False) if os.name == "nt" else None
    attributes = getattr(status, "st_file_attributes", 0)
    return is_hidden_name(entry.name) or bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)
