"""The keywords that a result earns, and how they join those that a photo already has."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from snoot.records.results import Result, Subject

ROOT, NAMED = "Dog", "Named"
FLAT, LIGHTROOM, DIGIKAM = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
SEPARATORS = {LIGHTROOM: "|", DIGIKAM: "/"}
FIELDS = (FLAT, *SEPARATORS)
DOG, BREED, NAME = "dog", "breed", "name"
"""The kinds of keyword. A user's change to one takes over all of its kind."""

# Each of these splits a keyword in one of the programs, or cannot be stored in XML.
_SPLITTERS = re.compile(r"[|/\\,;\s\x00-\x1f\ud800-\udfff\ufffe\uffff]+")


class Keyword(NamedTuple):
    kind: str
    levels: tuple[str, ...]

    def entry(self, field: str) -> str:
        return self.levels[-1] if field == FLAT else SEPARATORS[field].join(self.levels)


class Mark(NamedTuple):
    """One entry that an earlier run wanted in one field."""

    kind: str
    digest: str
    """Not the text, which a search would find after its deletion, and a replace would change."""
    added: bool
    """False if the entry was the user's before."""


@dataclass(frozen=True)
class Tags:
    """A photo's keyword fields, and our ledger of what we put there."""

    fields: dict[str, list[str]]
    ledger: frozenset[Mark] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.ledger) or any(self.fields.values())


def breed_label(dog: Subject, min_probability: float | None) -> str | None:
    """The breed where it can be stated, or else the type."""
    if not dog.breeds:
        return None
    first = dog.breeds[0]
    if dog.sure or (min_probability is not None and first.probability >= min_probability):
        return first.name
    return f"{dog.type[:1].upper()}{dog.type[1:]} type" if dog.type else None


def keywords_for(result: Result, min_probability: float | None) -> list[Keyword]:
    keywords = []
    for dog in result.dogs:
        keywords.append(Keyword(DOG, (ROOT,)))
        if breed := _one_level(breed_label(dog, min_probability)):
            keywords.append(Keyword(BREED, (ROOT, breed)))
        if name := _one_level(dog.name):
            keywords.append(Keyword(NAME, (ROOT, NAMED, name)))
    return list(dict.fromkeys(keywords))


def merge(tags: Tags, wanted: list[Keyword], kinds: Collection[str]) -> Tags:
    """Replace our own keywords of these kinds with `wanted`, unless the user has changed them."""
    present = {
        _digest(field, level)
        for field, entries in tags.fields.items()
        for level in _with_parents(field, entries)
    }
    changed = {mark.kind for mark in tags.ledger if mark.digest not in present}
    if DOG in changed or (changed and not wanted):
        return tags
    free = set(kinds) - changed
    ledger = {mark for mark in tags.ledger if mark.kind not in free}
    ours = {mark.digest for mark in tags.ledger if mark.added}
    removable = ours - {mark.digest for mark in ledger}
    fields = {}
    for field in FIELDS:
        entries = tags.fields[field] or (_from_other_fields(tags, field) if wanted else [])
        new = [(k, _digest(field, k.entry(field))) for k in wanted if k.kind in free]
        stale = removable - {digest for _, digest in new}
        fields[field] = [entry for entry in entries if _digest(field, entry) not in stale]
        held = {_digest(field, entry) for entry in fields[field]}
        for keyword, digest in new:
            if digest not in held:
                fields[field].append(keyword.entry(field))
                held.add(digest)
                ours.add(digest)
            ledger.add(Mark(keyword.kind, digest, digest in ours))
    return Tags(fields, frozenset(ledger))


def _from_other_fields(tags: Tags, field: str) -> list[str]:
    """The user's keywords, to start a field with.

    digiKam and darktable read only the first field that they find, so a new one that held just our
    keywords would hide the user's.
    """
    paths = [
        tuple(entry.split(separator))
        for other, separator in SEPARATORS.items()
        for entry in tags.fields[other]
    ]
    levels = {level for path in paths for level in path}
    paths += [(entry,) for entry in tags.fields[FLAT] if entry not in levels]
    return list(dict.fromkeys(Keyword("", path).entry(field) for path in paths))


def _with_parents(field: str, entries: Iterable[str]) -> Iterator[str]:
    """A program may list only `Dog|Beagle` for a photo that also has `Dog`."""
    for entry in entries:
        if separator := SEPARATORS.get(field):
            yield from accumulate(entry.split(separator), f"{{}}{separator}{{}}".format)
        else:
            yield entry


def _digest(field: str, entry: str) -> str:
    return hashlib.sha256(f"{field} {entry.strip().casefold()}".encode()).hexdigest()[:12]


def _one_level(text: str | None) -> str:
    return _SPLITTERS.sub(" ", text or "").strip()
