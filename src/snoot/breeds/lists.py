"""A user's list of breeds."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from snoot.breeds.catalogue import find_breed
from snoot.records.errors import SnootError
from snoot.records.names import name_key
from snoot.tables.text import read_text

_TITLE = re.compile(r"^\W*#|:\W*$|\b(breeds?|names?|list|labels?|class(es)?)\b", re.IGNORECASE)
LONGEST_NAME = 100


def choose_classes(wanted: str | os.PathLike[str] | Iterable[str], classes: list[str]) -> set[str]:
    """The classes that a file or a list names, by any spelling or alias."""
    lines: Iterable[str]
    if isinstance(wanted, str | os.PathLike):
        source, lines = str(Path(wanted)), read_text(Path(wanted)).splitlines()
    else:
        source, lines = "the list of breeds", wanted
    known = {_key(name): name for name in classes}
    chosen: set[str] = set()
    for number, line in enumerate(lines, 1):
        names = [line] if _key(line) in known else re.split(r"[,;\t|]", line)
        keys = {_key(name): name.strip() for name in names if name_key(name).strip("0123456789")}
        unknown = [key for key in keys if key not in known]
        if not unknown:
            chosen.update(known[key] for key in keys)
        elif chosen or len(unknown) < len(keys) or not _TITLE.search(line):
            close = get_close_matches(unknown[0][:LONGEST_NAME], known, n=1)
            advice = f"did you mean {known[close[0]]}?" if close else "see `snoot breeds`"
            name = keys[unknown[0]][:LONGEST_NAME]
            raise SnootError(f"{source}, line {number}: unknown breed {name!r}; {advice}")
    if not chosen:
        raise SnootError(f"{source} names no breed; give one a line")
    return chosen


def _key(name: str) -> str:
    breed = find_breed(name) or find_breed(name_key(name).removesuffix("s"))
    return name_key(breed.name if breed else name)
