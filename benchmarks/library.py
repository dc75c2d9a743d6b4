"""Whole libraries: growth with size, resuming, and Ray.

    python -m benchmarks.library [--photos 2000 20000] [--quick] [--only growth ray]

Every figure is from the `snoot identify` command, writing to a file. The default sizes take about
ten minutes on two cores; --photos 200 2000 takes about three.
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.common import DATA, SNOOT, cpu_name, measure

PER_FOLDER = 100
Row = tuple[str, str, str]


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: Path


def identify(folder: Path, *options: str, name: str = "out") -> Run:
    output = folder.with_name(f"{folder.name}-{name}.jsonl")
    return Run(*measure([*SNOOT, "identify", folder, "-o", output, *options]), output)


def library(folder: Path, photos: list[Path], count: int) -> Path:
    """The same photos over and over, so that libraries of any size are equally hard."""
    for number, photo in enumerate(islice(cycle(photos), count)):
        album = folder / f"{number // PER_FOLDER:04}"
        album.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(photo, album / f"{number:06}{photo.suffix}")
    return folder


def growth(scratch: Path, photos: list[Path], few: int, many: int) -> Iterator[Row]:
    options = ("--fast", "--resume")
    small = identify(library(scratch / "few", photos, few), *options)
    large = identify(library(scratch / "many", photos, many), *options)
    again = identify(scratch / "many", *options)
    each = [1000 * small.seconds / few, 1000 * large.seconds / many]
    peaks = [small.peak_bytes / 1e6, large.peak_bytes / 1e6]
    for what, (first, second), unit in (("time a photo", each, "ms"), ("memory", peaks, "MB")):
        result = f"{first:.1f} and {second:.1f} {unit}: {second / first - 1:+.1%}"
        yield f"{what}, {few:,} and {many:,} photos, `--fast`", result, "within 10%"
    result = f"{again.seconds:.1f} s of {large.seconds:.0f} s: {again.seconds / large.seconds:.1%}"
    yield f"resuming a finished run of {many:,}", result, "under 2%"


def ray(scratch: Path, photos: list[Path], count: int) -> Iterator[Row]:
    folders = [library(scratch / f"ray{size}", photos, size) for size in (count, 8)]
    plain, plain_start = (identify(folder) for folder in folders)
    on_ray, ray_start = (identify(folder, "--ray", "local", name="ray") for folder in folders)
    same = plain.output.read_bytes() == on_ray.output.read_bytes()
    yield f"Ray's {count:,} records equal the plain run's", "yes" if same else "NO", "yes"
    result = f"{count / on_ray.seconds:.1f} and {count / plain.seconds:.1f} a second"
    yield "Ray and plain, whole run", f"{result}: {plain.seconds / on_ray.seconds:.0%}", "80%"
    share = (plain.seconds - plain_start.seconds) / (on_ray.seconds - ray_start.seconds)
    yield f"the same, less start-up (Ray's is {ray_start.seconds:.0f} s)", f"{share:.0%}", "80%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs=2, default=(2000, 20000), metavar="COUNT")
    parser.add_argument("--ray-photos", type=int, help="default: the first of --photos")
    parser.add_argument("--only", nargs="+", choices=("growth", "ray"))
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    options = parser.parse_args()
    few, many = (20, 40) if options.quick else options.photos
    photos = sorted((DATA / "breeds/pets").glob("*/*"))[:PER_FOLDER]
    print(f"{cpu_name()}, {os.cpu_count()} cores\n\n| measure | result | target |\n|---|---|---|")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        identify(library(scratch / "warm", photos, 1))  # Downloads and builds are not measured.
        parts = {
            "growth": growth(scratch, photos, few, many),
            "ray": ray(scratch, photos, options.ray_photos or few),
        }
        for part in options.only or parts:
            for row in parts[part]:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
