"""Rebuild the gallery's projection, or print its figures.

    python -m training.individuals            rebuild, and print the figures of the folds
    python -m training.individuals --test     score the shipped gallery on the test dogs

The constants were chosen on folds of the training dogs.
"""

import argparse
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from snoot.gallery.features import ENCODERS, joined, unit
from snoot.gallery.index import evidence
from snoot.gallery.projection import DIMENSIONS, SHIPPED, Projection
from snoot.identification.looking import QUICK
from snoot.photos.finding import PhotoFinder
from snoot.workbench.embedding import WHOLE, View, embed_files
from training import readings
from training.breeds import PLAIN_WIDTH
from training.folders import DATA, evenly
from training.individual_figures import Trial, print_test_figures, print_trials, trial
from training.individual_views import changed_views
from training.views import UNPADDED

FOLDS = 2
# The width and weight of DINOv2's class token, ConvNeXt's embedding and ConvNeXt's middle layer.
BLOCKS = ((768, 1.0), (768, 0.75), (384, 0.5))
PHOTOS_A_BREED = 6
# Aligned faces never show a profile or a body. Photos of one breed do, so their variation joins in.
BREED_SHARE = 0.3
SHRINKAGE = 1.0
# A look that was one dog's alone would hide that very dog from a gallery.
DOGS_A_LOOK = 3
STRANGER_RATE = 0.05
# The gallery sizes at which the folds hold enough pairs to show the evidence that strangers reach.
MEASURED_SIZES = (25, 50, 100, 200, 400)


class Labelled(NamedTuple):
    features: np.ndarray
    labels: np.ndarray

    def where(self, kept: np.ndarray) -> "Labelled":
        return Labelled(self.features[kept], self.labels[kept])

    def means(self) -> tuple[np.ndarray, np.ndarray]:
        """Each label's mean, and each row's place among them."""
        names, places = np.unique(self.labels, return_inverse=True)
        return np.array([self.features[self.labels == name].mean(0) for name in names]), places

    def scatter_within(self) -> np.ndarray:
        means, places = self.means()
        return moments(self.features - means[places])


def moments(rows: np.ndarray) -> np.ndarray:
    return rows.T @ rows / len(rows)


def folder_labels(paths: Sequence[Path]) -> np.ndarray:
    return np.unique([path.parent.name for path in paths], return_inverse=True)[1]


def described(paths: Sequence[Path], view: View = WHOLE) -> Labelled:
    parts = (np.array(list(embed_files(encoder, paths, view))) for encoder in ENCODERS)
    return Labelled(joined(*parts), folder_labels(paths))


def breed_sample(folder: Path) -> list[Path]:
    """A few photos of each breed, from those nearest their own breed's mean: labels are noisy."""
    paths = list(PhotoFinder([folder]))
    embeddings = unit(readings.read(QUICK, paths, UNPADDED)[:, -PLAIN_WIDTH:])
    means, breeds = Labelled(embeddings, folder_labels(paths)).means()
    trusted = (embeddings @ unit(means).T).argmax(1) == breeds
    sample = []
    for breed in range(len(means)):
        own = [paths[n] for n in np.flatnonzero(trusted & (breeds == breed))]
        sample += evenly(own, PHOTOS_A_BREED)
    return sample


def fit(views: Sequence[Labelled], breeds: Labelled) -> Projection:
    """Whiten by the variation within a dog, and keep the directions in which dogs then differ."""
    faces = Labelled(*map(np.concatenate, zip(*views, strict=True)))
    widths, weights = zip(*BLOCKS, strict=True)
    spreads = np.add.reduceat(faces.features.var(0), np.cumsum([0, *widths[:-1]])) ** 0.5
    scale = np.repeat(weights / spreads, widths)

    within = (1 - BREED_SHARE) * faces.scatter_within() + BREED_SHARE * breeds.scatter_within()
    within = within * np.outer(scale, scale)
    within += SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    whiten = (scale[:, None] * np.linalg.inv(np.linalg.cholesky(within)).T).astype(np.float32)

    centre = (faces.features.mean(0) + breeds.features.mean(0)) / 2
    total = sum(moments((source.features - centre) @ whiten) for source in (faces, breeds))
    weight = whiten @ np.linalg.eigh(total)[1][:, -DIMENSIONS:]

    dog_means, breed_means = (
        unit(Labelled(unit((source.features - centre) @ weight), source.labels).means()[0])
        for source in (views[0], breeds)
    )
    groups = AgglomerativeClustering(len(dog_means) // DOGS_A_LOOK).fit_predict(dog_means)
    looks = np.concatenate([unit(Labelled(dog_means, groups).means()[0]), breed_means])
    return Projection(centre, weight, looks, bar=np.empty(0))


def projected(projection: Projection, source: Labelled) -> Labelled:
    return Labelled(np.array([projection.vector(row) for row in source.features]), source.labels)


def pair_evidence(photos: Labelled, same_label: bool) -> np.ndarray:
    vectors = photos.features
    table = np.array([evidence(vectors, query) for query in vectors])
    return table[np.triu((photos.labels[:, None] == photos.labels) == same_label, 1)]


def fit_bar(folds: Sequence[Sequence[Labelled]], breed_mates: np.ndarray) -> np.ndarray:
    """The lowest bar that holds strangers to their rate. It grows as their evidence's tail does."""
    strangers = np.concatenate([pair_evidence(fold[0], same_label=False) for fold in folds])
    reached = np.quantile(strangers, [1 - STRANGER_RATE / size for size in MEASURED_SIZES])
    growth = np.polyfit(np.log(MEASURED_SIZES), reached, 1)[0]
    mates_reach = np.quantile(breed_mates, 1 - STRANGER_RATE)

    def bar(base: float) -> np.ndarray:
        return np.array([base, growth, np.exp((mates_reach - base) / growth)], np.float32)

    def holds(base: float) -> bool:
        total = Trial(*np.sum(list(fold_trials(folds, 0, bar(base))), axis=0))
        return total.stranger_likely <= STRANGER_RATE * total.asked

    bases = np.arange(-0.4, 0.2, 0.005)
    return bar(bases[bisect_left(bases, True, key=holds)])


def fold_trials(folds: Sequence[Sequence[Labelled]], view: int, bar: np.ndarray) -> Iterator[Trial]:
    for held_out in folds:
        labels = held_out[0].labels
        for turn in range(3):
            enrolled = np.unique(labels, return_index=True)[1] + turn
            vectors = held_out[view].features.copy()
            vectors[enrolled] = held_out[0].features[enrolled]
            yield trial(list(vectors), labels, enrolled, bar)


def rebuild(data: Path) -> None:
    paths = list(PhotoFinder([data / "individuals" / "train"]))
    changes = {"as they are": WHOLE, **changed_views(data)}
    views = [described(paths, view) for view in changes.values()]
    breeds = described(breed_sample(data / "breeds" / "train"))
    pets = described(list(PhotoFinder([data / "breeds" / "pets"])))

    folds, breed_mates = [], []
    for fold in range(FOLDS):
        # Runs of neighbouring folders: parting them hides the strangers that are most alike.
        held_out = views[0].labels * FOLDS // (views[0].labels.max() + 1) == fold
        projection = fit([view.where(~held_out) for view in views], breeds)
        folds.append([projected(projection, view.where(held_out)) for view in views])
        breed_mates.append(pair_evidence(projected(projection, pets), same_label=True))
    bar = fit_bar(folds, np.concatenate(breed_mates))
    replace(fit(views, breeds), bar=bar).save(SHIPPED)

    print(f"Folds of 100 training dogs; the bar is {[round(n, 3) for n in bar.tolist()]}")
    print_trials({name: list(fold_trials(folds, n, bar)) for n, name in enumerate(changes)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--test", action="store_true", help="score the test dogs; change nothing")
    (print_test_figures if parser.parse_args().test else rebuild)(DATA)
