"""One pass over a library: answer each photo once, act on the answer, and remember it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from snoot.batch.jobs import FolderJobs, Job, StorageJobs, is_address, key_of, stamp_of
from snoot.batch.journal import Entry, Journal
from snoot.models.cores import ordered_map
from snoot.outputs.changes import Change
from snoot.photos.rereading import rereading
from snoot.records.errors import PhotoError
from snoot.records.results import Result

if TYPE_CHECKING:
    from snoot.outputs.folders import Annotator, Sorter
    from snoot.outputs.tagging import Tagger


class PhotoIdentifier(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def prepare(self) -> None: ...

    def identify(self, source: Path | bytes, name: str | None = None) -> Result: ...


@dataclass(frozen=True)
class Actions:
    """What is done with each answer. Doing it again changes nothing."""

    tagger: "Tagger | None" = None
    sorter: "Sorter | None" = None
    annotator: "Annotator | None" = None

    def __bool__(self) -> bool:
        return bool(self.tagger or self.sorter or self.annotator)


@dataclass
class Step:
    """One photo's way through the run."""

    job: Job
    earlier: Entry | None = None
    result: Result | None = None
    changes: list[Change] = field(default_factory=list)
    picture: bytes | None = None
    copy: str | None = None


Answerer = Callable[[Iterable[Step]], Iterable[Step]]
"""Fills in the results that it can, and passes every step on in order."""


@dataclass
class Survey:
    identifier: PhotoIdentifier
    jobs: FolderJobs | StorageJobs
    actions: Actions = field(default_factory=Actions)
    journal: Journal | None = None
    elsewhere: Answerer | None = None
    dropped: int = 0
    """How many of the earlier runs' photos are gone, or changed but not part of this run."""

    def run(self) -> Iterator[tuple[Result, Step]]:
        steps: Iterable[Step] = map(self._recall, self.jobs)
        if self.elsewhere:
            steps = self.elsewhere(steps)
        for step in ordered_map(self._work, steps):
            assert step.result is not None
            if step.result.error is None:
                self._file(step, step.result)
            yield step.result, step
        yield from self._carry_over()

    def _recall(self, job: Job) -> Step:
        if self.journal is None:
            return Step(job)
        for raw in job.shot.raws if job.shot else ():
            self.journal.visit(key_of(raw), None)  # It may once have stood alone.
        if (earlier := self.journal.visit(job.key, job.stamp)) is None:
            return Step(job)
        result = Result.from_dict(earlier.record | {"file": job.file})
        return Step(job, earlier, result, copy=earlier.copy)

    def _identify(self, job: Job) -> Result:
        try:
            return self.identifier.identify(self.jobs.source(job), job.file)
        except PhotoError as error:
            return Result(job.file, error=str(error))

    @rereading()
    def _work(self, step: Step) -> Step:
        """The part that runs on every core."""
        result = step.result = step.result or self._identify(step.job)
        if result.error is not None or (shot := step.job.shot) is None:
            return step
        tagger, annotator = self.actions.tagger, self.actions.annotator
        if tagger:
            step.changes += tagger.tag(shot, result)
            if Change("tagged", shot.path) in step.changes:  # Our own edit is no new photo.
                step.job = step.job._replace(stamp=stamp_of(shot.path))
        if annotator and not (step.copy and _is_in(Path(step.copy), annotator.root)):
            try:
                step.picture = annotator.draw(shot.path, result)
            except (PhotoError, OSError) as error:
                step.changes.append(Change("annotated", shot.path, str(error)))
        return step

    def _file(self, step: Step, result: Result) -> None:
        """The part that runs in order, so that copies get the same names on every run."""
        job, sorter, annotator = step.job, self.actions.sorter, self.actions.annotator
        if job.shot and sorter:
            step.changes += sorter.sort(job.shot, result, trust_dates=bool(step.earlier))
        if job.shot and annotator and step.picture:
            target, change = annotator.keep(job.shot.path, step.picture)
            step.copy, step.picture = key_of(target), None
            step.changes += [change] if change else []
        earlier = step.earlier
        known = earlier and (earlier.stamp, earlier.copy) == (job.stamp, step.copy)
        if self.journal and job.stamp and not known:
            self.journal.add(Entry(job.key, job.stamp, result.to_dict(), step.copy))

    def _carry_over(self) -> Iterator[tuple[Result, Step]]:
        """Resuming with other paths adds to the output; it loses nothing that is still true."""
        for entry in self.journal.unvisited() if self.journal else ():
            if not is_address(entry.key) and stamp_of(entry.key) != entry.stamp:
                self.dropped += 1
                continue
            result = Result.from_dict(entry.record)
            if not is_address(entry.key) and key_of(Path(result.file)) != entry.key:
                result = replace(result, file=entry.key)  # It was named from another folder.
            yield result, Step(Job(result.file, entry.key, entry.stamp), entry, result)


def _is_in(copy: Path, folder: Path) -> bool:
    return str(copy.parent) == key_of(folder) and copy.is_file()
