"""The API's JSON, for its OpenAPI description. The records themselves write it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from snoot.breeds.catalogue import Breed
from snoot.breeds.filters import filter_breeds
from snoot.breeds.traits import COATS, LEVELS, SIZES
from snoot.records.results import Kind, Verdict
from snoot.web.engine import State


class Schema(BaseModel):
    # With extras forbidden, the schema tests fail when a record gains an undescribed field.
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")


class Guess(Schema):
    name: str
    probability: float = Field(ge=0, le=1)


class Subject(Schema):
    kind: Kind
    box: list[int] | None = Field(min_length=4, max_length=4)
    """Left, top, right and bottom in pixels of the upright photo; null for the whole photo."""
    sure: bool
    """Whether the first breed can be stated alone."""
    type: str | None
    """The family of look-alike breeds that holds most of the probability."""
    breeds: list[Guess]
    """Best first."""
    name: str | None = None
    """The dog's own name, where the server's gallery holds a likely match."""


class Record(Schema):
    file: str
    """The upload's file name."""
    verdict: Verdict | None
    """Null where the photo could not be read."""
    error: str | None
    """Why the photo could not be read."""
    subjects: list[Subject]
    """Dogs first, each kind largest first."""


TRAITS = {"size": SIZES, "coat": COATS, "grooming": LEVELS, "shedding": LEVELS}


def _any_of(trait: str) -> Any:
    return Field([], description=f"Any of: {', '.join(TRAITS[trait].words)}.")


class BreedFilters(Schema):
    model_config = ConfigDict(extra="ignore")

    query: str = ""
    """Part of a name, alias or type."""
    size: list[str] = _any_of("size")
    coat: list[str] = _any_of("coat")
    grooming: list[str] = _any_of("grooming")
    shedding: list[str] = _any_of("shedding")
    group: list[str] = []
    """American Kennel Club groups."""
    min_weight: float | None = Field(None, ge=0)
    """In kg."""
    max_weight: float | None = Field(None, ge=0)
    """In kg."""

    def breeds(self) -> list[Breed]:
        return filter_breeds(**self.model_dump())


class Download(Schema):
    name: str
    arrived_bytes: int
    total_bytes: int


class Health(Schema):
    status: Literal["ok"] = "ok"
    version: str
    model: State
    """Photos sent before the model is ready wait for it."""
    download: Download | None
    """The weights that are arriving now."""
    error: str | None
    """Why the model could not be loaded. The next photo tries again."""
    queued: int
    """Requests being received, waiting or running."""
    queue_limit: int


class Problem(Schema):
    error: str
    """The cause, in words."""
