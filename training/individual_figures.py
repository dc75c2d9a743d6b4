"""Score the gallery: enrol one photo of each dog, and ask with the others."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from snoot.gallery.index import Index
from snoot.gallery.projection import shipped_projection
from snoot.gallery.sightings import Spotter
from snoot.models.cores import ordered_map
from snoot.photos.decoding import read_image
from snoot.photos.finding import PhotoFinder
from snoot.workbench.embedding import content_key
from training.individual_views import changed_views


class Trial(NamedTuple):
    """Counts of queries."""

    asked: int
    first: int
    in_five: int
    likely: int
    stranger_likely: int
    """Those that get a likely match when their own dog is taken out of the gallery."""


def trial(
    vectors: Sequence[np.ndarray | None], dogs: np.ndarray, enrolled: np.ndarray, bar: np.ndarray
) -> Trial:
    """A photo in which no dog was found has no vector, and counts as a miss."""
    stored = np.array([n for n in enrolled if vectors[n] is not None])
    matrix = np.array([vectors[n] for n in stored])
    queries = np.setdiff1d(np.arange(len(dogs)), enrolled)
    everyone = Index(dogs[stored], stored, matrix, bar)
    counts = np.zeros(4, int)
    for n in (n for n in queries if vectors[n] is not None):
        ranking = everyone.rank(vectors[n], 5)
        own = [ranked for ranked in ranking if ranked.dog == dogs[n]]
        kept = dogs[stored] != dogs[n]
        others = Index(dogs[stored][kept], stored[kept], matrix[kept], bar)
        first = ranking[0].dog == dogs[n]
        counts += (first, bool(own), first and own[0].likely, others.rank(vectors[n], 1)[0].likely)
    return Trial(len(queries), *counts)


def print_trials(trials: Mapping[str, Sequence[Trial]]) -> None:
    print("| queries | count | first | in the first five | first and likely | strangers likely |")
    print("|---|---|---|---|---|---|")
    for name, runs in trials.items():
        asked, *counts = np.sum(runs, axis=0)
        print(f"| {name} | {asked} | {' | '.join(f'{n / asked:.1%}' for n in counts)} |")


def print_test_figures(data: Path) -> None:
    """As the command works: each photo is identified, cropped and stored as a JPEG first."""
    paths = list(PhotoFinder([data / "individuals" / "test"]))
    _, enrolled, dogs = np.unique([p.parent.name for p in paths], True, True)
    spotter, changes = Spotter(), list(changed_views(data).values())

    def largest_dog(source) -> np.ndarray | None:
        return next((sighting.vector for sighting in spotter.spot(source)), None)

    def changed(n: int) -> np.ndarray | None:
        if n in enrolled:
            return plain[n]
        seed = int.from_bytes(content_key(paths[n])[:4])
        return largest_dog(changes[n % len(changes)].change(read_image(paths[n]), seed))

    plain = list(ordered_map(largest_dog, paths))
    runs = {"as they are": plain, "changed": list(ordered_map(changed, range(len(paths))))}
    for name, vectors in runs.items():
        print(f"{name}: no dog found in {sum(v is None for v in vectors)} of {len(paths)} photos")
    bar = shipped_projection().bar
    print_trials({name: [trial(vectors, dogs, enrolled, bar)] for name, vectors in runs.items()})
