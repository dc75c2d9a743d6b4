"""Choose encoders on folds of a sample, then fit and calibrate a head on all the photos."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from snoot.models.classifier import Classifier
from snoot.models.encoder import Encoder
from snoot.models.head import Floats, Head
from snoot.workbench.data.dataset import Example, labels_of
from snoot.workbench.data.splits import deal_folds, even_sample
from snoot.workbench.encoders.candidates import PARAMETERS, candidates_for, cost, parse_encoder
from snoot.workbench.encoders.heads import FOLDS, STRENGTHS, Problem, Validated
from snoot.workbench.job import Job, Layer, Trained, describe, features_of

Team = tuple[Encoder, ...]
"""Encoders whose embeddings stand side by side."""
SAMPLE = 500
SAMPLE_A_CLASS = 4
LARGEST_SAMPLE = 1000
QUICK_COST = 10_000
"""As much work as ConvNeXt does on this many photos: about five minutes of one core."""
USUAL_STRENGTH = 1.0
LOGISTIC_PHOTOS = 200
"""With this many photos a class, a logistic head is tried too."""


def train_on_encoders(job: Job) -> Trained:
    named = tuple(map(parse_encoder, job.recipe.encoders))
    team, trials = (named, []) if named else _choose_team(job)
    blocks = [features_of([encoder], job.train, job.watcher) for encoder in team]
    problem = Problem(blocks, labels_of(job.train), len(job.classes))
    widths = [block.shape[1] for block in blocks]
    del blocks
    if best := _choose_head(problem, job):
        strength, logistic = best.strength, best.logistic
    else:
        strength, logistic = job.recipe.strength or USUAL_STRENGTH, False
        job.watcher.note(
            "Too few photos for validation folds, so the accuracy is unknown and the probabilities"
            " are rough. Add a second photo of each class."
        )
    head = problem.fit(strength, best.sharpness if best else None, logistic)
    kind = "logistic" if logistic else "discriminant"
    job.watcher.note(f"Using {_name(team)}, and a {kind} head of strength {strength:g}.")
    training = {
        "encoders": list(map(describe, team)),
        "head": kind,
        "strength": strength,
        "candidates": trials,
        "layers": _layers(team, widths, head),
    }
    classifier = Classifier(job.classes, team, head, training)
    return Trained(classifier, best.probabilities if best else None)


def _choose_head(problem: Problem, job: Job) -> Validated | None:
    folds, given = deal_folds(job.train, FOLDS, job.recipe.seed), job.recipe.strength
    best = problem.validate(folds, [given] if given else STRENGTHS)
    if best is None or len(job.train) < LOGISTIC_PHOTOS * len(job.classes):
        return best
    other = problem.validate(folds, [given] if given else STRENGTHS[1:3], logistic=True)
    return other if other and other.losses.mean() < best.losses.mean() else best


def _choose_team(job: Job) -> tuple[Team, list[dict[str, Any]]]:
    size = min(max(SAMPLE, SAMPLE_A_CLASS * len(job.classes)), LARGEST_SAMPLE)
    sample = even_sample(job.train, size, SAMPLE_A_CLASS, job.recipe.seed)
    candidates = candidates_for(job.train)
    teams: list[Team] = [(encoder,) for encoder in candidates]
    teams += [(a, b) for a, b in combinations(candidates, 2) if a.network != b.network]
    scores = _score_teams(teams, sample, job)
    if not scores:
        return max(teams, key=cost), []
    chosen = _pick(scores, len(job.train))
    return chosen, [
        {
            "encoders": _name(team),
            "photos": len(score.losses),
            "accuracy": score.accuracy,
            "loss": float(score.losses.mean()),
            "chosen": team == chosen,
        }
        for team, score in scores.items()
    ]


def _score_teams(teams: list[Team], sample: Sequence[Example], job: Job) -> dict[Team, Validated]:
    classes, labels = np.unique(labels_of(sample), return_inverse=True)
    folds = deal_folds(sample, FOLDS, job.recipe.seed)
    blocks: dict[Encoder, Floats] = {}
    scores = {}
    for team in teams:
        blocks |= {e: features_of([e], sample, job.watcher) for e in team if e not in blocks}
        problem = Problem([blocks[encoder] for encoder in team], labels, len(classes))
        if (score := problem.validate(folds, STRENGTHS[1:-1])) is None:
            return {}
        scores[team] = score
    return scores


def _pick(scores: dict[Team, Validated], photos: int) -> Team:
    """Of the teams that the folds cannot tell from the best: a pair, which usually does better on
    new photos, if it is quick enough; otherwise the quickest."""
    best = min(scores.values(), key=lambda score: score.losses.mean())
    close = [team for team, score in scores.items() if _is_within_noise(score, best)]
    if quick := [team for team in close if cost(team) * photos <= QUICK_COST]:
        return min(quick, key=lambda team: (-len(team), float(scores[team].losses.mean())))
    return min(close, key=cost)


def _is_within_noise(score: Validated, best: Validated) -> bool:
    """Whether its loss is within a standard error of the best's, photo by photo."""
    gaps = score.losses - best.losses
    return bool(gaps.mean() <= gaps.std() / len(gaps) ** 0.5)


def _name(team: Team) -> str:
    return " + ".join(map(describe, team))


def _layers(team: Team, widths: list[int], head: Head) -> list[Layer]:
    layers = []
    for encoder, width in zip(team, widths, strict=True):
        name, count = describe(encoder), PARAMETERS[encoder.network.name]
        layers.append(Layer(name=name, kind="frozen", output=[width], parameters=count, trained=0))
    count, output = head.weight.size + head.bias.size, [head.bias.size]
    return [
        *layers,
        Layer(name="head", kind="Linear", output=output, parameters=count, trained=count),
    ]
