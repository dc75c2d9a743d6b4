"""Seeded, stratified splits that keep the copies of a photo on one side."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from snoot.records.errors import SnootError
from snoot.workbench.data.dataset import Dataset, Example, Labels, some_of
from snoot.workbench.data.listing import TEST, TRAIN, VALID
from snoot.workbench.watching import Watcher


class Split(NamedTuple):
    train: list[Example]
    valid: list[Example]
    test: list[Example]


def given_split(dataset: Dataset, watcher: Watcher) -> Split:
    """The data's own split, without photos whose copies lie in a later one."""
    test = dataset.split(TEST)
    valid = _without_copies(dataset.split(VALID), test, "validation", watcher)
    train = _without_copies(dataset.split(TRAIN), valid + test, "training", watcher)
    if len(dataset.classes) < 2:
        raise SnootError(
            f"{dataset.source} has one class, {dataset.classes[0]}. A classifier needs two or"
            " more: add a folder of photos for another."
        )
    present = {example.label for example in train}
    if empty := [name for label, name in enumerate(dataset.classes) if label not in present]:
        raise SnootError(
            f"{dataset.source} has no training photos of {some_of(empty)}. Add some, remove the"
            " empty class, or list the classes to use with --classes."
        )
    return Split(train, valid, test)


def _without_copies(
    examples: list[Example], others: list[Example], role: str, watcher: Watcher
) -> list[Example]:
    taken = {example.group for example in others}
    if leaks := [example.name for example in examples if example.group in taken]:
        watcher.note(f"Left out of {role}, as copies of held-out photos: {some_of(leaks)}")
    return [example for example in examples if example.group not in taken]


def hold_out(
    examples: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """The rest, which keeps a photo of every class, and `share` of the photos."""
    room = round(share * len(examples))
    left = Counter(example.label for example in examples)
    ranked = [
        ((rank + 0.5) / len(groups), _lot(group, seed), group)
        for groups in _shuffled_groups(examples, seed)
        for rank, group in enumerate(groups)
    ]
    held = set()
    for *_, group in sorted(ranked, key=lambda item: item[:2]):
        taken = Counter(example.label for example in group)
        if len(group) <= room and all(left[label] > count for label, count in taken.items()):
            held.add(group[0].group)
            left.subtract(taken)
            room -= len(group)
    return [e for e in examples if e.group not in held], [e for e in examples if e.group in held]


def deal_folds(examples: Sequence[Example], folds: int, seed: int) -> Labels:
    """Each photo's fold. A class of fewer photos than folds is missing from some."""
    groups = (group for groups in _shuffled_groups(examples, seed) for group in groups)
    fold_of = {group[0].group: turn % folds for turn, group in enumerate(groups)}
    return np.array([fold_of[example.group] for example in examples], np.intp)


def even_sample(examples: Sequence[Example], size: int, least: int, seed: int) -> list[Example]:
    """Up to `size` photos, taken from the classes in turn; from fewer classes if need be, to
    have `least` of each."""
    if len(examples) <= size:
        return list(examples)
    classes = sorted(_shuffled_groups(examples, seed), key=lambda groups: _lot(groups[0], seed))
    rounds = zip_longest(*classes[: size // least])
    return list(islice((group[0] for turn in rounds for group in turn if group), size))


def check_folds(examples: Sequence[Example], classes: Sequence[str], folds: int) -> None:
    if folds < 2:
        raise SnootError("use at least 2 folds")
    counts = Counter(groups[0][0].label for groups in _shuffled_groups(examples, 0) for _ in groups)
    if short := [(counts[n], name) for n, name in enumerate(classes) if counts[n] < folds]:
        fewest = min(short)[0]
        advice = f"use --folds {fewest}" if fewest > 1 else "leave out --folds"
        raise SnootError(
            f"too few photos for {folds} folds, counting copies once:"
            f" {some_of([f'{name} has {count}' for count, name in sorted(short)])}."
            f" Add photos, or {advice}."
        )


def _shuffled_groups(examples: Sequence[Example], seed: int) -> list[list[list[Example]]]:
    """For each class, its groups of copies."""
    groups, by_class = defaultdict(list), defaultdict(list)
    for example in examples:
        groups[example.group].append(example)
    for group in sorted(groups.values(), key=lambda group: _lot(group, seed)):
        by_class[group[0].label].append(group)
    return [by_class[label] for label in sorted(by_class)]


def _lot(group: list[Example], seed: int) -> bytes:
    # From the content, so that a split is the same on every machine and library version.
    return hashlib.sha256(b"%d:%b" % (seed, min(example.content for example in group))).digest()
