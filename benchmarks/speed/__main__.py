"""python -m benchmarks.speed: time every feature in one run, and print one table."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from statistics import fmean

from benchmarks.common import SNOOT, cpu_name, empty_cache, measure, timed
from benchmarks.speed import peers
from benchmarks.speed.inputs import choose_inputs, lay_out
from benchmarks.speed.jobs import JOBS, Job
from benchmarks.speed.limit import products_a_second
from benchmarks.speed.timing import Times, apart, by_command, by_http, by_python, peer_rate, run

HEADINGS = ["job", "photos", "one: command", "Python", "HTTP"]
HEADINGS += ["a second: command", "Python", "HTTP", "limit", "beside a peer"]
PEER_PHOTOS = 96
ONE_CORE_PHOTOS = 400
ONE_CORE_PEERS = {"write_ups"}
"""These take one photo at a time on one core, so snoot gets one core too."""
Inputs = dict[str, list[Path]]


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{1000 * seconds:,.0f} ms"


def _rate(rate: float | None) -> str:
    return f"{rate:.{int(rate < 100)}f}" if rate else ""


def _beside_peers(job: Job, paths: list[Path], ours: float) -> Iterator[str]:
    for peer in job.peers:
        one_core = peer in ONE_CORE_PEERS
        own = apart(by_python, job, paths[:ONE_CORE_PHOTOS], True).rate if one_core else ours
        theirs = apart(peer_rate, peer, paths[:PEER_PHOTOS], one_core)
        yield f"**{own / theirs:.1f}x** {peers.TITLES[peer]} ({theirs:.1f})"


def show_job(title: str, paths: list[Path], quickest: float) -> None:
    job = JOBS[title]
    command, http = by_command(job, paths), by_http(job, paths)
    python = apart(by_python, job, paths) if job.python else Times()
    ways = (command, python, http)
    cells = [*(_milliseconds(way.one) for way in ways), *(_rate(way.rate) for way in ways)]
    limit = _rate(python.products and quickest / python.products)
    show(title, len(paths), *cells, limit, "; ".join(_beside_peers(job, paths, python.rate)))


def show_start_up(portraits: list[Path]) -> None:
    def least(repeats: int, *command: object) -> float:
        return min(timed(run, *command)[0] for _ in range(repeats))

    ours = fmean(least(1, *SNOOT, "identify", photo) for photo in portraits[:10])
    script = least(2, sys.executable, peers.__file__, "vit", portraits[0])
    beside = f"**{script / ours:.1f}x** the ViT script ({_milliseconds(script)})"
    show("start to answer", 1, _milliseconds(ours), *[""] * 6, beside)
    ours, bare = least(10, *SNOOT, "--help"), least(10, sys.executable, "-c", "pass")
    beside = f"{ours / bare:.1f} times as long as `python -c pass`"
    show("`--help`", "", _milliseconds(ours), *[""] * 6, beside)


def show_table(inputs: Inputs, titles: list[str]) -> None:
    run(*SNOOT, "train", lay_out(inputs["classes"], Path("photos")), "--out", "model")
    run(*SNOOT, "gallery", "add", "gallery", lay_out(inputs["enrolled"], Path("photos")))
    quickest = products_a_second()
    show(*HEADINGS)
    show(*["---"] * len(HEADINGS))
    for title in titles:
        show_job(title, inputs[JOBS[title].inputs], quickest)
    show_start_up(inputs["portraits"])
    peak = measure([*SNOOT, "identify", *inputs["scenes"]]).peak_bytes / 1e6
    print(f"\n`identify` peaks at {peak:.0f} MB with every network loaded.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=2000, help="portraits, up to 2,672")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS), metavar="JOB")
    options = parser.parse_args()
    print(f"{cpu_name()}, {os.cpu_count()} cores\n")
    with empty_cache() as scratch, chdir(scratch):
        show_table(choose_inputs(options.photos, scratch), options.only)


if __name__ == "__main__":
    main()
