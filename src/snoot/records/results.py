"""What snoot says about a photo."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from snoot.records.errors import SnootError

if TYPE_CHECKING:
    from PIL.Image import Image

Kind = Literal["dog", "human"]
Verdict = Literal["dog", "human", "both", "neither"]

CAVEAT = (
    "Breeds describe appearance, not ancestry or temperament, "
    "and are no basis for legal or housing decisions."
)
NOTEBOOK_SIDE = 900


class Box(NamedTuple):
    """Pixels of the upright photo."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


@dataclass(frozen=True, slots=True)
class Guess:
    """A breed or class, and its probability."""

    name: str
    probability: float

    @property
    def percent(self) -> str:
        # No photo justifies "100%".
        return f"{min(self.probability, 0.99):.0%}"

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "probability": self.probability}


@dataclass(frozen=True, slots=True)
class Subject:
    """One dog or person. `box` is None where the answer is for the whole photo."""

    kind: Kind
    box: Box | None
    sure: bool
    type: str | None
    breeds: tuple[Guess, ...]
    name: str | None = None
    """The dog's own name, where a gallery holds a likely match."""

    @property
    def sentence(self) -> str:
        if not self.breeds:  # Some of the published pipelines name none.
            return with_article(self.label)
        first = self.breeds[0]
        if self.kind == "human":
            return f"a person, whose dog double would be {with_article(first.name)}"
        known = f"likely {self.name}; " if self.name else ""
        if self.sure:
            return f"{known}looks like {with_article(first.name)}, {first.percent}"
        family = with_article(f"{self.type} type") if self.type else "a dog of no clear type"
        likeliest = ", ".join(f"{guess.name} {guess.percent}" for guess in self.breeds)
        return f"{known}{family}: most like {likeliest}"

    @property
    def label(self) -> str:
        """A few words, to go on a picture."""
        if not self.breeds:
            return "person" if self.kind == "human" else "dog"
        first = self.breeds[0]
        if self.kind == "human":
            return f"dog double: {first.name}"
        if self.sure:
            return self.name or f"{first.name} {first.percent}"
        return self.name or (f"{self.type} type" if self.type else "dog")

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "box": list(self.box) if self.box else None,
            "sure": self.sure,
            "type": self.type,
            "breeds": [guess.to_dict() for guess in self.breeds],
            **({"name": self.name} if self.name else {}),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        box = Box(*data["box"]) if data["box"] else None
        breeds = tuple(Guess(**guess) for guess in data["breeds"])
        return cls(data["kind"], box, data["sure"], data["type"], breeds, data.get("name"))


@dataclass(frozen=True, slots=True)
class Result:
    """The record of one photo: its dogs first, each kind largest first, or why it failed."""

    file: str
    subjects: tuple[Subject, ...] = ()
    error: str | None = None
    reopen: "Callable[[], Image] | None" = field(default=None, repr=False, compare=False)
    """Decodes the photo again, upright and whole, so that a result holds no pixels."""

    @property
    def dogs(self) -> tuple[Subject, ...]:
        return tuple(subject for subject in self.subjects if subject.kind == "dog")

    @property
    def people(self) -> tuple[Subject, ...]:
        return tuple(subject for subject in self.subjects if subject.kind == "human")

    @property
    def verdict(self) -> Verdict | None:
        if self.error is not None:
            return None
        if self.dogs:
            return "both" if self.people else "dog"
        return "human" if self.people else "neither"

    def to_dict(self) -> dict[str, Any]:
        subjects = [subject.to_dict() for subject in self.subjects]
        return {
            "file": self.file,
            "verdict": self.verdict,
            "error": self.error,
            "subjects": subjects,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["file"], tuple(map(Subject.from_dict, data["subjects"])), data["error"])

    def to_rows(self, top: int = 3) -> list[dict[str, Any]]:
        """Flat rows with the same columns, one a subject, or one for a photo with none."""
        photo = {"file": self.file, "verdict": self.verdict, "error": self.error}
        rows = []
        for subject in self.subjects or (None,):
            row: dict[str, Any] = dict(photo)
            row |= {key: getattr(subject, key, None) for key in ("kind", "sure", "type", "name")}
            row |= zip(Box._fields, (subject and subject.box) or (None,) * 4, strict=True)
            guesses = dict(enumerate(subject.breeds if subject else (), 1))
            for rank in range(1, top + 1):
                row[f"breed_{rank}"] = getattr(guesses.get(rank), "name", None)
                row[f"probability_{rank}"] = getattr(guesses.get(rank), "probability", None)
            rows.append(row)
        return rows

    def to_lines(self) -> list[str]:
        """Plain sentences, one a subject."""
        if self.error is not None:
            return [f"{self.file}: could not be read: {self.error}"]
        sentences = [subject.sentence for subject in self.subjects] or ["no dog or person found"]
        if len(sentences) == 1:
            return [f"{self.file}: {sentences[0]}"]
        return [f"{self.file}:", *(f"  {n}. {text}" for n, text in enumerate(sentences, 1))]

    def image(self) -> "Image":
        """The upright photo, at full size."""
        if self.reopen is None:
            raise SnootError(f"{self.file}: {self.error or 'this result has no photo attached'}")
        return self.reopen()

    def crops(self) -> "list[Image]":
        """One picture for each subject, in their order."""
        image = self.image()
        return [image.crop(subject.box) for subject in self.subjects]

    def annotated(self) -> "Image":
        """A copy of the photo with a box and a label on each subject."""
        from snoot.records.drawing import annotate

        return annotate(self.image(), [(s.box, s.label, s.kind == "dog") for s in self.subjects])

    def _repr_jpeg_(self) -> bytes | None:
        if self.reopen is None:
            return None
        picture, buffer = self.annotated(), BytesIO()
        picture.thumbnail((NOTEBOOK_SIDE, NOTEBOOK_SIDE))
        picture.save(buffer, "JPEG", quality=90)
        return buffer.getvalue()
