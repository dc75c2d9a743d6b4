"""What a user would run instead of snoot. Each function loads a peer and returns its runner.

`python benchmarks/speed/peers.py vit PHOTO` is the script that start-up is compared with.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from PIL import Image

Runner = Callable[[list[Path]], object]
BATCH = 8
TITLES = {
    "vit": "ViT-B/16",
    "resnet": "ResNet-50",
    "detr_then_vit": "DETR then ViT-B/16",
    "float_dinov2": "float DINOv2-base",
    "write_ups": "write-up A, both on one core",
}


def _batches(paths: list[Path]) -> list[list[Path]]:
    return [paths[start : start + BATCH] for start in range(0, len(paths), BATCH)]


def _open(paths: list[Path]) -> list[Image.Image]:
    if paths[0].suffix == ".heic":
        from pi_heif import register_heif_opener

        register_heif_opener()
    return [Image.open(path).convert("RGB") for path in paths]


def _vit() -> Callable[[list[Image.Image]], list[int]]:
    import torch
    from transformers import AutoImageProcessor, AutoModelForImageClassification

    name = "google/vit-base-patch16-224"
    prepare = AutoImageProcessor.from_pretrained(name)
    model = AutoModelForImageClassification.from_pretrained(name)

    @torch.inference_mode()
    def classify(images: list[Image.Image]) -> list[int]:
        return model(**prepare(images, return_tensors="pt")).logits.argmax(1).tolist()

    return classify


def vit() -> Runner:
    classify = _vit()
    return lambda paths: [classify(_open(batch)) for batch in _batches(paths)]


def resnet() -> Runner:
    import timm
    import torch

    model = timm.create_model("resnet50.a1_in1k", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))

    @torch.inference_mode()
    def run(paths: list[Path]) -> object:
        return [model(torch.stack([*map(prepare, _open(batch))])) for batch in _batches(paths)]

    return run


def detr_then_vit() -> Runner:
    """DETR at a short side of 480 px, then ViT-B on each dog and each person that it finds."""
    import torch
    from transformers import AutoImageProcessor, DetrForObjectDetection

    name, size = "facebook/detr-resnet-50", {"shortest_edge": 480, "longest_edge": 1333}
    prepare = AutoImageProcessor.from_pretrained(name, size=size)
    model, classify = DetrForObjectDetection.from_pretrained(name), _vit()

    @torch.inference_mode()
    def run(paths: list[Path]) -> None:
        for image in _open(paths):
            raw = model(**prepare(image, return_tensors="pt"))
            (found,) = prepare.post_process_object_detection(raw, 0.9, [image.size[::-1]])
            crops = [
                image.crop(box)
                for box, label in zip(found["boxes"].tolist(), found["labels"], strict=True)
                if model.config.id2label[int(label)] in ("dog", "person")
                and (box[2] - box[0]) * (box[3] - box[1]) > 0.02 * image.width * image.height
            ]
            if crops:
                classify(crops)

    return run


def float_dinov2() -> Runner:
    """DINOv2-base on ONNX Runtime in float, with fused attention and the default threads."""
    import numpy as np
    from safetensors.numpy import load_file

    from snoot.models.cache import ensure_weights, write_layers
    from snoot.models.graphs.builder import GraphBuilder
    from snoot.models.registry import DINOV2_BASE
    from snoot.models.runtime import Session

    builder = GraphBuilder(load_file(ensure_weights(DINOV2_BASE)), peaks=None)
    session = Session(builder.finish(write_layers(DINOV2_BASE, builder)).SerializeToString())
    return lambda paths: [
        session.run(None, {"pixels": np.asarray(image.resize((224, 224)))[None]})
        for image in _open(paths)
    ]


def write_ups() -> Runner:
    """Haar, then ResNet-50 twice. Its speed does not depend on the breeds, so two will do."""
    from benchmarks.common import DATA
    from snoot.baselines.pipelines import Pipeline
    from snoot.workbench.data.dataset import load_dataset
    from snoot.workbench.training import train

    few = load_dataset(DATA / "breeds" / "train", classes=["beagle", "pug"])
    pipeline = Pipeline("a", model=train(few, recipe="resnet50").classifier)
    pipeline.prepare()
    return lambda paths: [pipeline.identify(path) for path in paths]


if __name__ == "__main__":
    print(globals()[sys.argv[1]]()([Path(name) for name in sys.argv[2:]]))
