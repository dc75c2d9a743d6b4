"""Every row of the table, with the figure that its write-up gives."""

from typing import NamedTuple

from benchmarks.published.identifying import Identify
from benchmarks.published.training import Folds, Guesses, Train

MIXED = "precision=mixed"
B_SCHEDULE = "epochs=25 batch=20"


class Row(NamedTuple):
    title: str
    run: Train | Identify
    published: str = ""
    """Empty for snoot's own."""
    unavailable: bool = False
    """Its weights could not be downloaded where the table was made."""


def _varied_a(title, settings, published):
    return Row(f"A scratch, {title}", Train("dogs", "scratch-a", f"{settings} {MIXED}"), published)


DETECTORS = {
    "haar": Row("Haar face (A, B, C)", Identify("haar"), "100% of people, 11% of dogs"),
    "hog": Row("HOG face (B)", Identify("hog"), "6% of dogs"),
    "imagenet": Row("ImageNet dog (A, B, C)", Identify("imagenet"), "0% of people, 100% of dogs"),
}

SCRATCH = {
    "scratch-a": Row("A scratch", Train("dogs", "scratch-a", MIXED), "12.2% test"),
    "scratch-a-five": _varied_a(
        "a fifth convolution", "options.widths=[16,32,64,128,256]", "2 to 3 points more"
    ),
    "scratch-a-stride": _varied_a("stride 2", "options.stride=2", "under 10%"),
    "scratch-a-dropout-2": _varied_a("dropout 0.2", "options.dropout=0.2", "1 to 2 points less"),
    "scratch-a-dropout-3": _varied_a("dropout 0.3", "options.dropout=0.3", "1 to 2 points less"),
    "scratch-a-longer": _varied_a("20 epochs", "epochs=20", "no gain"),
    "scratch-b": Row("B scratch", Train("dogs", "scratch-b", MIXED), "5.9% test"),
    "scratch-c": Row("C scratch", Train("dogs", "scratch-c", MIXED), "about 3.2% validation"),
    "scratch-modern": Row("snoot: from scratch", Train("dogs", "scratch-modern")),
}

TRANSFER = {
    "resnet50": Row(
        "ResNet-50 (A, C)",
        Train("dogs", "resnet50", keep_model=True),
        "A: 82.54% test; C: about 82% validation",
    ),
    "resnet50-b": Row("ResNet-50 (B)", Train("dogs", "resnet50", B_SCHEDULE), "above 80%"),
    "vgg16": Row("VGG-16 (C)", Train("dogs", "vgg16"), "about 44% validation"),
    "vgg19": Row("VGG-19 (B)", Train("dogs", "vgg19"), "no figure", True),
    "inception-v3": Row("Inception v3 (B)", Train("dogs", "inception-v3"), "above 80%", True),
    "xception": Row("Xception (B)", Train("dogs", "xception", keep_model=True), "above 80%", True),
    "xception-folds": Row(
        "Xception, 10 folds (B)", Folds("dogs", "xception"), "85.13% +/- 1.08", True
    ),
    "resnet50-folds": Row(
        "ResNet-50, B's 10 folds", Folds("dogs", "resnet50", B_SCHEDULE), "only for Xception"
    ),
    "finetune": Row("snoot: fine-tuned", Train("dogs", "finetune", MIXED)),
    "dogs-default": Row("snoot: default recipe", Train("dogs", "default")),
}

PIPELINES = {
    "pipeline-a": Row("A's pipeline", Identify("a"), "no figure"),
    "pipeline-b": Row("B's pipeline", Identify("b"), "77.5% of 80 dogs named", True),
    "identify": Row("snoot: identify", Identify()),
}

EYES = {
    "chance": Row("chance, 100 repeats", Guesses("eyes", "chance"), "50.0%"),
    "eyes-baseline": Row(
        "D baseline", Train("eyes", "eyes-baseline"), "88.8% validation, loss 0.433"
    ),
    "eyes-optimised": Row(
        "D optimised", Train("eyes", "eyes-optimised", MIXED), "93.6% validation, loss 0.180"
    ),
    "eyes-final": Row(
        "D final",
        Train("eyes", "eyes-optimised", f"epochs=75 validation=0 {MIXED}"),
        "92.1% test, loss 0.193",
    ),
    "eyes-augmented": Row(
        "D augmented", Train("eyes", "eyes-augmented", MIXED), "92.7% test, loss 0.189"
    ),
    "eyes-default": Row("snoot: default recipe", Train("eyes", "default", "test=0.2")),
    "eyes-best": Row("snoot: best recipe", Train("eyes", "eyes-best")),
}

SECTIONS = {
    "Detectors": DETECTORS,
    "Breeds from scratch": SCRATCH,
    "Breeds by transfer": TRANSFER,
    "Whole pipelines": PIPELINES,
    "Eyes": EYES,
}
ROWS = {name: row for rows in SECTIONS.values() for name, row in rows.items()}
