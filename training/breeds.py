"""Fit the two breed heads to noisy labels."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from snoot.breeds.catalogue import all_breeds, find_breed
from snoot.identification.heads import SHIPPED
from snoot.identification.looking import QUICK
from snoot.models.head import Floats, Head, softmax
from snoot.workbench.encoders.heads import Problem
from snoot.workbench.fitting import best_sharpness, fit_head
from training import readings, views
from training.folders import photos
from training.names import breed_directions
from training.shipping import ship

BREEDS = len(all_breeds())
QUICK_WIDTH = 1920
PLAIN_WIDTH = 768
"""ConvNeXt's own embedding, which ends the quick features."""
CLOSE_WIDTH = 1536
FOLDS = 5
CLOSER_STRIDE = 3
"""The large encoder reads the worn crop of one photo in this many."""
NAMES_SHARPNESS = 120
LABEL_DOUBT = 0.02
"""The judges overrule a label when they find another breed 50 times as likely."""
CURATED_DOUBT = 0.001
"""The same, for photos from a curated set and not from a web search."""
TEACHER_SHARE = 0.7
"""How much of the quick head's target is the close head's opinion."""
TEACHER_SHARPNESS = 0.6
PRIOR_STRENGTH = 0.9
"""The best for pets at home. It costs two points where all breeds are equally common."""
UNRANKED = {
    "Cockapoo": 30,
    "Labradoodle": 30,
    "American Pit Bull Terrier": 40,
    "American Bully": 60,
}
"""Model-labelled ranks for common dogs that the American Kennel Club does not register."""
RARE_RANK = 170


def labels_of(paths: list[Path]) -> NDArray[np.intp]:
    return np.array([all_breeds().index(find_breed(path.parent.name)) for path in paths])


class Heads(NamedTuple):
    quick: Head
    close: Head


class BreedPhotos:
    """The training photos: each whole, and as a mirrored, worn crop of its dog."""

    def __init__(self) -> None:
        self.paths = photos("breeds/train")
        self.labels = labels_of(self.paths)
        self.folds = np.random.default_rng(0).permutation(len(self.paths)) % FOLDS
        # ImageNet encoders have seen Stanford's photos.
        self.unseen = np.array([not path.name.startswith("stanford") for path in self.paths])
        self.searched = np.array([path.name.startswith("web") for path in self.paths])
        self.whole = readings.joined(self.paths, views.UNPADDED)
        closer = readings.closer(self.paths)
        self.closer_quick = readings.read(QUICK, self.paths, closer)
        self.closer = readings.joined(self.paths[::CLOSER_STRIDE], closer)

    def fit(self, rows: NDArray[np.bool_]) -> Heads:
        """Uncalibrated heads from these photos alone."""
        names = self.names_head(rows)
        doubts = np.where(self.searched[rows], LABEL_DOUBT, CURATED_DOUBT)[:, None]
        cleaned = self._judge(rows, names) * (np.eye(BREEDS)[self.labels[rows]] + doubts)
        cleaned /= cleaned.sum(axis=1, keepdims=True)
        # A breed is no rarer for having few photos, or many wrong ones.
        evening = -np.log(cleaned.sum(axis=0) + 1).astype(np.float32)

        has_closer = np.flatnonzero(rows) % CLOSER_STRIDE == 0
        features = np.vstack([self.whole[rows], self.closer[rows[::CLOSER_STRIDE]]])
        close = fit_head(features, np.vstack([cleaned, cleaned[has_closer]]), 0.02)
        close = Head(close.weight + names.weight, close.bias + names.bias + evening)

        features = np.vstack([self.whole[rows, -QUICK_WIDTH:], self.closer_quick[rows]])
        taught = close.scaled(TEACHER_SHARPNESS).probabilities(self.whole[rows])
        targets = (1 - TEACHER_SHARE) * cleaned + TEACHER_SHARE * taught
        quick = fit_head(features, np.vstack([targets, targets]), 0.003)
        return Heads(Head(quick.weight, quick.bias + evening), close)

    def names_head(self, rows: NDArray[np.bool_]) -> Head:
        """SigLIP favours some names; the bias makes it say each as often as it is due."""
        weight = np.zeros((self.whole.shape[1], BREEDS), np.float32)
        directions = breed_directions()
        weight[: directions.shape[1]] = NAMES_SHARPNESS * (directions - directions.mean(axis=0)).T
        logits, bias = self.whole[rows] @ weight, np.zeros(BREEDS, np.float32)
        due = np.bincount(self.labels[rows], minlength=BREEDS) + 1e-3
        for _ in range(60):
            bias += 0.7 * np.log(due / softmax(logits + bias).sum(axis=0))
        return Head(weight, bias)

    def _judge(self, rows: NDArray[np.bool_], names: Head) -> Floats:
        """Each photo's breed by two judges that never saw its label: its name, and the others."""
        whole = self.whole[rows]
        blocks = [*np.split(whole[:, :CLOSE_WIDTH], 2, axis=1), whole[:, -PLAIN_WIDTH:]]
        problem = Problem(blocks, self.labels[rows], BREEDS)
        others = problem.validate(self.folds[rows], [1.0]).probabilities
        others = np.log(np.nan_to_num(others, nan=1 / BREEDS) + 1e-20)
        return softmax(0.6 * (others + names.logits(whole)))


def popularity() -> Floats:
    ranks = [b.popularity_rank or UNRANKED.get(b.name, RARE_RANK) for b in all_breeds()]
    prior = -PRIOR_STRENGTH * np.log(np.array(ranks, np.float32) + 10)
    return prior - prior.mean()


def calibrated(heads: Heads, without: Collection[int] = ()) -> Heads:
    """With one temperature each, set on pets at home."""
    pets = photos("breeds/pets")
    kept = ~np.isin(labels_of(pets), without)
    features, labels = readings.joined(pets)[kept], labels_of(pets)[kept]

    def tempered(head: Head) -> Head:
        logits = head.logits(features[:, -len(head.weight) :])
        return head.scaled(best_sharpness(logits, labels, popularity()))

    return Heads(*map(tempered, heads))


def rebuild() -> None:
    training = BreedPhotos()
    heads = calibrated(training.fit(np.ones(len(training.paths), bool)))
    ship("quick-breed", heads.quick)
    ship("close-breed", heads.close)
    (SHIPPED / "popularity.safetensors").write_bytes(save({"bias": popularity()}))
