"""A spreadsheet of files and labels."""

import os
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

from snoot.photos.formats import photo_suffixes
from snoot.records.errors import SnootError
from snoot.tables.sheets import read_sheet
from snoot.workbench.data.listing import TRAIN, Entry, LeftOut, Listing, files_under, split_named

SHEET_SUFFIXES = (".csv", ".tsv")
COLUMNS = {
    "file": (
        *("path", "filename", "image", "filepath", "filepaths", "image path", "image name"),
        *("photo", "picture", "fname", "files", "image id", "id"),
    ),
    "label": ("class", "breed", "category", "labels", "class name", "target", "species"),
    "split": ("set", "subset", "data set", "partition"),
}


def list_sheet(sheet: Path) -> Listing:
    listing, finder = Listing(sheet.parent), _Finder(sheet.parent)
    rows = read_sheet(sheet, COLUMNS, optional=["split"])
    latest: dict[Path, tuple[int, Entry]] = {}
    for row in rows:
        place = f"{sheet.name}, line {row.line}"
        if not (row["file"] and row["label"]):
            missing = "label" if row["file"] else "file"
            listing.left_out.append(LeftOut(row["file"] or row["label"], f"no {missing} ({place})"))
            continue
        if not (split := split_named(row["split"]) if row["split"] else TRAIN):
            raise SnootError(f"{place}: the split is {row['split']!r}; use train, valid or test")
        found = finder.find(row["file"])
        if len(found) != 1:
            cause = "several files have this name; give its folder" if found else "no such file"
            listing.left_out.append(LeftOut(row["file"], f"{cause} ({place})", unreadable=True))
            continue
        if found[0] in latest:
            listing.leave_out(
                found[0], f"line {latest[found[0]][0]} is replaced by line {row.line}"
            )
        latest[found[0]] = row.line, Entry(found[0], row["label"], split)
    listing.entries = [entry for _, entry in latest.values()]
    for split, label in dict.fromkeys((entry.split, entry.label) for entry in listing.entries):
        listing.labels.setdefault(split, []).append(label)
    return listing


class _Finder:
    """Finds a file from the sheet's folder, from the current one, or by the end of its path."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def find(self, written: str) -> list[Path]:
        written = written.replace("\\", "/")
        for path in (self.root / written, Path(written)):
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on too long a name)
                return [path]
        parts = PurePosixPath(_folded(written)).parts
        # Only whole trailing folders may match: `cats/1.jpg` is never taken for `dogs/1.jpg`.
        return [
            path
            for path in self._by_name.get(parts[-1] if parts else "", [])
            if parts[:-1] == _folders(path)[len(_folders(path)) - len(parts) + 1 :]
        ]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in files_under(self.root, Listing(self.root)):
            if path.suffix.lower() in photo_suffixes():
                found[_folded(path.name)].append(path)
                found[_folded(path.stem)].append(path)
        return found


def _folders(path: Path) -> tuple[str, ...]:
    return tuple(map(_folded, path.parent.parts))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
