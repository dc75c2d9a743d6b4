"""Which spellings are one class. Classes are matched by name, never by position."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from snoot.records.names import name_key, without_number

_ACCENTS = re.compile("[\u0300-\u036f]")
# Punctuation that joins words, but not the point of 1.5 nor the sign of A-.
_JOINERS = re.compile(r"(?<=[^\W\d])[\s_.'\u2019-]+(?=\w)|(?<=\d)[\s_.-]+(?=[^\W\d])")


def spelling_key(name: str) -> str:
    """Like `name_key`, but keeps what tells `1 star` from `2 star`, and `A+` from `A-`."""
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.strip()).casefold())
    return _JOINERS.sub("", letters).removesuffix(".")


def name_classes(splits: Iterable[Sequence[str]]) -> dict[str, str]:
    """The class of each spelling, given the spellings in each split.

    Splits may number their folders differently. Names that stand side by side in one split are
    the same class only if they differ in no more than case, accents and joiners.
    """
    spellings: list[str] = []
    ambiguous = {""}
    for split in splits:
        spellings += split
        ambiguous |= {key for key, names in _by_name_key(split).items() if len(names) > 1}
    numbered = all(without_number(name) != name for name in spellings)
    unnumber = numbered and not ambiguous.intersection(map(name_key, spellings))
    first: dict[tuple[str, str], str] = {}
    classes = {}
    for name in spellings:
        key = name_key(name), spelling_key(name) if name_key(name) in ambiguous else ""
        classes[name] = first.setdefault(key, without_number(name) if unnumber else name)
    return classes


def match_classes(names: Sequence[str], classes: Sequence[str]) -> list[int | None]:
    """Where each of `names` is among `classes`, if it is."""
    exact = {spelling_key(name): place for place, name in enumerate(classes)}
    ours, theirs = _by_name_key(names), _by_name_key(classes)

    def place_of(name: str) -> int | None:
        key = name_key(name)
        if key and len(ours[key]) == len(theirs[key]) == 1:
            return exact[next(iter(theirs[key]))]
        return exact.get(spelling_key(name))

    return [place_of(name) for name in names]


def _by_name_key(names: Iterable[str]) -> defaultdict[str, set[str]]:
    found = defaultdict(set)
    for name in names:
        found[name_key(name)].add(spelling_key(name))
    return found
