"""Searching a large gallery, beside encoding the query.

    python -m benchmarks.gallery [--photos 100000] [--quick]

The gallery is a real file of synthetic embeddings, four to a dog. Both sides use one core.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import DATA, cpu_name
from snoot.gallery.database import Database
from snoot.gallery.features import unit
from snoot.gallery.gallery import Gallery
from snoot.gallery.projection import DIMENSIONS
from snoot.gallery.vectors import store_vector

PHOTOS_A_DOG = 4
ENCODING = "encode the query's crop"


def fill(gallery: Gallery, photos: int) -> None:
    directions = unit(np.random.default_rng(0).standard_normal((photos, DIMENSIONS), np.float32))
    with Database(gallery.path, create=False).writing() as sql:
        for photo, direction in enumerate(directions):
            dog = photo // PHOTOS_A_DOG + 1
            sql.execute("INSERT OR IGNORE INTO dogs (id, name) VALUES (?, ?)", (dog, f"dog {dog}"))
            row = (photo + 1, dog, photo.to_bytes(8))
            sql.execute("INSERT INTO photos VALUES (?, ?, '', NULL, 1, ?, '{}')", row)
            vector = np.append(direction, 0.5)
            store_vector(sql, gallery.spotter.embedder.fingerprint, photo + 1, vector)


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    photos, repeats = (2_000, 3) if arguments.quick else (arguments.photos, 21)
    query = sorted((DATA / "individuals" / "train").glob("*/*.jpg"))[0]

    with TemporaryDirectory() as folder:
        gallery = Gallery(Path(folder, "dogs.db"), create=True)
        gallery.prepare()
        fill(gallery, photos)
        sightings = gallery.spotter.spot(query)
        steps = {
            "load the index, once": (gallery.index, 1),
            ENCODING: (lambda: gallery.spotter.embed(sightings[0].picture), repeats),
            "search, and read five dogs": (lambda: gallery.match_sightings(sightings, 5), repeats),
            "a whole match, from the file": (lambda: gallery.match(query), repeats),
        }
        times = {step: milliseconds(*timed) for step, timed in steps.items()}

    print(f"{photos:,} enrolled photos; {cpu_name()}\n")
    print("| step | ms | times the encoding |\n|---|---|---|")
    for step, taken in times.items():
        print(f"| {step} | {taken:.1f} | {taken / times[ENCODING]:.2f} |")


if __name__ == "__main__":
    main()
