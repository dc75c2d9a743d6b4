"""Turn the options of `snoot identify` into a survey, and report on it."""

import os
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, redirect_stdout
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from snoot.batch.jobs import StorageJobs, find_jobs, is_address, parse_paths
from snoot.batch.journal import Journal, open_journal
from snoot.batch.survey import Actions, Survey
from snoot.cli import options
from snoot.cli.console import say, showing_downloads
from snoot.cli.identifying import Settings
from snoot.cli.progress import showing
from snoot.cli.running import UNREADABLE, Tally, ending_cleanly, has_screen
from snoot.outputs.writers import Format, write_records
from snoot.records.counting import counted
from snoot.records.errors import SnootError
from snoot.records.results import CAVEAT, Result

STANDARD_INPUT = "-"
OUTCOMES = {
    "dog": "with a dog",
    "human": "with a person",
    "both": "with both",
    "neither": "with neither",
    None: UNREADABLE,
}
_VERBS = {"tagged": "tag", "sorted": "sort into", "annotated": "annotate as"}


@dataclass(frozen=True)
class Output:
    path: Path | None
    form: Format | None
    overwrite: bool
    resume: bool

    @property
    def is_parquet(self) -> bool:
        return not self.form and self.path is not None and self.path.suffix.lower() == ".parquet"

    @property
    def is_file(self) -> bool:
        """False for standard output, a pipe or a device."""
        return self.path is not None and (self.path.is_file() or not self.path.exists())

    def check(self) -> None:
        if self.resume and not self.is_file:
            raise SnootError("--resume needs --output FILE")
        if self.resume and self.overwrite:
            raise SnootError("choose one of --resume and --overwrite")
        if self.is_parquet:
            _require_extra("pyarrow", "Parquet")
        if self.path and not (self.resume or self.overwrite):
            options.refuse_existing(self.path, ", or --resume to carry on with it")

    def write(self, results: Iterable[Result], top: int) -> None:
        # Ray prints its warnings, such as a worker's death, to standard output.
        only_results = redirect_stdout(sys.stderr)
        if self.path and self.is_parquet:
            from snoot.outputs.parquet import write_parquet

            with only_results:
                write_parquet(results, self.path)
            return
        form = options.chosen_format(self.form, self.path)
        with options.results_stream(self.path, form, overwrite=True) as stream, only_results:
            write_records(results, form, stream, lambda result: result.to_rows(top))
            if self.path and form is Format.TABLE:  # The file will be read away from the terminal.
                stream.write(f"\n{CAVEAT}\n")


def gather_paths(named: list[str], files_from: Path | None) -> list[str]:
    if not named and files_from is None:
        raise SnootError("name a photo or a folder; see `snoot identify --help`")
    if "" in named:
        raise SnootError("a path is empty")
    paths = [path for path in named if path != STANDARD_INPUT]
    if STANDARD_INPUT in (*named, str(files_from)):
        paths += parse_paths(os.fsdecode(sys.stdin.buffer.read()))
    if files_from and str(files_from) != STANDARD_INPUT:
        from snoot.tables.text import read_text

        paths += parse_paths(read_text(files_from))
    return paths


def choose_actions(
    *,
    annotate: Path | None,
    sort_into: Path | None,
    link: str | None,
    sidecars: bool,
    short_names: bool,
    embed: bool,
    min_probability: float | None,
    names: bool,
    dry_run: bool,
) -> Actions:
    tagger = sorter = annotator = None
    if link and not sort_into:
        raise SnootError("--link needs --sort-into DIR")
    if min_probability is not None and not (sidecars or embed or sort_into):
        raise SnootError("--min-probability needs --xmp, --embed-keywords or --sort-into")
    if sidecars or embed:
        from snoot.outputs.tagging import Tagger

        tagger = Tagger(sidecars, short_names, embed, min_probability, names, dry_run)
    if sort_into or annotate:
        from snoot.outputs.folders import Annotator, Sorter

        sorter = Sorter(sort_into, link, min_probability, dry_run) if sort_into else None
        annotator = Annotator(annotate, dry_run) if annotate else None
    return Actions(tagger, sorter, annotator)


def identify_library(
    paths: list[str],
    settings: Settings,
    output: Output,
    actions: Actions,
    dry_run: bool,
    ray: str | None,
) -> None:
    output.check()
    if ray:
        _require_extra("ray", "--ray")
    if address := next(filter(is_address, paths), None):
        if not ray:
            raise SnootError(f"{address}: reading object storage needs --ray")
        if actions:
            raise SnootError("photos in object storage cannot be tagged, sorted or annotated")
    identifier = settings.identifier()
    with showing_downloads():
        identifier.prepare()
    folders = [folder for folder in (actions.sorter, actions.annotator) if folder]
    for folder in folders:
        folder.create(paths)
    jobs = find_jobs(paths, [folder.root for folder in folders])
    survey, report = Survey(identifier, jobs, actions), _Report(dry_run)
    advice = " Pass --resume to carry on." if output.is_file else ""
    cluster = None
    with ending_cleanly(output.path, report.tally, advice), ExitStack() as stack:
        if ray:
            from snoot.batch.cluster import ClusterAnswers, connected

            stack.enter_context(connected(ray))
            storage = jobs if isinstance(jobs, StorageJobs) else None
            make = settings.for_workers().identifier
            survey.elsewhere = cluster = ClusterAnswers(make, identifier.fingerprint, storage)
        survey.journal = _journal(output, identifier.fingerprint, stack)
        stack.enter_context(showing(report.tally.progress, jobs.count, has_screen(output.path)))
        output.write(stack.enter_context(closing(report.follow(survey))), settings.top)
    notes = list(report.notes(survey))
    if cluster and cluster.missed:
        notes.insert(0, f"Ray returned no answer for {cluster.missed:,}, which were read here.")
    report.tally.finish(jobs.passed_over, *notes)


def _journal(output: Output, fingerprint: str, stack: ExitStack) -> Journal | None:
    if output.path is None or not output.is_file:
        return None
    journal = stack.enter_context(open_journal(output.path, fingerprint, output.resume))
    if journal.set_aside:
        say(f"{output.path} was changed after its last run; that version is {journal.set_aside}")
    return journal


def _require_extra(module: str, use: str) -> None:
    if find_spec(module) is None:
        raise SnootError(f'{use} needs the ray extra: pip install "snoot[ray]"')


class _Report:
    def __init__(self, dry_run: bool) -> None:
        self.tally = Tally()
        self._dry_run = dry_run
        self._changes: Counter[str] = Counter()
        self._raws = 0
        self._named_breeds = False

    def follow(self, survey: Survey) -> Generator[Result, None, None]:
        for result, step in survey.run():
            self.tally.add(OUTCOMES[result.verdict], reused=step.earlier is not None)
            self._raws += len(step.job.shot.raws) if step.job.shot else 0
            self._named_breeds |= bool(result.subjects)
            for action, path, problem in step.changes:
                if problem:
                    self.tally.complain(f"{path}: not {action}: {problem}")
                    continue
                self._changes[action] += 1
                if self._dry_run:
                    say(f"{result.file}: would {_VERBS[action]} {path}")
            yield result

    def notes(self, survey: Survey) -> Iterator[str]:
        if self._raws:
            yield f"{counted(self._raws, 'RAW file')} counted with the JPEG of the same name."
        if survey.dropped:
            yield f"Left out {counted(survey.dropped, 'earlier photo')}, since removed or changed."
        if survey.actions:
            done = ", ".join(f"{counted(n, 'file')} {verb}" for verb, n in self._changes.items())
            yield f"{'Without --dry-run: ' * self._dry_run}{done or 'No file to change'}."
        if self._named_breeds:
            yield CAVEAT
