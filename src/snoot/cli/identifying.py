"""The identifier that the options of `snoot identify` describe."""

from dataclasses import dataclass
from pathlib import Path

from snoot.batch.survey import PhotoIdentifier
from snoot.identification.identifier import Identifier
from snoot.records.errors import SnootError
from snoot.records.results import Result


@dataclass(frozen=True)
class Settings:
    """Plain values, so that a Ray worker can make the same identifier."""

    top: int
    fast: bool
    breeds: Path | None
    model: Path | None
    gallery: Path | None
    pipeline: str | None = None

    def identifier(self) -> PhotoIdentifier:
        if self.pipeline:
            from snoot.baselines.pipelines import Pipeline

            if self.fast or self.gallery:
                raise SnootError("a published pipeline takes neither --fast nor --gallery")
            return Pipeline(self.pipeline, model=self.model, top=self.top, breeds=self.breeds)
        plain = Identifier(top=self.top, fast=self.fast, breeds=self.breeds, model=self.model)
        return _WithNames(plain, self.gallery) if self.gallery else plain

    def for_workers(self) -> "Settings":
        """A worker has another working folder."""
        paths = (self.breeds, self.model, self.gallery)
        breeds, model, gallery = (path and path.absolute() for path in paths)
        return Settings(self.top, self.fast, breeds, model, gallery, self.pipeline)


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
