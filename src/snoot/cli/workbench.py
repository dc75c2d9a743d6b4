"""What the commands that read labelled photos share: options, progress and the ending."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from snoot.cli import options
from snoot.cli.console import say, showing_downloads
from snoot.outputs.writers import Format, write_records
from snoot.records.errors import SnootError
from snoot.workbench.watching import Watcher

if TYPE_CHECKING:
    from snoot.workbench.findings import Findings

Item = TypeVar("Item")

DataArgument = Annotated[
    Path, typer.Argument(help="A folder of class folders, a zip, or a CSV of files and labels.")
]
ModelArgument = Annotated[Path, typer.Argument(help="A model from `snoot train`.")]
PhotosArgument = Annotated[list[Path], typer.Argument(help="Photos, or folders to search.")]
ReportOption = Annotated[
    Path | None, typer.Option("--report", help="Also write an HTML report.", metavar="FILE")
]
ClassesOption = Annotated[
    Path | None,
    typer.Option("--classes", help="Use only the classes in this list, or in this other folder."),
]
TestDataOption = Annotated[
    Path | None, typer.Option("--test-data", help="Other labelled photos to use as the test split.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", help="Change a recipe's setting; may repeat.", metavar="NAME=VALUE"),
]


class ConsoleWatcher(Watcher):
    def note(self, message: str) -> None:
        say(message)

    def track(self, items: Iterable[Item], stage: str, total: int) -> Iterator[Item]:
        from snoot.cli.progress import Progress, showing

        class Stage(Progress):
            def __str__(self) -> str:
                return f"{stage}: {super().__str__().replace(' photos', '')}"

        progress = Stage()
        with showing(progress, lambda: total, live=True):
            for item in items:
                yield item
                progress.done += 1


def present(
    work: Callable[[Watcher], "Findings"],
    form: Format | None,
    output: Path | None,
    report: Path | None,
    overwrite: bool,
    model: Path | None = None,
) -> None:
    """Do the work, once its outputs are known to be free, and write what it found."""
    from snoot.cli.running import INTERRUPTED
    from snoot.models.archive import check_target

    targets = [path for path in (output, report, model) if path]
    if len({path.resolve() for path in targets}) < len(targets):
        raise SnootError("give the model, the results and the report a file each")
    for target in targets:
        streamed = target is output and (target.is_char_device() or target.is_fifo())
        if not streamed:
            check_target(target, overwrite)
    try:
        with showing_downloads():
            findings = work(ConsoleWatcher())
            try:
                _write(findings, options.chosen_format(form, output), output, overwrite)
            finally:  # A closed pipe must not cost the report.
                if report:
                    findings.save_report(report, overwrite=overwrite)
                    say(f"Wrote {report}.")
    except KeyboardInterrupt:
        say("Stopped. The same command carries on from the work that was done.")
        sys.exit(INTERRUPTED)
    if any(item.unreadable for item in findings.dataset.left_out):
        raise typer.Exit(1)


def _write(findings: "Findings", form: Format, output: Path | None, overwrite: bool) -> None:
    from snoot.cli.running import Tally, ending_cleanly

    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
    with ending_cleanly(output, Tally()), options.results_stream(output, form, overwrite) as stream:
        # One result is a JSON object, not a list of one.
        write_records([findings], Format.JSONL if form is Format.JSON else form, stream)
