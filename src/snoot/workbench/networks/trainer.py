"""Train a recipe that has an architecture: from scratch, fine-tuned, or frozen."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile

import torch
from torch import nn

from snoot.models.cache import cache_folder
from snoot.models.classifier import Classifier
from snoot.models.cores import thread_count
from snoot.models.exported import ExportedNetwork
from snoot.models.head import Head
from snoot.workbench.data.dataset import Example, labels_of
from snoot.workbench.fitting import best_sharpness
from snoot.workbench.job import Job, Trained, features_of
from snoot.workbench.networks.architectures import build_network, summarise
from snoot.workbench.networks.augmentation import compose
from snoot.workbench.networks.export import export_body
from snoot.workbench.networks.loop import Loop
from snoot.workbench.networks.objective import class_logits
from snoot.workbench.networks.stores import FeatureStore, PixelStore, Store
from snoot.workbench.recipe import Recipe

CHECKPOINT_VERSION = 1
_SHAPES_A_BODY = {"name", "architecture", "options", "pretrained", "frozen", "init", "seed"}
_SHAPES_A_BODY |= {"side", "grey", "resample"}


def train_network(job: Job) -> Trained:
    recipe, watcher = job.recipe, job.watcher
    torch.set_num_threads(min(torch.get_num_threads(), thread_count()))
    network = build_network(recipe, len(job.classes))
    body, dense = network
    layers = summarise(network, recipe.preprocessing.shape)
    frozen = _frozen_body(recipe.model_dump_json(include=_SHAPES_A_BODY)) if recipe.frozen else None
    loop = Loop(dense if frozen else network, dense, recipe, watcher)
    checkpoint = _checkpoint_path(job)

    with ExitStack() as stack:

        def store(examples: Sequence[Example]) -> Store:
            if frozen:
                return FeatureStore(features_of([frozen], examples, watcher), examples)
            file = stack.enter_context(TemporaryFile(dir=cache_folder()))
            return PixelStore(file, examples, recipe.preprocessing, watcher)

        train, valid = store(job.train), store(job.valid) if job.valid else None
        if recipe.copies and isinstance(train, PixelStore):
            torch.manual_seed(recipe.seed)
            train.add_copies(*recipe.copies, compose(recipe.augment))
        loop.run(train, valid, checkpoint)
        sharpness = 1.0
        if valid is not None and recipe.calibrate:
            sharpness = best_sharpness(loop.logits(valid).numpy(), labels_of(job.valid))

    part = frozen or export_body(body, recipe.preprocessing)
    checkpoint.unlink(missing_ok=True)
    training = {"layers": layers, "history": loop.history, "kept_epoch": loop.kept_epoch}
    training |= {"device": loop.device.type, "epoch_photos": len(train.labels)}
    return Trained(Classifier(job.classes, (part,), _head(dense).scaled(sharpness), training))


@lru_cache(maxsize=1)
def _frozen_body(settings: str) -> ExportedNetwork:
    """Exported before training, so that training and later use share one cache of features."""
    recipe = Recipe.model_validate_json(settings)
    return export_body(build_network(recipe, 2)[0], recipe.preprocessing)


def _head(dense: nn.Module) -> Head:
    weight, bias = (parameter.detach().cpu() for parameter in dense.parameters())
    return Head(class_logits(weight.T).numpy(), class_logits(bias[None])[0].numpy())


def _checkpoint_path(job: Job) -> Path:
    """Named after all that shapes the run, so that only the same run resumes from it."""
    digest = hashlib.sha256(job.recipe.model_dump_json(exclude={"summary", "device"}).encode())
    for examples in (job.train, job.valid):
        digest.update(b"".join(example.content for example in examples))
        digest.update(labels_of(examples).tobytes())
    return cache_folder() / "checkpoints" / f"{digest.hexdigest()[:24]}-{CHECKPOINT_VERSION}.pt"
