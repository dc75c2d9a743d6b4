"""How far a run has come, on standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from snoot.cli.console import say

QUIET_SECONDS = 2.0
"""A run that is over sooner shows no progress."""
REDRAW_SECONDS = 0.25
LOG_SECONDS = 30.0


@dataclass
class Progress:
    done: int = 0
    reused: int = 0
    """Of those done, how many an earlier run had answered."""
    total: int | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def rate(self) -> float:
        return (self.done - self.reused) / max(self.seconds, 1e-3)

    def __str__(self) -> str:
        if self.total is None or not self.rate:
            return f"{self.done:,} photos, {self.rate:.1f} a second"
        total = max(self.total, self.done)
        left = timedelta(seconds=round((total - self.done) / self.rate))
        return f"{self.done:,} of {total:,} photos, {self.rate:.1f} a second, {left} left"


@contextmanager
def showing(progress: Progress, count: Callable[[], int | None], live: bool) -> Iterator[None]:
    """Redraw one line on a terminal if `live`; otherwise print a line now and then.

    `count` runs beside the work, so that the first results wait for no walk of the whole library.
    """
    finished = threading.Event()

    def find_total() -> None:
        progress.total = count()

    def report() -> None:
        if finished.wait(QUIET_SECONDS):
            return
        threading.Thread(target=find_total, daemon=True).start()
        if live and sys.stderr.isatty():
            _redraw(progress, finished)
        while not finished.wait(LOG_SECONDS):
            say(str(progress))

    reporter = threading.Thread(target=report, daemon=True)
    with ExitStack() as stack:
        reporter.start()
        stack.callback(reporter.join)
        stack.callback(finished.set)
        yield


def _redraw(progress: Progress, finished: threading.Event) -> None:
    from rich.console import Console
    from rich.progress import BarColumn
    from rich.progress import Progress as Bars

    bars = Bars(
        BarColumn(24),
        "{task.description}",
        console=Console(stderr=True, soft_wrap=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    with bars:
        bar = bars.add_task("", total=None)
        while not finished.wait(REDRAW_SECONDS):
            text, done, total = str(progress), progress.done, progress.total
            bars.update(bar, description=text, completed=done, total=total, refresh=True)
