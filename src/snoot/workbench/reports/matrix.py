"""A confusion matrix, ordered so that the classes taken for each other sit together."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import squareform

from snoot.workbench.evaluation import Evaluation

MOST_CLASSES = 400


class Cell(NamedTuple):
    row: int
    column: int
    photos: int
    share: float
    """Of its row."""


class Matrix(NamedTuple):
    names: list[str]
    cells: list[Cell]
    hidden: int
    """Classes with the fewest mistakes, past the most that are drawn."""


def confusion_matrix(scored: Evaluation) -> Matrix:
    pairs = Counter(zip(scored.labels.tolist(), scored.predicted.tolist(), strict=True))
    mistakes: Counter[int] = Counter()
    for pair, count in pairs.items():
        mistakes.update(dict.fromkeys(pair, count * (pair[0] != pair[1])))
    shown = sorted(label for label, _ in mistakes.most_common(MOST_CLASSES))
    order = {shown[place]: row for row, place in enumerate(_clustered(shown, pairs))}
    totals = np.bincount(scored.labels).tolist()
    cells = [
        Cell(order[actual], order[said], count, count / totals[actual])
        for (actual, said), count in pairs.items()
        if actual in order and said in order
    ]
    names = [scored.classifier.classes[label] for label in order]
    return Matrix(names, cells, len(mistakes) - len(shown))


def _clustered(labels: list[int], pairs: Counter[tuple[int, int]]) -> list[int]:
    """Places in `labels`: alike classes side by side, and the most confused cluster first."""
    if len(labels) < 3:
        return list(range(len(labels)))
    mixed = np.array([[(pairs[a, b] + pairs[b, a]) * (a != b) for b in labels] for a in labels])
    tree = to_tree(linkage(squareform(1 / (1 + mixed), checks=False), "average"))
    order, pending = [], [tree]
    while pending:
        node = pending.pop()
        if node.is_leaf():
            order.append(node.id)
        else:
            branches = (node.left, node.right)
            pending += sorted(branches, key=lambda branch: mixed[branch.pre_order()].max())
    return order
