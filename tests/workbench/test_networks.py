import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
from torch import nn

from snoot.models.classifier import Classifier
from snoot.photos.decoding import read_image
from snoot.records.errors import SnootError
from snoot.workbench.data.dataset import load_dataset
from snoot.workbench.networks import augmentation, loop, trainer
from snoot.workbench.networks.architectures import build_network
from snoot.workbench.networks.stores import FeatureStore
from snoot.workbench.recipe import load_recipe
from snoot.workbench.training import train
from snoot.workbench.watching import SILENT, Watcher

RESIDUAL = "snoot.workbench.networks.architectures:residual_cnn"
TINY = {"side": 16, "options": {"widths": [8]}, "epochs": 6, "batch": 8, "rate": 0.02}
OWN_BODY = """
from torch import nn
def body(shape, width):
    return nn.Sequential(nn.Conv2d(shape[0], width, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten())
"""
PREDICT_WITHOUT_TORCH = (
    "import sys; sys.modules['torch'] = None; import snoot.cli.main as m; m.main()"
)


@pytest.fixture(scope="module")
def tints(paint, tmp_path_factory):
    root = tmp_path_factory.mktemp("tints")
    for seed in range(40):
        name, colour = ("bright", (100, 100, 100)) if seed % 2 else ("dark", (0, 0, 0))
        paint(root / name / f"{seed}.png", seed, colour)
    return load_dataset(root)


class Killer(Watcher):
    def __init__(self, at):
        self.at, self.notes = at, []

    def note(self, message):
        self.notes.append(message)
        if message.startswith(self.at):
            raise KeyboardInterrupt


def test_a_killed_run_resumes_to_the_same_model(tints, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    settings = TINY | {"mixup": 0.2, "balance": True, "loss": "focal"}
    unbroken = train(tints, recipe="scratch", settings=settings)
    with pytest.raises(KeyboardInterrupt):
        train(tints, recipe="scratch", settings=settings, watcher=Killer("Epoch 3/"))
    watcher = Killer("never")
    resumed = train(tints, recipe="scratch", settings=settings, watcher=watcher)
    assert watcher.notes[0] == "Resuming after epoch 3." and len(watcher.notes) == 4
    assert resumed.classifier.fingerprint == unbroken.classifier.fingerprint
    assert resumed.validation.accuracy == 1


def test_a_users_own_network_runs_without_pytorch_and_agrees_with_it(tints, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(OWN_BODY)
    (tmp_path / "mine.toml").write_text(
        'architecture = "mine.py:body"\noptions.width = 4\nside = 10\ngrey = true\n'
        'resample = "box"\nloss = "binary"\ninit = "glorot"\naugment = ["flip"]\ncopies = [2, 2]\n'
        'optimiser = "rmsprop"\noptimiser_options.alpha = 0.9\nepochs = 3'
    )
    recipe = load_recipe(tmp_path / "mine.toml")
    network = build_network(recipe, 2)
    monkeypatch.setattr(trainer, "build_network", lambda *_: network)
    made = train(tints, tmp_path / "model", recipe=recipe).classifier.training
    assert made["epoch_photos"] == 120
    assert [layer["parameters"] for layer in made["layers"]] == [40, 0, 0, 0, 65]

    photo = tints.examples[0].path
    pixels = torch.tensor(recipe.preprocessing.pixels(read_image(photo, 10)))[None] / 255
    arguments = ["predict", tmp_path / "model", photo, "--format", "jsonl"]
    printed = subprocess.check_output([sys.executable, "-c", PREDICT_WITHOUT_TORCH, *arguments])
    stated = {each["name"]: each["probability"] for each in json.loads(printed)["classes"]}
    assert stated["dark"] == pytest.approx(network(pixels).sigmoid().item(), abs=1e-5)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert all(tmp_path.name.encode() not in archive.read(n) for n in archive.namelist())


def test_a_frozen_timm_network_learns_from_cached_features(dogs, tmp_path):
    settings = {"architecture": "timm:resnet18.a1_in1k", "side": 96, "frozen": True, "augment": []}
    run = train(dogs, tmp_path / "model", recipe="finetune", settings=settings | {"epochs": 30})
    layers = Classifier.load(tmp_path / "model").training["layers"]
    assert sum(layer["trained"] for layer in layers) == 513 * 3
    assert sum(layer["parameters"] for layer in layers) == 11_176_512 + 513 * 3
    assert run.test.accuracy > 0.7
    assert "Heat map" in run.to_html() or run.test.accuracy == 1


def test_finetuning_changes_the_last_stage_and_nothing_before_it(dogs):
    run = train(dogs, recipe="finetune", settings={"side": 96})
    layers = [layer for layer in run.classifier.training["layers"] if layer["parameters"]]
    early = [layer for layer in layers if re.search(r"stem|stages\.[012]", layer["name"])]
    late = [layer for layer in layers if "stages.3.blocks" in layer["name"]]
    assert early and not any(layer["trained"] for layer in early)
    assert late and all(layer["trained"] == layer["parameters"] for layer in late)
    assert run.test.accuracy > 0.7


def test_training_stops_early_and_keeps_its_best_epoch(tints, tmp_path):
    features = np.random.default_rng(0).normal(size=(40, 30)).astype(np.float32)
    stores = [FeatureStore(features[n::2], tints.examples[n::2]) for n in (0, 1)]
    settings = {"epochs": 99, "patience": 3, "keep": "lowest-loss", "rate": 0.1, "augment": []}
    torch.manual_seed(0)
    dense = nn.Linear(30, 2)
    run = loop.Loop(dense, dense, load_recipe("scratch", settings), SILENT)
    run.run(*stores, tmp_path / "checkpoint")
    assert len(run.history) == run.kept_epoch + 3
    loss = nn.functional.cross_entropy(run.logits(stores[1]), stores[1].labels).item()
    assert loss == min(epoch["valid_loss"] for epoch in run.history)


@pytest.mark.parametrize("name", augmentation.STEPS)
@pytest.mark.parametrize("channels", [1, 3])
def test_an_augmentation_changes_photos_but_not_their_shape_or_range(name, channels):
    torch.manual_seed(0)
    images = torch.rand(16, channels, 12, 12)
    changed = augmentation.compose([name])(images)
    assert changed.shape == images.shape and not torch.equal(changed, images)
    assert 0 <= changed.min() <= changed.max() <= 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"augment": ["blur"]}, "unknown augmentation 'blur'"),
        ({"optimiser": "newton"}, "unknown optimiser"),
        ({"options": {"depth": 3}}, "options: .*depth"),
        ({"architecture": RESIDUAL, "options": {"widths": [8]}}, "1 widths need as many blocks"),
        ({"architecture": "timm:absent"}, "timm's absent"),
        ({"architecture": "absent.py:body"}, "cannot load"),
        ({"device": "abacus"}, "cannot use the device"),
        ({"loss": "binary"}, "for two classes, and the data has 3"),
        ({"rate": 1e30, "optimiser": "sgd", "batch": 2}, "lower the rate"),
    ],
)
def test_a_recipe_that_cannot_run_says_why(dogs, settings, cause):
    with pytest.raises(SnootError, match=cause):
        train(dogs, recipe="scratch", settings=TINY | settings)
