"""A gallery of individual dogs: enrol them, then ask which of them a photo shows."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from snoot.gallery.database import Database, revision
from snoot.gallery.details import FIELDS, Details
from snoot.gallery.dogs import LARGEST_ID, find_dog, get_dog, select_dogs, update_dog
from snoot.gallery.enrolling import enrol
from snoot.gallery.exporting import export_dogs
from snoot.gallery.index import Index
from snoot.gallery.offers import Named, Offer, named
from snoot.gallery.records import Dog, Enrolment, Hit, Match, Matches, Sought
from snoot.gallery.searching import Wishes
from snoot.gallery.sightings import Sighting, Spotter
from snoot.gallery.vectors import count_stale, load_index, refresh
from snoot.photos.decoding import Source
from snoot.records.errors import PhotoError, SnootError


class Gallery:
    """One SQLite file. Cheap to make, with nothing to close; threads and processes may share it.

    Mistakes raise SnootError. A photo that cannot be read is a record, except in `search`.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path)
        self.spotter = Spotter()
        self._database = Database(self.path, create)
        self._loading = threading.Lock()
        self._loaded: tuple[str, Index] | None = None

    @property
    def fingerprint(self) -> str:
        """Changes whenever a match may."""
        with self._database.reading() as sql:
            return f"{revision(sql)}-{self.spotter.embedder.fingerprint}"

    def prepare(self) -> None:
        """Download the networks and re-embed stale photos now, not during the first query."""
        self.spotter.identifier.prepare()
        self.spotter.embedder.prepare()
        refresh(self._database, self.spotter)

    def stale_photos(self) -> int:
        """How many photos another version of snoot embedded, and so must be embedded again."""
        with self._database.reading() as sql:
            return count_stale(sql, self.spotter.embedder.fingerprint)

    def add(
        self,
        photos: Iterable[Source | Named],
        details: Details | None = None,
        *,
        to: int | None = None,
        which: int | None = None,
    ) -> Enrolment:
        """Enrol one dog, or add photos and details `to` the dog with that id."""
        if isinstance(photos, str | bytes | os.PathLike | Named):
            raise SnootError("pass a list of photos, even for one")
        [enrolment] = self.add_all([Offer(details or Details(), list(photos), to, which)])
        return enrolment

    def add_all(
        self, offers: Iterable[Offer], on_photo: Callable[[], None] = lambda: None
    ) -> Iterator[Enrolment]:
        """Enrol many dogs, as `gather_offers` finds them. Each is stored before it is yielded."""
        offers = list(offers)
        if not all(offer.details.label or offer.to is not None for offer in offers):
            raise SnootError("a dog needs a name or a number")
        refresh(self._database, self.spotter)
        yield from enrol(self._database, self.spotter, offers, on_photo)

    def match(self, source: Source, name: str | None = None, *, top: int = 5) -> Matches:
        """The `top` enrolled dogs that are most like each dog in the photo."""
        file = name or named(source).file
        try:
            return Matches(file, self.match_sightings(self.spotter.spot(source), top))
        except PhotoError as error:
            return Matches(file, error=str(error))

    def match_sightings(self, sightings: Sequence[Sighting], top: int) -> tuple[Sought, ...]:
        if top < 1:
            raise SnootError("top must be at least 1")
        index = self.index()
        rankings = [index.rank(sighting.vector, top) for sighting in sightings]
        with self._database.reading() as sql:
            ids = {ranked.dog for ranking in rankings for ranked in ranking}
            dogs = {dog.id: dog for i in ids for dog in select_dogs(sql, "dogs.id = ?", i)}
        # One enrolled dog cannot be two of the dogs in a photo.
        by_merit = sorted(chain(*rankings), key=lambda r: (r.likely, r.score))
        best = {ranked.dog: ranked for ranked in by_merit}
        sought = []
        for sighting, ranking in zip(sightings, rankings, strict=True):
            box = sighting.subject.box
            matches = tuple(
                Match(dogs[r.dog], r.score, r.likely and r is best[r.dog], box, r.photo)
                for r in ranking
                if r.dog in dogs
            )
            sought.append(Sought(box, matches, sighting.picture))
        return tuple(sought)

    def search(
        self, wishes: Wishes | None = None, *, photo: Source | None = None, top: int | None = None
    ) -> list[Hit]:
        """The dogs that meet the wishes, in order of likeness to any photo's largest dog."""
        dogs = {dog.id: dog for dog in filter((wishes or Wishes()).test(), self.dogs())}
        if photo is None:
            return [Hit(dog) for dog in dogs.values()][:top]
        try:
            sightings = self.spotter.spot(photo)
        except PhotoError as error:
            raise SnootError(f"{named(photo).file}: {error}") from error
        if not sightings:
            raise SnootError(f"{named(photo).file}: no dog found to search by")
        among = np.array(list(dogs), np.int64)
        ranking = self.index().rank(sightings[0].vector, top or len(dogs), among)
        return [Hit(dogs[ranked.dog], ranked.score) for ranked in ranking]

    def index(self) -> Index:
        """The embeddings in memory, loaded again once the file has changed."""
        embedder = self.spotter.embedder.fingerprint
        with self._loading:
            while True:
                with self._database.reading() as sql:
                    if self._loaded and self._loaded[0] == revision(sql):
                        return self._loaded[1]
                    if not count_stale(sql, embedder):
                        self._loaded = (revision(sql), load_index(sql, embedder))
                        return self._loaded[1]
                refresh(self._database, self.spotter)

    def dogs(self) -> list[Dog]:
        with self._database.reading() as sql:
            return select_dogs(sql)

    def dog(self, dog: int | str) -> Dog:
        """By its id; or, given text, by a name, number or id that only it has."""
        with self._database.reading() as sql:
            return get_dog(sql, dog) if isinstance(dog, int) else find_dog(sql, dog)

    def picture(self, photo: int) -> bytes:
        """An enrolled photo: the dog's crop, as a JPEG."""
        with self._database.reading() as sql:
            query = "SELECT jpeg FROM pictures WHERE photo = ?"
            row = 0 < photo <= LARGEST_ID and sql.execute(query, (photo,)).fetchone()
        if not row:
            raise SnootError(f"the gallery has no photo {photo}")
        return bytes(row[0])

    def edit(self, dog: int, **changes: str | None) -> Dog:
        """Set fields of `Details`. None or "" clears one."""
        if unknown := sorted(changes.keys() - set(FIELDS)):
            raise SnootError(f"a dog has no {unknown[0]!r}; choose from {', '.join(FIELDS)}")
        with self._database.writing() as sql:
            old = get_dog(sql, dog)
            update_dog(sql, old, replace(old.details, **changes))
            return get_dog(sql, dog)

    def merge(self, dog: int, other: int) -> Dog:
        """Make two records of one dog one. `dog` keeps its details, and notes gain the other's."""
        if dog == other:
            raise SnootError("a dog cannot be merged with itself")
        with self._database.writing() as sql:
            kept, gone = get_dog(sql, dog), get_dog(sql, other)
            details = gone.details.updated(kept.details)
            lost = [
                f"{field} {value}"
                for field in FIELDS
                if field != "notes"
                and (value := getattr(gone.details, field)) not in (None, getattr(details, field))
            ]
            remark = f"Also enrolled with {', '.join(lost)}." if lost else None
            notes = dict.fromkeys(filter(None, (kept.details.notes, gone.details.notes, remark)))
            sql.execute("UPDATE photos SET dog = ? WHERE dog = ?", (dog, other))
            sql.execute("DELETE FROM dogs WHERE id = ?", (other,))
            update_dog(sql, kept, replace(details, notes="\n".join(notes)))
            return get_dog(sql, dog)

    def remove(self, *dogs: int, photos: Iterable[int] = ()) -> None:
        """Erase dogs with all their photos, or single `photos`. One wrong id, and nothing goes."""
        with self._database.writing() as sql:
            for photo in set(photos):
                statement = "DELETE FROM photos WHERE id = ?"
                if not (0 < photo <= LARGEST_ID and sql.execute(statement, (photo,)).rowcount):
                    raise SnootError(f"the gallery has no photo {photo}")
            for dog in set(dogs):
                sql.execute("DELETE FROM dogs WHERE id = ?", (get_dog(sql, dog).id,))

    def export(self, folder: str | os.PathLike[str]) -> Path:
        """Fill a new folder with each dog's pictures and a spreadsheet, and return the latter."""
        return export_dogs(self.dogs(), self.picture, Path(folder))
