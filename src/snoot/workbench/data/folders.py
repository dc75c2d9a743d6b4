"""A folder for each class, perhaps inside `train`, `valid` and `test`, perhaps in a zip."""

import shutil
import zipfile
import zlib
from pathlib import Path

import chardet

from snoot.photos.formats import is_photo
from snoot.records.errors import SnootError
from snoot.workbench.data.listing import TRAIN, Entry, Listing, contents, files_under, split_named
from snoot.workbench.data.spreadsheets import SHEET_SUFFIXES, list_sheet

MOST_ZIP_MEMBERS = 2_000_000
MOST_ZIP_RATIO = 200
"""Photos hardly compress. Past this ratio and `SMALL_ZIP` bytes, a zip is refused."""
SMALL_ZIP = 2**30
_SAYS_UTF8 = 0x800


def list_folder(root: Path) -> Listing:
    listing = Listing(root)
    top = _unwrapped(root, listing)
    folders, files = contents(top)
    splits = {folder: split for folder in folders if (split := _split_of(folder))}
    sheets = [file for file in files if file.suffix.lower() in SHEET_SUFFIXES]
    if sheets and not splits and sum(not split_named(folder.name) for folder in folders) < 2:
        return _list_only_sheet(sheets)
    if not splits:
        _add_classes(listing, top, TRAIN)
        return listing
    for folder, split in splits.items():
        _add_classes(listing, _unwrapped(folder, listing), split)
    for stray in [*(folder for folder in folders if folder not in splits), *files]:
        listing.leave_out(stray, "not in a class's folder under train, valid or test")
    return listing


def _unwrapped(folder: Path, listing: Listing) -> Path:
    """Skip the lone outer folders that zips add."""
    while True:
        folders, files = contents(folder)
        if len(folders) != 1 or any(file.suffix.lower() in SHEET_SUFFIXES for file in files):
            return folder
        if not contents(folders[0])[0] or folders[0].is_symlink():
            return folder
        for file in files:
            listing.leave_out(file, "not in a class's folder")
        folder = folders[0]


def _split_of(folder: Path) -> str | None:
    """A class may be called `train` too; its folder holds more photos than folders."""
    if split := split_named(folder.name):
        folders, files = contents(folder)
        return split if folders and len(folders) >= sum(map(is_photo, files)) else None
    return None


def _add_classes(listing: Listing, parent: Path, split: str) -> None:
    folders, files = contents(parent)
    for file in files:
        listing.leave_out(file, "not in a class's folder")
    for folder in folders:
        listing.labels.setdefault(split, []).append(folder.name)
        for file in files_under(folder, listing):
            if is_photo(file):
                listing.entries.append(Entry(file, folder.name, split))
            else:
                listing.leave_out(file, "not a photo")


def _list_only_sheet(sheets: list[Path]) -> Listing:
    named = [sheet for sheet in sheets if sheet.stem.lower() in ("labels", "train")] or sheets
    if len(named) > 1:
        names = ", ".join(sheet.name for sheet in named)
        raise SnootError(f"there are no class folders, and several lists ({names}); name one")
    return list_sheet(named[0])


def unpack(archive: Path, target: Path) -> None:
    try:
        with zipfile.ZipFile(archive, metadata_encoding=_names_encoding(archive)) as opened:
            members = opened.infolist()
            size = sum(member.file_size for member in members)
            if len(members) > MOST_ZIP_MEMBERS:
                raise SnootError(f"{archive}: more than the limit of {MOST_ZIP_MEMBERS:,} files")
            if size > max(SMALL_ZIP, MOST_ZIP_RATIO * archive.stat().st_size):
                raise SnootError(f"{archive}: unpacks to over {MOST_ZIP_RATIO} times its size")
            if size > shutil.disk_usage(target).free:
                raise SnootError(
                    f"{archive}: its {size / 1e9:.1f} GB do not fit in {target.parent};"
                    " unpack it elsewhere and name the folder"
                )
            for member in members:
                _unpack_member(opened, member, target)
    # RuntimeError stands for a password or an unknown kind of compression.
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, RuntimeError) as error:
        raise SnootError(
            f"{archive}: cannot be unpacked ({error}); unpack it yourself and name the folder"
        ) from error


def _names_encoding(archive: Path) -> str | None:
    """macOS writes names in UTF-8 without saying so, and Windows in its DOS code page."""
    with zipfile.ZipFile(archive) as opened:
        names = [each.filename for each in opened.infolist() if not each.flag_bits & _SAYS_UTF8]
    data, choices = "\n".join(names).encode("cp437"), ["utf-8", "cp437"]
    return chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=choices, no_match_encoding="cp437"
    )["encoding"]


def _unpack_member(opened: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    # Windows PowerShell writes backslashes. `extract` keeps every name inside the target.
    member.filename = member.filename.replace("\\", "/")
    opened.extract(member, target)
