"""Folders of copies, sorted by breed or annotated. Nothing in them is ever replaced."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import count
from pathlib import Path

from pathvalidate import sanitize_filename

from snoot.outputs.changes import Change, attempt
from snoot.outputs.keywords import NAMED, ROOT, breed_label
from snoot.photos.decoding import read_photo
from snoot.photos.finding import OUTPUT_MARK, Shot
from snoot.records.errors import SnootError
from snoot.records.files import replacing
from snoot.records.results import Box, Result, Subject

ANNOTATED_SIDE = 2048
"""A photo with twice this on its short side, or more, is annotated at a reduced size."""
_STEM_BYTES = 200


class CopyFolder:
    """Gives each copy a name that no other file has, and the same name on every run."""

    def __init__(self, root: Path, dry_run: bool = False) -> None:
        self.root, self._dry_run = root, dry_run
        self._claimed: set[str] = set()

    def create(self, inputs: Sequence[str]) -> None:
        """A folder that holds nothing else is marked, so that later runs pass over it too."""
        if self.root.exists() and not self.root.is_dir():
            raise SnootError(f"{self.root} is a file, not a folder")
        if self.root.is_dir() and any(self.root.iterdir()):
            folders = filter(os.path.isdir, inputs)
            if not (self.root / OUTPUT_MARK).exists() and any(map(self.root.samefile, folders)):
                raise SnootError(f"{self.root} is being searched; name another folder for copies")
        elif not self._dry_run:
            self.root.mkdir(parents=True, exist_ok=True)
            note = "snoot passes over this folder when it searches the folders above it.\n"
            (self.root / OUTPUT_MARK).write_text(note, encoding="utf-8")

    def _claim(
        self,
        folder: Path,
        photo: Path,
        suffixes: Sequence[str],
        is_same: Callable[[int, Path], bool],
    ) -> list[Path]:
        """A path for each suffix, with one stem: each is free, or already holds that copy."""
        short = os.fsdecode(os.fsencode(photo.stem)[:_STEM_BYTES])
        tag = hashlib.sha256(os.fsencode(photo.absolute())).hexdigest()[:6]
        for number in count():
            stem = (photo.stem, f"{short}-{tag}", f"{short}-{tag}-{number}")[min(number, 2)]
            paths = [folder / f"{stem}{suffix}" for suffix in suffixes]
            keys = [str(path).casefold() for path in paths]
            if self._claimed.isdisjoint(keys) and all(
                not os.path.lexists(path) or (path.is_file() and is_same(n, path))
                for n, path in enumerate(paths)
            ):
                break
        self._claimed.update(keys)
        return paths

    def _put(self, target: Path, write: Callable[[Path], object]) -> bool:
        if os.path.lexists(target):
            return False
        if not self._dry_run:
            target.parent.mkdir(parents=True, exist_ok=True)
            write(target)
        return True


class Sorter(CopyFolder):
    """Copies photos, unless `link` is "hard" or "symbolic"."""

    def __init__(
        self,
        root: Path,
        link: str | None = None,
        min_probability: float | None = None,
        dry_run: bool = False,
    ) -> None:
        super().__init__(root, dry_run)
        self._link, self._min_probability = link, min_probability

    def sort(self, shot: Shot, result: Result, trust_dates: bool = False) -> list[Change]:
        """Put the shot in each of its dogs' folders.

        With `trust_dates`, a copy with the original's size and time is not read to compare it.
        """

        def is_same(number: int, copy: Path) -> bool:
            original = shot.files[number]
            try:
                return copy.samefile(original) or filecmp.cmp(original, copy, trust_dates)
            except OSError:
                return False

        changes = []
        for folder in dict.fromkeys(map(self._folder, result.dogs)):
            targets = self._claim(folder, shot.path, [f.suffix for f in shot.files], is_same)
            for original, target in zip(shot.files, targets, strict=True):
                put = partial(self._put, target, partial(self._transfer, original))
                changes.append(attempt("sorted", target, put))
        return [change for change in changes if change]

    def _folder(self, dog: Subject) -> Path:
        parent = self.root / NAMED if dog.name else self.root
        label = dog.name or breed_label(dog, self._min_probability) or ROOT
        safe = sanitize_filename(label, "_", platform="universal", max_len=_STEM_BYTES)
        return parent / (safe.lstrip(".") or "_")

    def _transfer(self, original: Path, target: Path) -> None:
        if self._link == "hard":
            target.hardlink_to(original.resolve())
        elif self._link == "symbolic":
            target.symlink_to(original.resolve())
        else:
            with replacing(target) as scratch:
                shutil.copyfile(original, scratch)
                status = original.stat()
                os.utime(scratch, ns=(status.st_atime_ns, status.st_mtime_ns))


class Annotator(CopyFolder):
    @staticmethod
    def draw(path: Path, result: Result) -> bytes:
        """The annotated photo as a JPEG, with no metadata. Thread-safe."""
        photo = read_photo(path, ANNOTATED_SIDE)
        scale = photo.image.width / photo.size[0]
        subjects = tuple(
            replace(subject, box=subject.box and Box(*(round(e * scale) for e in subject.box)))
            for subject in result.subjects
        )
        picture = replace(result, subjects=subjects, reopen=lambda: photo.image).annotated()
        buffer = BytesIO()
        # Full colour resolution keeps the edges of small letters sharp.
        picture.save(buffer, "JPEG", quality=90, subsampling=0)
        return buffer.getvalue()

    def keep(self, photo: Path, picture: bytes) -> tuple[Path, Change | None]:
        """Where the picture now is, and the change unless it was there already."""

        def is_same(_: int, copy: Path) -> bool:
            return copy.stat().st_size == len(picture) and copy.read_bytes() == picture

        def write(target: Path) -> None:
            with replacing(target) as scratch:
                scratch.write_bytes(picture)

        (target,) = self._claim(self.root, photo, [".jpg"], is_same)
        return target, attempt("annotated", target, partial(self._put, target, write))
