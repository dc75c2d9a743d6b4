"""What an adopter asks for. Behaviour is looked for in the notes alone, never in a dog's looks."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from snoot.breeds.catalogue import find_breed, search_breeds
from snoot.breeds.filters import chosen
from snoot.breeds.traits import COATS, SIZES
from snoot.gallery.details import STATUSES
from snoot.gallery.records import Dog
from snoot.records.names import name_key

# A mixed dog's probability is spread out, so a breed that holds a quarter of it is visible.
VISIBLE_SHARE = 0.25
_NEGATIONS = {"no", "not", "never", "non", "without", "cannot", "nor", "neither"}
_NEGATIONS |= {"isnt", "doesnt", "dont", "cant", "wont", "hasnt", "shouldnt", "didnt", "wasnt"}
_AVERSIONS = {"hates", "dislikes", "afraid", "scared", "fears", "chases", "bad", "untested"}


@dataclass(frozen=True, slots=True)
class Wishes:
    """A dog must meet every wish. It meets `size`, `coat`, `breed` and `status` by any value."""

    size: Collection[str] = ()
    coat: Collection[str] = ()
    breed: Collection[str] = ()
    status: Collection[str] = ()
    notes: Collection[str] = ()
    """Phrases, all of which staff must have noted."""
    place: str = ""

    def test(self) -> Callable[[Dog], bool]:
        sizes, coats = chosen(SIZES, self.size), chosen(COATS, self.coat)
        statuses = chosen(STATUSES, self.status)
        breeds = [_breed_test(breed) for breed in _phrases(self.breed)]
        return lambda dog: (
            (not statuses or dog.details.status in statuses)
            and name_key(self.place) in name_key(dog.details.place or "")
            and _has_trait(sizes, dog.details.size, dog, "sizes")
            and _has_trait(coats, dog.details.coat, dog, "coats")
            and (not breeds or any(test(dog) for test in breeds))
            and all(notes_say(dog.details.notes or "", phrase) for phrase in _phrases(self.notes))
        )


def _phrases(values: Collection[str]) -> list[str]:
    return [value for value in ([values] if isinstance(values, str) else values) if value.strip()]


def _has_trait(wanted: set[str], noted: str | None, dog: Dog, fact: str) -> bool:
    if not wanted or noted:
        return not wanted or noted in wanted
    shares = dog.shares(fact)
    return sum(shares.get(value, 0) for value in wanted) >= 0.5


def _breed_test(query: str) -> Callable[[Dog], bool]:
    """By a breed's name, alias or type, in what staff noted or in what the dog looks like."""
    exact, found = find_breed(query), search_breeds(query)
    is_type = any(name_key(breed.type) == name_key(query) for breed in found)
    breeds = [exact] if exact and not is_type else found
    names = {breed.name for breed in breeds}
    spellings = {_spaced(name) for breed in breeds for name in (breed.name, *breed.aliases)}
    spellings.add(_spaced(query))

    def test(dog: Dog) -> bool:
        noted = _spaced(dog.details.breed or "")
        share = sum(guess.probability for guess in dog.breeds if guess.name in names)
        return share >= VISIBLE_SHARE or any(spelling in noted for spelling in spellings)

    return test


def _words(text: str) -> list[str]:
    return [name_key(word) for word in re.findall(r"[^\W_]+(?:['\u2019]\w+)?", text)]


def _spaced(text: str) -> str:
    return f" {' '.join(_words(text))} "


def notes_say(notes: str, phrase: str) -> bool:
    """Whether one sentence has all the phrase's words, and denies just those that the phrase does.

    So "good with cats" is not found in "not good with cats", nor "cats" in "no cats".
    """
    sentences = [set(_claims(sentence)) for sentence in re.split(r"[.!;\n]", notes)]
    wanted = set(_claims(phrase))
    return any(wanted <= claims for claims in sentences)


def _claims(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each word without a plural's ending, and whether its clause denies it."""
    for contrast in re.split(r"\b(?:but|though|although|however)\b", sentence, flags=re.I):
        denied = False
        for clause in contrast.split(","):
            words = _words(clause)
            # A list carries a denial on: "no cats, rabbits or hens".
            listed = len(words) == 1 or "or" in words
            denied = bool((_NEGATIONS | _AVERSIONS).intersection(words)) or (denied and listed)
            yield from ((w.removesuffix("s"), denied) for w in words if w not in _NEGATIONS)
