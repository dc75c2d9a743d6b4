"""How a long job tells its caller what it is doing."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


class Watcher:
    """Hears nothing. Subclass it to show progress."""

    def note(self, message: str) -> None:
        """A line for the user: a file left out, a choice made, an epoch's figures."""

    def track(self, items: Iterable[Item], stage: str, total: int) -> Iterator[Item]:
        """Pass `items` through as the stage works on them."""
        return iter(items)


class Printer(Watcher):
    """Prints each note, as suits a notebook."""

    def note(self, message: str) -> None:
        print(message, flush=True)


SILENT = Watcher()
