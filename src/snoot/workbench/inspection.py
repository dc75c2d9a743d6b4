"""What labelled photos hold, and what is wrong with them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from snoot.workbench.data.dataset import (
    Dataset,
    Example,
    Location,
    labels_of,
    load_dataset,
    some_of,
)
from snoot.workbench.data.listing import SPLITS
from snoot.workbench.data.splits import deal_folds
from snoot.workbench.encoders.candidates import candidates_for
from snoot.workbench.encoders.heads import FOLDS, STRENGTHS, Problem
from snoot.workbench.findings import Findings
from snoot.workbench.job import features_of
from snoot.workbench.metrics import of_true_class
from snoot.workbench.watching import SILENT, Watcher

SUSPECT_ODDS = 20
"""A label is suspect where another class is this many times likelier."""
LINES = 10


class Suspect(NamedTuple):
    example: Example
    label: str
    label_probability: float
    likelier: str
    probability: float


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Findings):
    page = "inspection"

    side: int
    suspects: list[Suspect] | None
    """The likeliest wrong labels first; None if they were not looked for, or could not be."""

    @cached_property
    def splits(self) -> dict[str, int]:
        return {name: count for name in SPLITS if (count := len(self.dataset.split(name)))}

    @cached_property
    def duplicates(self) -> list[list[Example]]:
        groups = defaultdict(list)
        for example in self.dataset.examples:
            groups[example.group].append(example)
        return [group for group in groups.values() if len(group) > 1]

    @property
    def leaks(self) -> list[list[Example]]:
        return [group for group in self.duplicates if len({e.split for e in group}) > 1]

    @property
    def conflicts(self) -> list[list[Example]]:
        return [group for group in self.duplicates if len({e.label for e in group}) > 1]

    @property
    def enlarged(self) -> int:
        return sum(min(example.size) < self.side for example in self.dataset.examples)

    @property
    def sizes(self) -> dict[str, dict[str, int]]:
        sizes = np.array([example.size for example in self.dataset.examples])
        widths, heights = np.percentile(sizes, [0, 50, 100], axis=0).round().astype(int).T.tolist()
        return {
            name: dict(zip(("least", "median", "most"), values, strict=True))
            for name, values in (("width", widths), ("height", heights))
        }

    def advice(self) -> list[str]:
        rows = self.to_rows()
        advice = ["There is one class; training needs two or more."] if len(rows) < 2 else []
        if empty := [row["name"] for row in rows if not row.get("train", row["count"])]:
            advice.append(f"No training photos of {some_of(empty)}: add some, or remove the class.")
        if few := [row["name"] for row in rows if 0 < row["count"] < FOLDS]:
            advice.append(
                f"Fewer than {FOLDS} photos of {some_of(few)}: more would help most here."
            )
        return advice

    def to_rows(self) -> list[dict[str, Any]]:
        counts = Counter((example.label, example.split) for example in self.dataset.examples)
        return [
            {"name": name, "count": sum(counts[label, split] for split in SPLITS)}
            | {split: counts[label, split] for split in self.splits if len(self.splits) > 1}
            for label, name in enumerate(self.dataset.classes)
        ]

    def to_dict(self) -> dict[str, Any]:
        groups = {"duplicates": self.duplicates, "leaks": self.leaks, "conflicts": self.conflicts}
        return {
            "count": len(self.dataset.examples),
            "splits": self.splits,
            "classes": self.to_rows(),
            **self.sizes,
            "side": self.side,
            "enlarged": self.enlarged,
            "left_out": self.left_out_rows(),
            **{key: [[e.name for e in group] for group in found] for key, found in groups.items()},
            "suspects": self.suspects
            and [
                {"file": suspect.example.name}
                | {key: getattr(suspect, key) for key in Suspect._fields[1:]}
                for suspect in self.suspects
            ],
            "advice": self.advice(),
        }

    def overview(self) -> list[str]:
        rows = sorted(self.to_rows(), key=lambda row: row["count"])
        splits = ", ".join(f"{count:,} {name}" for name, count in self.splits.items())
        width, height = self.sizes.values()
        return [
            f"{len(self.dataset.examples):,} photos of {len(rows):,} classes"
            + (f" ({splits})." if len(self.splits) > 1 else "."),
            "Photos a class: from {count:,} ({name})".format(**rows[0])
            + " to {count:,} ({name}).".format(**rows[-1]),
            "Widths {least:,} to {most:,} px (median {median:,}); ".format(**width)
            + "heights {least:,} to {most:,} px (median {median:,}).".format(**height),
            f"{self.enlarged:,} must be enlarged to reach {self.side} px.",
            *self.advice(),
        ]

    def to_lines(self) -> list[str]:
        def copies(groups: list[list[Example]]) -> list[str]:
            return [some_of([example.name for example in group]) for group in groups]

        sections = {
            "Left out": [f"{file}: {cause}" for file, cause, _ in self.dataset.left_out],
            "Groups of copies": copies(self.duplicates),
            "Copies in more than one split": copies(self.leaks),
            "Copies in more than one class": copies(self.conflicts),
        }
        if self.suspects is not None:
            sections["Likely wrong labels"] = [
                f"{each.example.name} looks like {each.likelier}" for each in self.suspects
            ]
        lines = self.overview()
        for title, items in sections.items():
            lines.append(
                f"{title}: {len(items):,}{f'; the first {LINES}' if items[LINES:] else ''}"
            )
            lines += [f"  {item}" for item in items[:LINES]]
        return lines


def inspect(
    data: Location | Dataset,
    *,
    side: int = 224,
    check_labels: bool = True,
    watcher: Watcher = SILENT,
) -> Inspection:
    """Count and measure the photos, and find copies. Only `check_labels` runs a network."""
    dataset = load_dataset(data, watcher=watcher)
    checked = check_labels and len(dataset.classes) > 1
    return Inspection(dataset, side, _suspects(dataset, watcher) if checked else None)


def _suspects(dataset: Dataset, watcher: Watcher) -> list[Suspect] | None:
    """Photos that a head fitted to the others confidently puts in another class."""
    examples, names, labels = dataset.examples, dataset.classes, labels_of(dataset.examples)
    features = features_of(candidates_for(examples)[:1], examples, watcher)
    folds = deal_folds(examples, FOLDS, 0)
    if (found := Problem([features], labels, len(names)).validate(folds, STRENGTHS[1:-1])) is None:
        return None
    own, best = of_true_class(found.probabilities, labels), found.probabilities.max(axis=1)
    rows = np.flatnonzero(best > SUSPECT_ODDS * own)
    return [
        Suspect(
            examples[row],
            names[labels[row]],
            float(own[row]),
            names[found.probabilities[row].argmax()],
            float(best[row]),
        )
        for row in sorted(rows, key=lambda row: own[row] / best[row])
    ]
