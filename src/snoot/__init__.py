"""Find the dogs and people in photos, and name the breed that each looks like."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snoot.identification.identifier import Identifier, identify
    from snoot.records.errors import SnootError
    from snoot.records.results import Box, Guess, Result, Subject

__all__ = ["Box", "Guess", "Identifier", "Result", "SnootError", "Subject", "identify"]

# Names load on first use, so that `snoot --help` imports no numerical library.
_HOMES = {
    "Identifier": "identification.identifier",
    "identify": "identification.identifier",
    "SnootError": "records.errors",
    **dict.fromkeys(["Box", "Guess", "Result", "Subject"], "records.results"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'snoot' has no attribute {name!r}")
    return getattr(import_module(f"snoot.{_HOMES[name]}"), name)
