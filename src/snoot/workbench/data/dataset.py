"""Labelled photos that are known to open, with their sizes and their copies."""

import os
import shutil
import struct
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from snoot.breeds.lists import choose_classes
from snoot.photos.decoding import read_photo
from snoot.records.errors import PhotoError, SnootError
from snoot.records.names import name_key
from snoot.tables.text import read_text
from snoot.workbench.data.copies import SKETCH_SIDE, group_copies, sketch
from snoot.workbench.data.folders import list_folder, unpack
from snoot.workbench.data.labels import match_classes, name_classes
from snoot.workbench.data.listing import LeftOut, Listing
from snoot.workbench.data.spreadsheets import list_sheet
from snoot.workbench.embedding import remembered
from snoot.workbench.watching import SILENT, Watcher

Location = str | os.PathLike[str]
Labels = NDArray[np.intp]
MOST_NAMED = 20
_SIZE = struct.Struct("<II")


@dataclass(frozen=True, slots=True)
class Example:
    path: Path
    name: str
    """Its path within the data."""
    label: int
    split: str
    size: tuple[int, int]
    content: bytes
    """A hash of the file."""
    group: int
    """Shared by the copies of one photo."""

    @property
    def short_hash(self) -> int:
        return int.from_bytes(self.content[:8])


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    source: str
    classes: tuple[str, ...]
    examples: tuple[Example, ...]
    """By class and content, so that no result depends on how the files are named or listed."""
    left_out: tuple[LeftOut, ...]

    def split(self, name: str) -> list[Example]:
        return [example for example in self.examples if example.split == name]

    def __repr__(self) -> str:
        return f"<{self.source}: {len(self.examples):,} photos of {len(self.classes):,} classes>"


def labels_of(examples: Iterable[Example]) -> Labels:
    return np.array([example.label for example in examples], np.intp)


def some_of(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def load_dataset(
    data: Location | Dataset,
    *,
    classes: Location | Sequence[str] | None = None,
    test: Location | None = None,
    watcher: Watcher = SILENT,
) -> Dataset:
    """Read a folder of class folders, a zip, or a CSV of files and labels.

    `classes` keeps only some: their names, a file with one a line, or a folder of class folders.
    `test` is other data to stand as the test split.
    """
    if isinstance(data, Dataset):
        if classes is not None or test is not None:
            raise SnootError("pass `classes` and `test` to load_dataset, which made this data set")
        return data
    scratch = Path(tempfile.mkdtemp(prefix="snoot-"))
    try:
        listing = _list(Path(data), scratch / "data")
        if test is not None:
            _replace_test_split(listing, _list(Path(test), scratch / "test"))
        dataset = _survey(os.fspath(data), listing, classes, watcher)
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    # An unpacked zip lasts as long as the data set.
    weakref.finalize(dataset, shutil.rmtree, scratch, ignore_errors=True)
    return dataset


def _list(path: Path, scratch: Path) -> Listing:
    if path.is_dir():
        return list_folder(path)
    if not path.is_file():
        raise SnootError(f"{path}: no such file or folder")
    if path.suffix.lower() != ".zip":
        return list_sheet(path)
    scratch.mkdir()
    unpack(path, scratch)
    return list_folder(scratch)


def _replace_test_split(listing: Listing, other: Listing) -> None:
    split = "test" if "test" in other.labels else next(iter(other.labels), None)
    if split is None:
        raise SnootError(f"{other.root}: the test data holds no class folders")
    listing.entries = [entry for entry in listing.entries if entry.split != "test"]
    listing.entries += [e._replace(split="test") for e in other.entries if e.split == split]
    listing.labels["test"] = other.labels[split]
    listing.left_out += other.left_out


def _survey(
    source: str, listing: Listing, wanted: Location | Sequence[str] | None, watcher: Watcher
) -> Dataset:
    class_of = name_classes(listing.labels.values())
    classes = sorted(set(class_of.values()), key=lambda name: (name_key(name), name))
    classes = classes if wanted is None else _subset(classes, wanted)
    places = {name: place for place, name in enumerate(classes)}
    entries = [entry for entry in listing.entries if class_of[entry.label] in places]
    surveyed = remembered("survey-1", _measure, (entry.path for entry in entries))
    readable = []
    for found, entry in zip(watcher.track(surveyed, "Reading", len(entries)), entries, strict=True):
        if isinstance(found, PhotoError):
            listing.leave_out(entry.path, str(found), unreadable=True)
        else:
            readable.append((entry, found))
    _name_left_out(listing.left_out, watcher)
    if not readable:
        raise SnootError(
            f"{source}: found no labelled photos. Put each class's photos in a folder of its own,"
            " or list them in a CSV with the columns file and label."
        )
    groups = group_copies([found.value[_SIZE.size :] for _, found in readable])
    examples = [
        Example(
            path,
            listing.name(path),
            places[class_of[label]],
            split,
            _SIZE.unpack_from(value),
            key,
            group,
        )
        for ((path, label, split), (key, value)), group in zip(readable, groups, strict=True)
    ]
    examples.sort(key=lambda example: (example.label, example.content, example.name))
    return Dataset(source, tuple(classes), tuple(examples), tuple(listing.left_out))


def _measure(path: Path, _: bytes) -> bytes:
    photo = read_photo(path, 6 * SKETCH_SIDE)
    return _SIZE.pack(*photo.size) + sketch(photo.image)


def _name_left_out(left_out: list[LeftOut], watcher: Watcher) -> None:
    for file, cause, _ in sorted(left_out, key=lambda item: not item.unreadable)[:MOST_NAMED]:
        watcher.note(f"Left out {file}: {cause}")
    if left_out[MOST_NAMED:]:
        watcher.note(f"Left out {len(left_out) - MOST_NAMED:,} more; --format json lists them all.")


def _subset(classes: list[str], wanted: Location | Sequence[str]) -> list[str]:
    if not isinstance(wanted, str | os.PathLike):
        names = list(wanted)
    elif Path(wanted).is_dir():
        names = [name for split in list_folder(Path(wanted)).labels.values() for name in split]
    else:
        names = [name for line in read_text(Path(wanted)).splitlines() if (name := line.strip())]
        if None in match_classes(names, classes):  # A list with a title, or with breeds' aliases.
            names = sorted(choose_classes(Path(wanted), classes))
    places = match_classes(names, classes)
    if unknown := [name for name, place in zip(names, places, strict=True) if place is None]:
        raise SnootError(f"the data has no class named {some_of(unknown)}")
    kept = set(places)
    return [name for place, name in enumerate(classes) if place in kept]
