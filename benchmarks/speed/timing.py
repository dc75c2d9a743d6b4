"""Time one job through one interface, from the scratch folder, with no embedding cached."""

import multiprocessing
import shutil
import subprocess
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import psutil

from benchmarks.common import SNOOT, forget_embeddings, timed
from benchmarks.serving import serving
from benchmarks.speed import peers
from benchmarks.speed.inputs import lay_out
from benchmarks.speed.jobs import Job
from benchmarks.speed.limit import count_products
from snoot import Identifier

SINGLES = 4
WARM_UP = 12


class Times(NamedTuple):
    one: float | None = None
    """Seconds for a lone photo."""
    rate: float | None = None
    """Photos a second, for them all."""
    products: float = 0
    """Multiplications a photo."""


def run(*command: object) -> None:
    subprocess.run([*map(str, command)], check=True, capture_output=True)


def _afresh(paths: list[Path]) -> None:
    for made in Path().glob("*out*"):
        shutil.rmtree(made) if made.is_dir() else made.unlink()
    forget_embeddings()
    lay_out(paths, Path("photos"))


def _times(job: Job, paths: list[Path], seconds: Callable[[list[Path]], float]) -> Times:
    one = fmean(seconds([path]) for path in paths[:SINGLES]) if job.takes_one else None
    return Times(one, len(paths) / seconds(paths))


def by_command(job: Job, paths: list[Path]) -> Times:
    """From process start to exit."""

    def seconds(paths: list[Path]) -> float:
        _afresh(paths)
        return [timed(run, *SNOOT, *job.command.split())[0] for _ in range(1 + job.repeated)][-1]

    return _times(job, paths, seconds) if job.command else Times()


def by_http(job: Job, paths: list[Path]) -> Times:
    def seconds(paths: list[Path]) -> float:
        taken, answers = timed(api.post_all, job.address, paths)
        assert {status for status, _ in answers} == {200}, answers[0]
        return taken

    if not job.address:
        return Times()
    with serving(*(["--gallery", "gallery"] if "gallery" in job.address else [])) as (api, _):
        seconds(paths[:SINGLES])
        return _times(job, paths, seconds)


def apart(work: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, so that no library's threads or memory touch another's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def _pin_to_one_core() -> None:
    psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])


def by_python(job: Job, paths: list[Path], one_core: bool = False) -> Times:
    """Once the networks are loaded."""

    def seconds(paths: list[Path]) -> float:
        _afresh(paths)
        tally.clear()
        return timed(job.python)[0]

    if one_core:
        _pin_to_one_core()
    tally = count_products()
    Identifier().load()
    seconds(paths[:WARM_UP])
    return _times(job, paths, seconds)._replace(products=sum(tally) / len(paths))


def peer_rate(name: str, paths: list[Path], one_core: bool = False) -> float:
    if one_core:
        _pin_to_one_core()
    work = partial(timed, getattr(peers, name)())
    work(paths[: peers.BATCH // 2])
    return len(paths) / work(paths)[0]
