"""The int8 graphs against the publishers' own models in PyTorch."""

import numpy as np
import pytest
from safetensors.numpy import load_file

from snoot.identification.detecting import DOG
from snoot.models.cache import ensure_graph, ensure_weights
from snoot.models.encoder import Encoder, shared_session, squash
from snoot.models.graphs.builder import IMAGENET_COLOURS
from snoot.models.registry import CONVNEXT, DETR, DINOV2_SMALL, SIGLIP
from snoot.photos.decoding import read_image

torch = pytest.importorskip("torch")
timm = pytest.importorskip("timm")
transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def photo(data):
    return read_image(sorted((data / "breeds/pets/beagle").iterdir())[0])


@pytest.fixture(autouse=True)
def without_gradients():
    with torch.no_grad():
        yield


def scaled(pixels, mean, spread):
    return torch.tensor((pixels / 255 - mean) / spread).float().permute(0, 3, 1, 2)


def convnext(pixels):
    model = timm.create_model("convnext_tiny").eval()
    ensure_graph(CONVNEXT)
    weights = load_file(ensure_weights(CONVNEXT))
    model.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    features = model.forward_features(scaled(pixels, *IMAGENET_COLOURS))
    return [model.forward_head(features, pre_logits=True)]


def dinov2(pixels):
    model = transformers.AutoModel.from_pretrained(DINOV2_SMALL.repository)
    tokens = model(scaled(pixels, *IMAGENET_COLOURS)).last_hidden_state
    return [tokens[:, 0], tokens[:, 1:].mean(1)]


def siglip(pixels):
    model = transformers.SiglipVisionModel(transformers.SiglipVisionConfig()).eval()
    ensure_graph(SIGLIP)
    weights = load_file(ensure_weights(SIGLIP))
    prefix = "" if next(iter(model.state_dict())) in weights else "vision_model."
    model.load_state_dict(
        {name: torch.tensor(weights[prefix + name]) for name in model.state_dict()}
    )
    output = model(scaled(pixels, 0.5, 0.5))
    return [output.pooler_output, output.last_hidden_state.mean(1)]


@pytest.mark.parametrize(
    ("network", "source"), [(CONVNEXT, convnext), (DINOV2_SMALL, dinov2), (SIGLIP, siglip)]
)
def test_an_encoder_matches_its_source(photo, network, source):
    expected = source(squash(photo, (224, 224)))
    parts = torch.tensor(Encoder(network.name).embed(photo))[None].chunk(len(expected), dim=1)
    for ours, theirs in zip(parts, expected, strict=True):
        assert torch.cosine_similarity(ours, theirs) > 0.98


def test_the_detector_matches_its_source(photo):
    pixels = squash(photo, (384, 320))
    model = transformers.DetrForObjectDetection.from_pretrained(DETR.repository)
    expected = model(scaled(pixels, *IMAGENET_COLOURS))
    scores = expected.logits.softmax(-1)[0, :, DOG]
    (classes,), (boxes,) = shared_session(DETR, None).run(["classes", "boxes"], {"pixels": pixels})
    assert classes[:, DOG].max() == pytest.approx(float(scores.max()), abs=0.05)
    best = boxes[classes[:, DOG].argmax()]
    np.testing.assert_allclose(best, expected.pred_boxes[0, scores.argmax()], atol=0.03)
