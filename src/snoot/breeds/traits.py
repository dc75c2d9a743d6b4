"""The words for a dog's physical traits, and the other ways that people spell them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from snoot.records.errors import SnootError
from snoot.records.names import name_key


@dataclass(frozen=True, slots=True)
class Vocabulary:
    subject: str
    spellings: Mapping[str, str]
    """Each word, and its synonyms, separated by commas."""

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.spellings)

    def parse(self, text: str) -> str:
        """The word that `text` means. A remark in brackets, as in "Small (0-25 lb)", is ignored."""
        if text in self.spellings:
            return text
        key = name_key(re.sub(r"\([^()]*\)", "", text))
        for word, synonyms in self.spellings.items():
            if key and key in map(name_key, (word, *synonyms.split(","))):
                return word
        raise SnootError(f"unknown {self.subject} {text!r}; choose from {', '.join(self.words)}")


SIZES = Vocabulary(
    "size",
    {
        "small": "s, sm, xs, toy, tiny, extra small, x-small",
        "medium": "m, med",
        "large": "l, lg, big",
        "giant": "xl, extra large, x-large",
    },
)
COATS = Vocabulary(
    "coat",
    {
        "short": "smooth, short hair, short-haired",
        "medium": "medium hair, medium-haired",
        "long": "long hair, long-haired",
        "wiry": "wire, rough, broken, wire-haired",
        "curly": "wavy, woolly",
        "corded": "",
        "hairless": "",
    },
)
LEVELS = Vocabulary("level", {"low": "", "medium": "moderate", "high": ""})
