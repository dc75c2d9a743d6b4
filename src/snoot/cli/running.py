"""Run a command over photos: progress, streamed results, a summary and the exit status."""

import errno
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import methodcaller
from pathlib import Path
from typing import Protocol, TypeVar

import typer

from snoot.cli import options
from snoot.cli.console import say
from snoot.cli.progress import Progress, showing
from snoot.outputs.writers import Format, Record, Rows, write_records
from snoot.records.counting import counted
from snoot.records.errors import SnootError

# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED, PIPE_CLOSED = 130, 141
UNREADABLE = "could not be read"


class PhotoRecord(Record, Protocol):
    @property
    def error(self) -> str | None: ...


Answer = TypeVar("Answer", bound=PhotoRecord)


def run_over_photos(
    work: Callable[[Path], Answer],
    paths: Iterable[Path],
    form: Format | None,
    output: Path | None,
    overwrite: bool,
    *,
    rows: Rows = methodcaller("to_rows"),
    outcome: Callable[[Answer], str | None] = lambda record: None,
    note: str | None = None,
) -> None:
    """Write `work(photo)` for each photo under `paths`, in order, using every core.

    `work` must be thread-safe, and give a record with `error` set for a photo that it cannot
    read; the command then exits with status 1. The summary counts records by their `outcome`,
    and `note` follows it.
    """
    from snoot.models.cores import ordered_map
    from snoot.photos.finding import PhotoFinder

    paths = list(paths)
    finder, tally = PhotoFinder(paths), Tally()

    def tallied() -> Iterator[Answer]:
        for record in ordered_map(work, finder):
            tally.add(outcome(record) if record.error is None else UNREADABLE)
            yield record

    form = options.chosen_format(form, output)
    with (
        ending_cleanly(output, tally),
        options.results_stream(output, form, overwrite) as stream,
        showing(tally.progress, lambda: sum(1 for _ in PhotoFinder(paths)), has_screen(output)),
    ):
        write_records(tallied(), form, stream, rows)
    tally.finish(finder.passed_over, *([note] if note else []))


class Tally:
    """What a run has come to so far."""

    def __init__(self) -> None:
        self.progress = Progress()
        self.outcomes: Counter[str] = Counter()
        self.problems = 0

    def add(self, outcome: str | None, reused: bool = False) -> None:
        self.progress.done += 1
        self.progress.reused += reused
        if outcome:
            self.outcomes[outcome] += 1

    def complain(self, problem: str) -> None:
        """Report a file that went wrong beside the photos, and let the run go on."""
        self.problems += 1
        say(f"snoot: {problem}")

    def finish(self, passed_over: int, *notes: str) -> None:
        """Print the summary, and exit with status 1 if any file went wrong."""
        progress = self.progress
        summary = f"{counted(progress.done, 'photo')} in {progress.seconds:.1f} s"
        if progress.reused:
            summary += f" ({progress.reused:,} from the earlier run)"
        elif progress.done > 1:
            summary += f" ({progress.rate:.1f} a second)"
        if self.outcomes:
            summary += ": " + ", ".join(f"{n:,} {name}" for name, n in self.outcomes.most_common())
        say(f"{summary}." if progress.done else "No photos found.")
        if passed_over:
            say(f"Passed over {counted(passed_over, 'file')}: hidden, not a photo, or snoot's own.")
        for note in notes:
            say(note)
        if self.problems or self.outcomes[UNREADABLE]:
            raise typer.Exit(1)


def has_screen(output: Path | None) -> bool:
    """Whether a progress bar has the terminal to itself."""
    return output is not None or not sys.stdout.isatty()


@contextmanager
def ending_cleanly(output: Path | None, tally: Tally, advice: str = "") -> Iterator[None]:
    """Turn Ctrl-C, a closed pipe and a full disk into a line or less, and an exit status."""
    try:
        yield
    except KeyboardInterrupt:
        say(f"Stopped after {counted(tally.progress.done, 'photo')}.{advice}")
        raise typer.Exit(INTERRUPTED) from None
    except OSError as error:
        if output is None and error.filename is None:
            # Python flushes standard output as it exits, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows gives the second.
                raise typer.Exit(PIPE_CLOSED) from None
        target = error.filename or output or "standard output"
        advice = advice if error.errno == errno.ENOSPC else ""
        raise SnootError(f"{target}: {error.strerror or error}.{advice}") from error
