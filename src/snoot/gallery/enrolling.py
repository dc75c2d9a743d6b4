"""Enrol dogs: look at their photos on every core, then store each dog in one transaction."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from snoot.gallery.database import Database
from snoot.gallery.dogs import get_dog, insert_dog, select_dogs, update_dog
from snoot.gallery.index import cosines
from snoot.gallery.offers import Named, Offer, named
from snoot.gallery.records import Dog, Enrolment, Filed
from snoot.gallery.sightings import Sighting, Spotter, digest
from snoot.gallery.vectors import store_vector, vectors_of
from snoot.models.cores import ordered_map
from snoot.records.errors import PhotoError

# Of several dogs in a photo, one stands out by this much similarity, or this many times the area.
CLEAR_LEAD = 0.15
CLEARLY_LARGER = 3


class _Holder(NamedTuple):
    """An enrolled photo that came from the same file, or has the same pixels."""

    dog: int
    filed_as: str
    dogs_in_file: int


class _Candidate:
    """An offered photo. The networks run only if the gallery does not hold it yet."""

    def __init__(self, photo: Named, spotter: Spotter) -> None:
        self.file, self._source, self._spotter = photo.file, photo.source, spotter
        self.error: str | None = None
        self.file_hash: bytes | None = None
        self.seen: list[Sighting] | None = None
        try:
            if isinstance(self._source, bytes):
                self.file_hash = digest(self._source)
            elif isinstance(self._source, str | os.PathLike):
                with Path(self._source).open("rb") as file:
                    self.file_hash = hashlib.file_digest(file, "sha256").digest()
        except (OSError, ValueError) as error:
            self.error, self.seen = getattr(error, "strerror", None) or str(error), []

    def sightings(self) -> list[Sighting]:
        if self.seen is None:
            try:
                self.seen = self._spotter.spot(self._source)
            except PhotoError as error:
                self.error, self.seen = str(error), []
        return self.seen

    def holders(self, sql: Connection) -> list[_Holder]:
        # An exported picture's file hash is its picture hash.
        pictures = [self.file_hash, *(digest(sighting.picture) for sighting in self.seen or ())]
        rows = sql.execute(
            f"""SELECT dog, filed_as, iif(picture_hash = ?, 1, dogs_in_file) FROM photos
            WHERE file_hash = ? OR picture_hash IN ({", ".join("?" * len(pictures))})""",
            (self.file_hash, self.file_hash, *pictures),
        )
        return [_Holder(*row) for row in rows]


def enrol(
    database: Database,
    spotter: Spotter,
    offers: Iterable[Offer],
    on_photo: Callable[[], None] = lambda: None,
) -> Iterator[Enrolment]:
    offers = list(offers)

    def look(photo: Named) -> _Candidate:
        candidate = _Candidate(photo, spotter)
        with database.reading() as sql:
            held = any(holder.dogs_in_file == 1 for holder in candidate.holders(sql))
        if not held:
            candidate.sightings()
        return candidate

    looked = ordered_map(look, (named(photo) for offer in offers for photo in offer.photos))
    claimed: set[int] = set()
    for offer in offers:
        candidates = []
        for candidate in islice(looked, len(offer.photos)):
            candidates.append(candidate)
            on_photo()
        with database.writing() as sql:
            dog = _recognised(sql, offer, candidates, claimed)
            enrolment = _Filing(sql, spotter.embedder.fingerprint, offer, dog).file(candidates)
        if enrolment.dog:
            claimed.add(enrolment.dog.id)
        yield enrolment


def _recognised(
    sql: Connection, offer: Offer, candidates: Sequence[_Candidate], claimed: set[int]
) -> Dog | None:
    """The enrolled dog that an offer is about. A name alone is never enough to add photos to it."""
    details = offer.details
    if offer.to is not None:
        return get_dog(sql, offer.to)
    if numbered := select_dogs(sql, "number = ?", details.number):
        return numbered[0]
    labels = {label.casefold() for label in (details.name, details.number) if label}
    for holder in dict.fromkeys(h for candidate in candidates for h in candidate.holders(sql)):
        dog = get_dog(sql, holder.dog)
        known_as = (holder.filed_as, dog.details.name, dog.details.number)
        renumbered = details.number and dog.details.number
        if not renumbered and labels & {label.casefold() for label in known_as if label}:
            return dog
    if not candidates:
        # The same row, imported again.
        for dog in select_dogs(sql, "name = ?", details.name):
            if dog.id not in claimed and dog.details.updated(details) == dog.details:
                return dog
    return None


class _Filing:
    """One dog's transaction."""

    def __init__(self, sql: Connection, embedder: str, offer: Offer, dog: Dog | None) -> None:
        self.sql, self.embedder, self.offer, self.dog = sql, embedder, offer, dog
        self.dog_id = dog.id if dog else None

    def file(self, candidates: Sequence[_Candidate]) -> Enrolment:
        details = self.offer.details
        if self.dog:
            # A folder's old name must not undo a renaming, but a numbered row may rename its dog.
            newer = details if details.number or self.offer.to else replace(details, name=None)
            update_dog(self.sql, self.dog, self.dog.details.updated(newer))
        elif self.offer.keep_without_photos:
            self.dog_id = insert_dog(self.sql, details)
        # Photos of the dog alone go first: they show which dog is meant in the others.
        filed = {c: self._file(c) for c in sorted(candidates, key=lambda c: len(c.seen or ()))}
        photos = tuple(filed[candidate] for candidate in candidates)
        if self.dog_id is None:
            return Enrolment(details, None, False, photos)
        new = self.dog is None
        query = "SELECT id FROM dogs WHERE name = ? AND id != ? AND (number IS NULL OR ? IS NULL)"
        others = self.sql.execute(query, (details.name, self.dog_id, details.number)) if new else ()
        namesakes = tuple(dog_id for (dog_id,) in others)
        return Enrolment(details, get_dog(self.sql, self.dog_id), new, photos, namesakes)

    def _file(self, candidate: _Candidate) -> Filed:
        for holder in candidate.holders(self.sql):
            if holder.dog == self.dog_id or holder.dogs_in_file == 1:
                return self._already(candidate, holder.dog)
        sightings = candidate.sightings()
        if candidate.error is not None:
            return Filed(candidate.file, "unreadable", candidate.error)
        if not sightings:
            return Filed(candidate.file, "skipped", "no dog found")
        chosen = self._choose(sightings)
        if chosen is None:
            advice = f"say which with --which 1 to {len(sightings)}, largest first"
            return Filed(candidate.file, "skipped", f"it shows {len(sightings)} dogs; {advice}")
        query = "SELECT dog FROM photos WHERE picture_hash = ?"
        if row := self.sql.execute(query, (digest(chosen.picture),)).fetchone():
            return self._already(candidate, row[0])
        self._insert(candidate, chosen, len(sightings))
        remark = f"took dog {sightings.index(chosen) + 1} of {len(sightings)}, largest first"
        return Filed(candidate.file, "added", remark if sightings[1:] else None, chosen.subject.box)

    def _already(self, candidate: _Candidate, owner: int) -> Filed:
        whose = None if owner == self.dog_id else f"as {get_dog(self.sql, owner).title}"
        return Filed(candidate.file, "already enrolled", whose)

    def _choose(self, sightings: Sequence[Sighting]) -> Sighting | None:
        if len(sightings) == 1:
            return sightings[0]
        if which := self.offer.which:
            return sightings[which - 1] if 0 < which <= len(sightings) else None
        own = vectors_of(self.sql, self.embedder, self.dog_id)
        if len(own):
            likeness = np.array([cosines(own, sighting.vector).max() for sighting in sightings])
            second, best = np.sort(likeness)[-2:]
            return sightings[int(likeness.argmax())] if best - second >= CLEAR_LEAD else None
        largest, next_largest = (sighting.subject.box for sighting in sightings[:2])
        if largest and next_largest and largest.area >= CLEARLY_LARGER * next_largest.area:
            return sightings[0]
        return None

    def _insert(self, candidate: _Candidate, sighting: Sighting, dogs_in_file: int) -> None:
        if self.dog_id is None:
            self.dog_id = insert_dog(self.sql, self.offer.details)
        breeds = {g.name: round(g.probability, 4) for g in sighting.subject.breeds}
        photo = self.sql.execute(
            """INSERT INTO photos (dog, filed_as, file_hash, dogs_in_file, picture_hash, breeds)
            VALUES (?, ?, ?, ?, ?, ?)""",
            (
                self.dog_id,
                self.offer.details.label,
                candidate.file_hash,
                dogs_in_file,
                digest(sighting.picture),
                json.dumps({name: share for name, share in breeds.items() if share}),
            ),
        ).lastrowid
        self.sql.execute("INSERT INTO pictures VALUES (?, ?)", (photo, sighting.picture))
        store_vector(self.sql, self.embedder, photo or 0, sighting.vector)
