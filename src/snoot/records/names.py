"""When two spellings name the same class."""

import re
import unicodedata

_LEADING_NUMBER = re.compile(r"^\s*n?\d+[\s._)-]+(?=[^\W\d])")


def without_number(name: str) -> str:
    """Drop the number of a folder such as `050.Chinese_shar-pei` or `n02085620-Chihuahua`."""
    return _LEADING_NUMBER.sub("", name)


def name_key(name: str) -> str:
    """The name without case, accents, punctuation or a leading number."""
    letters = unicodedata.normalize("NFKD", without_number(name)).casefold()
    return "".join(filter(str.isalnum, letters))
