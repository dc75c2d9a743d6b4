"""Walk the paths that a user names, in a stable order."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from snoot.photos.formats import is_photo


class PhotoFinder:
    """Yields photos lazily, and counts in `passed_over` the files that are hidden or no photo.

    A path that is named outright, or a folder that cannot be listed, is yielded as it is, so that
    it gets a record with its cause.
    """

    def __init__(
        self, paths: Iterable[str | os.PathLike[str]], exclude: Iterable[Path] = ()
    ) -> None:
        self._paths = paths
        self._exclude = [folder.resolve() for folder in exclude]
        self.passed_over = 0

    def __iter__(self) -> Iterator[Path]:
        self.passed_over = 0
        visited = set(self._exclude)
        for path in map(Path, self._paths):
            if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
                yield from self._walk(path, visited)
            else:
                yield path

    def _walk(self, root: Path, visited: set[Path]) -> Iterator[Path]:
        pending = [root]
        while pending:
            folder = pending.pop()
            if (real := folder.resolve()) in visited:
                continue
            visited.add(real)
            try:
                entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            except OSError:
                yield folder
                continue
            subfolders = []
            for entry in entries:
                path = folder / entry.name
                shown = not entry.name.startswith(".")
                if shown and os.path.isdir(entry):  # noqa: PTH112
                    subfolders.append(path)
                elif shown and os.path.isfile(entry) and is_photo(path):  # noqa: PTH113
                    yield path
                else:
                    self.passed_over += 1
            pending += reversed(subfolders)
