"""The catalogue. Facts are the American Kennel Club's; the other columns are model-labelled."""

import csv
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from snoot.records.names import name_key

_LISTS = ("aliases", "sizes", "coats")


@dataclass(frozen=True, slots=True)
class Breed:
    name: str
    type: str
    """Its family of look-alike breeds."""
    aliases: tuple[str, ...]
    popularity_rank: int | None
    group: str | None
    min_height_cm: float | None
    max_height_cm: float | None
    min_weight_kg: float | None
    max_weight_kg: float | None
    grooming: float | None
    """From 0, the least, to 1."""
    shedding: float | None
    sizes: tuple[str, ...] = ()
    """More than one where the breed has varieties, as with `coats`."""
    coats: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {name: list(getattr(self, name)) for name in _LISTS}

    def to_rows(self) -> list[dict[str, Any]]:
        return [asdict(self) | {name: "; ".join(getattr(self, name)) for name in _LISTS}]

    def to_lines(self) -> list[str]:
        facts = [f"{self.type} type", "/".join(self.sizes), f"{'/'.join(self.coats)} coat"]
        if self.min_height_cm and self.max_height_cm:
            facts.append(f"{self.min_height_cm:.0f}-{self.max_height_cm:.0f} cm")
        if self.min_weight_kg and self.max_weight_kg:
            facts.append(f"{self.min_weight_kg:.0f}-{self.max_weight_kg:.0f} kg")
        if self.aliases:
            facts.append(f"also {' / '.join(self.aliases)}")
        return [f"{self.name:<36}{', '.join(facts)}"]


@cache
def all_breeds() -> tuple[Breed, ...]:
    """Every breed, in the order of the shipped heads' classes."""
    with Path(__file__).with_name("catalogue.csv").open(encoding="utf-8", newline="") as file:
        return tuple(_parse(row) for row in csv.DictReader(file))


def _parse(row: dict[str, str]) -> Breed:
    name, family, aliases, rank, group, *measures, sizes, coats = row.values()
    shortest, tallest, lightest, heaviest, grooming, shedding = (
        float(measure) if measure else None for measure in measures
    )
    return Breed(
        name,
        family,
        tuple(filter(None, aliases.split(";"))),
        int(rank) if rank else None,
        group or None,
        shortest,
        tallest,
        lightest,
        heaviest,
        grooming,
        shedding,
        tuple(sizes.split(";")),
        tuple(coats.split(";")),
    )


@cache
def _by_key() -> dict[str, Breed]:
    return {name_key(name): b for b in all_breeds() for name in (b.name, *b.aliases)}


def find_breed(name: str) -> Breed | None:
    """The breed with this name or alias, spelt as people or folders spell it."""
    return _by_key().get(name_key(name))


def search_breeds(query: str) -> list[Breed]:
    """The breeds whose name, alias or type holds `query`, an exact match first."""
    key = name_key(query)
    found = [
        breed
        for breed in all_breeds()
        if any(key in name_key(name) for name in (breed.name, breed.type, *breed.aliases))
    ]
    return sorted(found, key=lambda breed: breed != find_breed(query))
