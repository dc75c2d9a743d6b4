"""Put a result's keywords in a photo's sidecars, or in the JPEG itself."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import chardet
from PIL import Image, IptcImagePlugin

from snoot.outputs import jpeg
from snoot.outputs.changes import Change, attempt
from snoot.outputs.keywords import BREED, DOG, FLAT, NAME, Keyword, Tags, keywords_for, merge
from snoot.outputs.xmp import Packet, XmpError
from snoot.photos.finding import Shot
from snoot.photos.formats import FORMATS, RAW_SUFFIXES, TWIN_SUFFIXES, photo_suffixes
from snoot.records.files import replacing
from snoot.records.results import Result

MOST_SIDECAR_BYTES = 64 * 2**20
_IPTC_KEYWORDS = (2, 25)
_IPTC_ENCODINGS = ["utf-8", "cp1252"]


@dataclass(frozen=True)
class Tagger:
    sidecars: bool = True
    short_names: bool = False
    """Name new sidecars `photo.xmp`, as Lightroom does, instead of `photo.jpg.xmp`."""
    embed: bool = False
    min_probability: float | None = None
    names: bool = False
    """Whether results carry dogs' names. If not, the names from earlier runs stay."""
    dry_run: bool = False

    def tag(self, shot: Shot, result: Result) -> list[Change]:
        """Thread-safe. A file that needs no change is not written."""
        wanted = keywords_for(result, self.min_probability)
        steps: list[tuple[Path, Callable[[], bool]]] = []
        if self.sidecars:
            for sidecar, photo in self._sidecars(shot):
                steps.append((sidecar, partial(self._update_sidecar, sidecar, photo, wanted)))
        if self.embed:
            steps.append((shot.path, partial(self._update_jpeg, shot.path, wanted)))
        changes = (attempt("tagged", path, step, XmpError) for path, step in steps)
        return [change for change in changes if change]

    def _sidecars(self, shot: Shot) -> Iterator[tuple[Path, Path]]:
        """Each sidecar that exists, or that should, with the photo that it describes."""
        main = shot.files[-1]
        short = _existing(main.with_suffix(""))
        has_short = bool(short or self.short_names) and _owns_short_name(main)
        if has_short:
            yield short or main.with_suffix(".xmp"), main
        for photo in shot.files:
            if has_short and not photo.suffix:
                continue  # Its two names are one.
            if long := _existing(photo):
                yield long, photo
            elif not has_short:
                yield photo.with_name(f"{photo.name}.xmp"), photo

    def _update_sidecar(self, sidecar: Path, photo: Path, wanted: list[Keyword]) -> bool:
        exists = sidecar.exists()
        if not exists and not wanted:
            return False
        if exists and sidecar.stat().st_size > MOST_SIDECAR_BYTES:
            raise XmpError(f"larger than the limit of {MOST_SIDECAR_BYTES // 2**20} MiB")
        packet = self._merged(sidecar.read_bytes() if exists else b"", photo, wanted)
        return packet is not None and self._write(sidecar, packet)

    def _update_jpeg(self, photo: Path, wanted: list[Keyword]) -> bool:
        with photo.open("rb") as file:
            if file.read(len(jpeg.START)) != jpeg.START:
                return False
        data = photo.read_bytes()
        packet = self._merged(jpeg.read_xmp(data), photo, wanted)
        return packet is not None and self._write(photo, jpeg.with_xmp(data, packet))

    def _merged(self, data: bytes, photo: Path, wanted: list[Keyword]) -> bytes | None:
        packet = Packet(data)
        # Programs prefer a sidecar's keywords to the photo's, and XMP's to IPTC's.
        before = packet.tags or (_own_tags(photo) if wanted else None) or packet.tags
        after = merge(before, wanted, (DOG, BREED, NAME) if self.names else (DOG, BREED))
        return None if after == packet.tags else packet.with_tags(after)

    def _write(self, path: Path, data: bytes) -> bool:
        path = path.resolve()  # A link stays a link.
        if (exists := path.exists()) and not path.stat().st_mode & stat.S_IWUSR:
            raise XmpError("the file is read-only")
        if not self.dry_run:
            with replacing(path) as scratch:
                scratch.write_bytes(data)
                if exists:
                    shutil.copystat(path, scratch)
                    os.utime(scratch)  # Photo programs and backups notice a change by its time.
        return True


def _existing(base: Path) -> Path | None:
    spellings = (base.with_name(base.name + suffix) for suffix in (".xmp", ".XMP"))
    return next(filter(os.path.lexists, spellings), None)


def _owns_short_name(photo: Path) -> bool:
    """Whether `photo.xmp` describes this photo, and not another with the same stem."""
    suffixes = _suffixes_by_stem(photo.parent.absolute()).get(photo.stem.casefold(), set())
    if suffixes & RAW_SUFFIXES:
        return photo.suffix.lower() in RAW_SUFFIXES | TWIN_SUFFIXES
    return suffixes <= {photo.suffix.lower()}


@lru_cache(maxsize=4)
def _suffixes_by_stem(folder: Path) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for path in folder.iterdir():
        if (suffix := path.suffix.lower()) in photo_suffixes():
            found.setdefault(path.stem.casefold(), set()).add(suffix)
    return found


def _own_tags(photo: Path) -> Tags | None:
    """The keywords inside the photo's file, as XMP or as the older IPTC."""
    with suppress(OSError, SyntaxError, XmpError), Image.open(photo, formats=FORMATS) as image:
        tags = Packet((image.info.get("xmp") or b"").rstrip(b"\0")).tags
        if not tags:
            words = (IptcImagePlugin.getiptcinfo(image) or {}).get(_IPTC_KEYWORDS) or []
            data = words if isinstance(words, bytes) else b"\n".join(words)
            encoding = chardet.detect(data, include_encodings=_IPTC_ENCODINGS)["encoding"]
            tags.fields[FLAT] = data.decode(encoding or "utf-8", "replace").splitlines()
        return tags
    return None
