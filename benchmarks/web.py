"""The HTTP API beside the command and the Python call: equality, throughput, overhead, memory."""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import threading
from collections import Counter
from functools import partial
from pathlib import Path

import psutil

from benchmarks.common import DATA, SNOOT, cpu_name, timed
from benchmarks.serving import CLIENTS, IDENTIFY, Api, serving
from snoot import Identifier


def sample(count: int, folder: Path) -> list[Path]:
    """Nine single dogs to each everyday scene."""
    chooser = random.Random(0)
    dogs = chooser.sample(sorted((DATA / "breeds/train").glob("*/*")), count - count // 10)
    chosen = dogs + chooser.sample(sorted((DATA / "scenes").glob("*.webp")), count // 10)
    chooser.shuffle(chosen)
    return [Path(shutil.copy(p, folder / f"{n:04}{p.suffix}")) for n, p in enumerate(chosen)]


def command(path: Path) -> list[dict]:
    done = subprocess.run(
        [*SNOOT, "identify", path, "--format", "json"], capture_output=True, check=True
    )
    return [record | {"file": Path(record["file"]).name} for record in json.loads(done.stdout)]


def under_load(api: Api, photos: list[Path]):
    start_up, _ = timed(command, photos[0])
    command_time, expected = timed(command, photos[0].parent)
    finished, waits = threading.Event(), []

    def watch_health() -> None:
        while not finished.wait(0.1):
            waits.append(1000 * timed(api.ask, "GET", "/api/health")[0])

    watcher = threading.Thread(target=watch_health)
    watcher.start()
    api_time, answers = timed(api.post_all, IDENTIFY, photos)
    finished.set()
    watcher.join()

    same = sum(json.loads(body) == want for (_, body), want in zip(answers, expected, strict=True))
    ours, theirs = len(photos) / api_time, (len(photos) - 1) / (command_time - start_up)
    yield f"records equal to the command's, {CLIENTS} clients", f"{same} of {len(photos)}", "all"
    rates = f"{ours / theirs:.0%} ({ours:.1f} against {theirs:.1f} photos/s)"
    yield "throughput beside the command's, without its start-up", rates, "85% or more"
    yield "5xx answers", sum(status >= 500 for status, _ in answers), "0"
    health = f"median {statistics.median(waits):.1f} ms, slowest {max(waits):.0f} ms"
    yield "health under that load", health, "at once"


def overhead(api: Api, photos: list[Path]):
    identifier = Identifier()
    identifier.load()
    ways = {"call": identifier.identify, "http": partial(api.post, IDENTIFY)}
    spent = Counter()
    for turn, photo in enumerate(photos):
        # Taking turns to go first shares out the warm caches.
        for name in sorted(ways, reverse=bool(turn % 2)):
            spent[name] += 1000 * timed(ways[name], photo)[0] / len(photos)
    added = spent["http"] / spent["call"] - 1
    times = f"{added:.1%} ({spent['http']:.1f} against {spent['call']:.1f} ms)"
    yield "time that HTTP adds, one client", times, "under 15%"


def memory(api: Api, server: psutil.Process, photos: list[Path], requests: int):
    sizes, failures = [], 0
    for _ in range(5):
        batch = [photos[n % len(photos)] for n in range(requests // 5)]
        failures += sum(status != 200 for status, _ in api.post_all(f"{IDENTIFY}?fast=true", batch))
        sizes.append(f"{server.memory_info().rss / 1e6:.0f}")
    what = f"resident memory after each fifth of {requests:,} requests with `fast`"
    yield what, f"{', '.join(sizes)} MB; {failures} failed", "flat"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke test; ignore its figures")
    count, singly, requests = (20, 6, 50) if parser.parse_args().quick else (400, 100, 5000)
    with tempfile.TemporaryDirectory() as folder, serving() as (api, server):
        photos = sample(count, Path(folder))
        api.post_all(IDENTIFY, photos[:singly][:CLIENTS])
        rows = [
            *under_load(api, photos),
            *overhead(api, photos[:singly]),
            *memory(api, server, photos, requests),
        ]
    print(f"{cpu_name()}, {os.cpu_count()} cores\n\n| measure | result | target |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
