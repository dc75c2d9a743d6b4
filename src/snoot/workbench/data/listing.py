"""What a folder, zip or spreadsheet says that it holds, before any photo is opened."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from snoot.photos.finding import is_hidden_name
from snoot.records.names import name_key

TRAIN, VALID, TEST = SPLITS = ("train", "valid", "test")
_SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["valid", "val", "validation", "dev"], VALID),
    **dict.fromkeys(["test", "testing"], TEST),
}
# What operating systems leave in folders and zips, beside hidden files.
_LITTER = frozenset({"__macosx", "thumbs.db", "desktop.ini"})


class Entry(NamedTuple):
    path: Path
    label: str
    split: str


class LeftOut(NamedTuple):
    file: str
    cause: str
    unreadable: bool = False
    """It was meant as a photo, unlike a stray file."""


@dataclass
class Listing:
    root: Path
    """Files are named from here in messages and reports."""
    entries: list[Entry] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)
    """Each split's class names as they are spelt there, those of empty folders too."""
    left_out: list[LeftOut] = field(default_factory=list)

    def name(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def leave_out(self, path: Path, cause: str, unreadable: bool = False) -> None:
        self.left_out.append(LeftOut(self.name(path), cause, unreadable))


def split_named(name: str) -> str | None:
    """The split that `Validation`, `test_set` or `seg_train` stands for."""
    words = name.replace("-", "_").replace(" ", "_").split("_")
    found = {_SPLIT_NAMES[key] for key in map(name_key, words) if key in _SPLIT_NAMES}
    return found.pop() if len(found) == 1 else None


def contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's subfolders and files, in order, without hidden ones."""
    folders: list[Path] = []
    files: list[Path] = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not is_hidden_name(entry.name) and entry.name.lower() not in _LITTER:
            if entry.is_dir():
                folders.append(folder / entry.name)
            elif entry.is_file() or not Path(entry).exists():  # A broken link, but no pipe.
                files.append(folder / entry.name)
    return folders, files


def files_under(root: Path, listing: Listing) -> Iterator[Path]:
    pending, visited = [root], {listing.root.resolve()} - {root.resolve()}
    while pending:
        folder = pending.pop()
        if (real := folder.resolve()) in visited:
            continue
        visited.add(real)
        try:
            folders, files = contents(folder)
        except OSError as error:
            listing.leave_out(folder, str(error.strerror), unreadable=True)
            continue
        yield from files
        pending += reversed(folders)
