"""What a gallery answers with."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from snoot.breeds.catalogue import find_breed
from snoot.gallery.details import Details
from snoot.records.counting import counted
from snoot.records.results import Box, Guess

Outcome = Literal["added", "already enrolled", "skipped", "unreadable"]

CAVEAT = "A match is a lead, not proof: confirm it by microchip, markings or the owner's records."
SHOWN_BREEDS = 3


def _box_columns(box: Box | None) -> dict[str, int | None]:
    return dict(zip(Box._fields, box or (None,) * 4, strict=True))


@dataclass(frozen=True, slots=True)
class Dog:
    id: int
    details: Details
    photos: tuple[int, ...]
    """Ids for `Gallery.picture`, oldest first."""
    breeds: tuple[Guess, ...]
    """What it looks like, pooled over its photos, best first."""

    @property
    def name(self) -> str:
        """Its name, or else its number."""
        return self.details.label

    @property
    def size(self) -> str | None:
        """As noted, or else that of the breeds that it looks like."""
        return self.details.size or self._usual("sizes")

    @property
    def coat(self) -> str | None:
        return self.details.coat or self._usual("coats")

    @property
    def type(self) -> str | None:
        """The family of look-alike breeds that holds most of the probability."""
        return self._usual("type")

    def shares(self, fact: str) -> dict[str, float]:
        """The probability of each value of a fact in the breed catalogue."""
        shares: dict[str, float] = {}
        for guess in self.breeds:
            values = getattr(find_breed(guess.name), fact, ())
            for value in [values] if isinstance(values, str) else values:
                shares[value] = shares.get(value, 0) + guess.probability
        return shares

    def _usual(self, fact: str) -> str | None:
        shares = self.shares(fact)
        best = sorted(shares, key=shares.__getitem__, reverse=True)
        # A breed's varieties are equally likely, and a photo's breed does not choose among them.
        usual = [value for value in best if shares[value] > 0.5]
        return usual[0] if len(usual) == 1 else None

    @property
    def title(self) -> str:
        """Enough to tell it from a dog of the same name."""
        d = self.details
        facts = (f"id {self.id}", d.name and d.number, d.status, d.place, d.date)
        return f"{self.name} ({', '.join(filter(None, facts))})"

    @property
    def looks(self) -> str:
        guesses = [guess for guess in self.breeds[:SHOWN_BREEDS] if guess.probability >= 0.05]
        likeliest = ", ".join(f"{guess.name} {guess.percent}" for guess in guesses)
        return f"looks most like {likeliest}" if guesses else ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **asdict(self.details),
            "photos": list(self.photos),
            "looks": {
                "breeds": [guess.to_dict() for guess in self.breeds[:SHOWN_BREEDS]],
                "type": self.type,
                "size": self._usual("sizes"),
                "coat": self._usual("coats"),
            },
        }

    def to_rows(self) -> list[dict[str, Any]]:
        row = {"gallery_id": self.id, **asdict(self.details), "photo_count": len(self.photos)}
        return [row | {"looks_like": self.looks.removeprefix("looks most like ")}]

    def to_lines(self) -> list[str]:
        d = self.details
        facts = (
            counted(len(self.photos), "photo"),
            d.size or (self.size and f"probably {self.size}"),
            self.coat and f"{'' if d.coat else 'probably '}{self.coat} coat",
            d.breed and f"noted as {d.breed}",
            self.looks,
        )
        notes = [f"  {line}" for line in (d.notes or "").splitlines()]
        return [f"{self.title}: {'; '.join(filter(None, facts))}", *notes]


@dataclass(frozen=True, slots=True)
class Match:
    dog: Dog
    score: float
    """A cosine: 1 for the same photo, and about 0 for an unrelated dog. It is no probability."""
    likely: bool
    box: Box | None
    """Which dog of the query this is a match for; None for the whole photo."""
    photo: int
    """The enrolled photo that is most like the query."""

    def to_dict(self) -> dict[str, Any]:
        d = self.dog.details
        return {
            "id": self.dog.id,
            "name": self.dog.name,
            "score": self.score,
            "likely": self.likely,
            "box": list(self.box) if self.box else None,
            "photo": self.photo,
            **{key: getattr(d, key) for key in _MATCH_DETAILS},
        }


_MATCH_DETAILS = ("number", "status", "place", "date")


@dataclass(frozen=True, slots=True)
class Sought:
    """One dog in a query, and its matches, best first."""

    box: Box | None
    matches: tuple[Match, ...]
    picture: bytes = field(repr=False)
    """Its crop, as a JPEG."""

    @property
    def sentence(self) -> str:
        likely = [match.dog.name for match in self.matches if match.likely]
        if likely:
            return f"likely {' or '.join(likely)}"
        return "no likely match" if self.matches else "no enrolled photos to compare with"


@dataclass(frozen=True, slots=True)
class Matches:
    """The record of one query: each of its dogs, largest first, or why it failed."""

    file: str
    dogs: tuple[Sought, ...] = ()
    error: str | None = None

    @property
    def matches(self) -> tuple[Match, ...]:
        return tuple(match for dog in self.dogs for match in dog.matches)

    @property
    def outcome(self) -> str:
        if any(match.likely for match in self.matches):
            return "with a likely match"
        return "with no likely match" if self.dogs else "with no dog"

    def to_dict(self) -> dict[str, Any]:
        matches = [match.to_dict() for match in self.matches]
        return {"file": self.file, "matches": matches, "error": self.error, "dogs": len(self.dogs)}

    def to_rows(self) -> list[dict[str, Any]]:
        rows = []
        for match in self.matches or (None,):
            found = match.to_dict() if match else {}
            row = {
                key: found.get(key) for key in ("id", "name", "score", "likely", *_MATCH_DETAILS)
            }
            box = _box_columns(match.box if match else None)
            rows.append({"file": self.file, "error": self.error, **row, **box})
        return rows

    def to_lines(self) -> list[str]:
        if self.error is not None:
            return [f"{self.file}: could not be read: {self.error}"]
        lines = []
        for number, dog in enumerate(self.dogs, 1):
            which = f", dog {number} at {tuple(dog.box or ())}" if len(self.dogs) > 1 else ""
            lines.append(f"{self.file}{which}: {dog.sentence}")
            for match in dog.matches:
                mark = "likely" if match.likely else ""
                lines.append(f"  {match.score:5.2f} {mark:6} {match.dog.title}")
        return lines or [f"{self.file}: no dog found"]


@dataclass(frozen=True, slots=True)
class Hit:
    """A dog that a search found."""

    dog: Dog
    score: float | None = None
    """Its likeness to the search's photo, if there was one."""

    def to_dict(self) -> dict[str, Any]:
        return self.dog.to_dict() | {"score": self.score}

    def to_rows(self) -> list[dict[str, Any]]:
        return [row | {"score": self.score} for row in self.dog.to_rows()]

    def to_lines(self) -> list[str]:
        first, *rest = self.dog.to_lines()
        return [first if self.score is None else f"{self.score:5.2f} {first}", *rest]


@dataclass(frozen=True, slots=True)
class Filed:
    """What became of one photo that was offered to a gallery."""

    file: str
    outcome: Outcome
    reason: str | None = None
    box: Box | None = None

    @property
    def sentence(self) -> str:
        outcome = "could not be read" if self.outcome == "unreadable" else self.outcome
        return ": ".join(filter(None, (self.file, outcome, self.reason)))


@dataclass(frozen=True, slots=True)
class Enrolment:
    """What became of one dog that was offered. `dog` is None if nothing could be enrolled."""

    offered: Details
    dog: Dog | None
    new: bool
    photos: tuple[Filed, ...]
    namesakes: tuple[int, ...] = ()
    """Where the dog is new, the others that have its name."""

    def to_dict(self) -> dict[str, Any]:
        photos = [asdict(p) | {"box": list(p.box) if p.box else None} for p in self.photos]
        return self._identity() | {"photos": photos}

    def to_rows(self) -> list[dict[str, Any]]:
        return [
            self._identity()
            | {key: getattr(photo, key, None) for key in ("file", "outcome", "reason")}
            | _box_columns(photo.box if photo else None)
            for photo in self.photos or (None,)
        ]

    def _identity(self) -> dict[str, Any]:
        name = self.dog.name if self.dog else self.offered.label
        return {"id": self.dog.id if self.dog else None, "name": name, "new": self.new}

    def to_lines(self) -> list[str]:
        lines = [f"{self.offered.label}: not enrolled"]
        if self.dog:
            added = counted(sum(photo.outcome == "added" for photo in self.photos), "photo")
            lines = [f"{self.dog.title}: {'enrolled with' if self.new else 'gained'} {added}"]
            if self.namesakes:
                lines.append(
                    f"  id {self.namesakes[0]} has this name too; if it is the same dog, run"
                    f" `snoot gallery edit GALLERY id:{self.namesakes[0]} --merge id:{self.dog.id}`"
                )
        remarks = [
            p for p in self.photos if p.reason or p.outcome not in ("added", "already enrolled")
        ]
        return lines + [f"  {photo.sentence}" for photo in remarks]
