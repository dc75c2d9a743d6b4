"""What became of one file that a run writes beside its records."""

import errno
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from snoot.records.errors import SnootError


class Change(NamedTuple):
    action: str
    """Such as "tagged" or "sorted"."""
    path: Path
    problem: str | None = None


def attempt(
    action: str, path: Path, step: Callable[[], bool], *errors: type[Exception]
) -> Change | None:
    """Run a step that says whether it changed `path`. Only a full disk stops the run."""
    try:
        return Change(action, path) if step() else None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise SnootError(f"{path}: {error.strerror}") from error
        return Change(action, path, error.strerror or str(error))
    except errors as error:
        return Change(action, path, str(error))
