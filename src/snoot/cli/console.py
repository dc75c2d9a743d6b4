"""Messages and progress, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from snoot.outputs.writers import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

    from snoot.models.registry import Network


def say(message: str) -> None:
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


@contextmanager
def showing_downloads() -> Iterator[None]:
    """Show a bar for any weights that are downloaded inside the block."""
    from snoot.models.weights import watchers

    with ExitStack() as stack:

        @cache
        def bars() -> "Progress":
            from rich.console import Console
            from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

            columns = ("{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
            console = Console(stderr=True)
            return stack.enter_context(Progress(*columns, console=console, redirect_stdout=False))

        @cache
        def bar(network: "Network") -> "TaskID":
            return bars().add_task(f"Downloading {network.name}", total=network.download_bytes)

        def show(network: "Network", arrived: int) -> None:
            bars().update(bar(network), completed=arrived)

        watchers.append(show)
        stack.callback(watchers.remove, show)
        yield
