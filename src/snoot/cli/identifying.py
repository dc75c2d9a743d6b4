"""The identifier that the options of `snoot identify` describe."""

from dataclasses import dataclass
from pathlib import Path

from snoot.batch.survey import PhotoIdentifier
from snoot.identification.identifier import Identifier
from snoot.records.results import Result


@dataclass(frozen=True)
class Settings:
    """Plain values, so that a Ray worker can make the same identifier."""

    top: int
    fast: bool
    breeds: Path | None
    model: Path | None
    gallery: Path | None

    def identifier(self) -> PhotoIdentifier:
        plain = Identifier(top=self.top, fast=self.fast, breeds=self.breeds, model=self.model)
        return _WithNames(plain, self.gallery) if self.gallery else plain

    def for_workers(self) -> "Settings":
        """A worker has another working folder."""
        paths = (path and path.absolute() for path in (self.breeds, self.model, self.gallery))
        return Settings(self.top, self.fast, *paths)


class _WithNames:
    def __init__(self, plain: Identifier, gallery: Path) -> None:
        from snoot.gallery.gallery import Gallery

        self._plain, self._gallery = plain, Gallery(gallery)

    @property
    def fingerprint(self) -> str:
        from snoot.gallery.naming import fingerprint

        return f"{self._plain.fingerprint} {fingerprint(self._gallery)}"

    def prepare(self) -> None:
        self._plain.prepare()
        self._gallery.prepare()

    def identify(self, source: Path | bytes, name: str | None = None) -> Result:
        from snoot.gallery.naming import with_names

        return with_names(self._gallery, self._plain.identify(source, name), source)
