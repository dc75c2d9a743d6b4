import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torch.nn import functional

from snoot.baselines import augmentation
from snoot.baselines.networks import Dropout, dog_cnn
from snoot.workbench.networks.architectures import build_network
from snoot.workbench.networks.export import export_body
from snoot.workbench.recipe import load_recipe
from snoot.workbench.training import train

# Trained parameters, epochs and batch.
PUBLISHED = {
    "scratch-a": (13_011_237, 10, 20),
    "scratch-b": (19_189, 30, 20),
    "scratch-c": (19_189, 10, 32),
    "resnet50": (272_517, 20, 32),
    "vgg16": (68_229, 20, 32),
    "vgg19": (68_229, 25, 20),
    "inception-v3": (272_517, 25, 20),
    "xception": (272_517, 25, 20),
    "eyes-baseline": (73_841, 100, 32),
    "eyes-optimised": (222_209, 300, 32),
    "eyes-augmented": (222_209, 75, 32),
}


def without_download(name):
    recipe = load_recipe(name)
    if recipe.architecture.endswith(":vgg"):
        return recipe.changed({"options": {"download": False}})
    return recipe.changed({"pretrained": False})


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_recipe_has_its_published_size_and_schedule(name):
    recipe = without_download(name)
    with torch.device("meta"):  # Shapes without memory: VGG's unused layers are 500 MB.
        network = build_network(recipe, 2 if name.startswith("eyes") else 133)
    trained = sum(weights.numel() for weights in network.parameters() if weights.requires_grad)
    assert (trained, recipe.epochs, recipe.batch) == PUBLISHED[name]
    assert (recipe.rate, recipe.optimiser_options["eps"], recipe.calibrate) == (1e-3, 1e-7, False)


def test_xception_runs_as_a_stored_network_with_random_weights():
    recipe = without_download("xception")
    exported = export_body(build_network(recipe, 133).body, recipe.preprocessing)
    assert exported.embed(Image.new("RGB", (300, 200), "brown")).shape == (2048,)


def test_weights_start_as_in_keras():
    first = build_network(load_recipe("eyes-optimised"), 2).body[0]
    limit = (6 / (9 + 9 * 32)) ** 0.5
    assert 0.95 * limit < first.weight.abs().max() <= limit
    assert not first.bias.any()


@pytest.mark.parametrize(
    ("options", "inputs"),
    [({"widths": [16, 32, 64, 128, 256]}, 256 * 7 * 7), ({"stride": 2}, 128)],
)
def test_the_variations_of_a_are_settings(options, inputs):
    with torch.device("meta"):
        body = build_network(load_recipe("scratch-a", {"options": options}), 133).body
    assert [m.in_features for m in body if isinstance(m, torch.nn.Linear)] == [inputs]


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@given(kernel=st.integers(1, 5), side=st.integers(2, 12))
def test_a_stage_is_a_same_padded_convolution_then_relu_then_pooling(kernel, side):
    body, pixels = dog_cnn((3, side, side), [4], kernel), torch.rand(2, 3, side, side)
    same = functional.conv2d(pixels, *body.parameters(), padding="same")
    expected = functional.max_pool2d(same.relu(), 2).mean((2, 3))
    torch.testing.assert_close(body(pixels), expected)


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_dropout_drops_its_share_and_only_in_training(share):
    torch.manual_seed(0)
    ones = torch.ones(15, 9, 21, 21).contiguous(memory_format=torch.channels_last)
    dropped = Dropout(share)(ones)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - share)])
    assert (dropped == 0).float().mean() == pytest.approx(share, abs=0.01)
    assert not torch.equal(dropped[0], dropped[1])
    assert torch.equal(Dropout(share).eval()(ones), ones)


@pytest.mark.parametrize(
    ("step", "measure", "limits"),
    [
        (augmentation.flip, lambda image: image[0, 0] - image[-1, 0], (1, 1)),
        (augmentation.brighten, lambda image: image[20, 20] - 0.5, (-0.1, 0.1)),
        (augmentation.shift, lambda image: image[20, 20] - 0.5, (-0.1, 0.1)),
        (augmentation.crop, lambda image: image[0, 20], (0, 0.1)),
        (
            augmentation.rotate,
            lambda image: torch.atan2(*(image[at] - 0.5 for at in ((20, 30), (30, 20)))).rad2deg(),
            (-45, 45),
        ),
    ],
)
def test_each_step_of_d_changes_half_the_photos_within_its_limits(step, measure, limits):
    torch.manual_seed(0)
    ramp = torch.linspace(0, 1, 41)[:, None].expand(41, 41)
    changed = [image for (image,) in step(ramp.expand(400, 1, 41, 41)) if not image.equal(ramp)]
    assert 160 < len(changed) < 240
    values = [float(measure(image)) for image in changed]
    assert (min(values), max(values)) == pytest.approx(limits, abs=0.1 * limits[1])


@pytest.fixture(scope="module")
def eyes(data, tmp_path_factory):
    root = tmp_path_factory.mktemp("eyes")
    for folder in (data / "eyes").iterdir():
        (root / folder.name).mkdir()
        for photo in sorted(folder.iterdir())[:50]:
            shutil.copy(photo, root / folder.name)
    return root


def test_the_augmented_recipe_trains_on_copies_and_tests_on_a_fifth(eyes):
    run = train(eyes, recipe="eyes-augmented", settings={"epochs": 1})
    assert (run.photos, run.validation, run.test.count) == (80, None, 20)
    assert 5 * 80 < run.classifier.training["epoch_photos"] < 6 * 80


def test_chance_guesses_evenly_and_by_its_seed(eyes, run_snoot, tmp_path):
    run_snoot("train", eyes, "--recipe", "chance", "--out", tmp_path / "chance.snoot")
    records = json.loads(
        run_snoot("predict", tmp_path / "chance.snoot", eyes, "--format", "json").stdout
    )
    firsts = [record["classes"][0] for record in records]
    assert 35 < sum(first["name"] == "maleeyes" for first in firsts) < 65
    assert max(first["probability"] for first in firsts) < 0.51
    runs = [train(eyes, recipe="chance", settings={"seed": seed}) for seed in range(20)]
    accuracies = [run.test.accuracy for run in runs]
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.08)
    assert np.std(accuracies) > 0.05
