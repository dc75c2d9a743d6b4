"""The HTTP API beside the command and the Python call: equality, throughput, overhead, memory."""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import psutil

from benchmarks.common import DATA, SNOOT, cpu_name
from snoot import Identifier

CLIENTS = 16
BOUNDARY = "7d1c5b0e9f3a4c62"


class Api:
    """A lean client, since it shares the server's cores. Each thread keeps its connection."""

    def __init__(self, port: int) -> None:
        self._port, self._own = port, threading.local()

    def ask(self, method: str, address: str, body: bytes | None = None) -> tuple[int, dict]:
        # Uvicorn closes a connection that has been idle for five seconds.
        if time.monotonic() - getattr(self._own, "used", -10) > 3:
            self._own.connection = HTTPConnection("127.0.0.1", self._port)
        headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        self._own.connection.request(method, address, body, headers)
        answer = self._own.connection.getresponse()
        record = json.load(answer)
        self._own.used = time.monotonic()
        return answer.status, record

    def identify(self, photo: Path, query: str = "") -> tuple[int, dict]:
        head = f'Content-Disposition: form-data; name="photo"; filename="{photo.name}"'
        start, end = f"--{BOUNDARY}\r\n{head}\r\n\r\n", f"\r\n--{BOUNDARY}--\r\n"
        body = start.encode() + photo.read_bytes() + end.encode()
        return self.ask("POST", f"/api/identify{query}", body)

    def identify_all(self, photos: list[Path], query: str = "") -> list[tuple[int, dict]]:
        with ThreadPoolExecutor(CLIENTS) as clients:
            return list(clients.map(lambda photo: self.identify(photo, query), photos))


@contextmanager
def serving():
    with subprocess.Popen([*SNOOT, "serve", "--port", "0"], stderr=subprocess.PIPE) as server:
        try:
            port = int(re.search(rb":(\d+)/", server.stderr.readline())[1])
            yield Api(port), psutil.Process(server.pid)
        finally:
            server.terminate()


def timed(work, *arguments):
    start = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - start, answer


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
    api_time, answers = timed(api.identify_all, photos)
    finished.set()
    watcher.join()

    same = sum(record == want for (_, record), want in zip(answers, expected, strict=True))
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
    ways = {"call": identifier.identify, "http": api.identify}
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
        failures += sum(status != 200 for status, _ in api.identify_all(batch, "?fast=true"))
        sizes.append(f"{server.memory_info().rss / 1e6:.0f}")
    what = f"resident memory after each fifth of {requests:,} requests with `fast`"
    yield what, f"{', '.join(sizes)} MB; {failures} failed", "flat"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke test; ignore its figures")
    count, singly, requests = (20, 6, 50) if parser.parse_args().quick else (400, 100, 5000)
    with tempfile.TemporaryDirectory() as folder, serving() as (api, server):
        photos = sample(count, Path(folder))
        api.identify_all(photos[:singly][:CLIENTS])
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
