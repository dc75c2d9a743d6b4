"""Random guesses, as a stored model like any other."""

import numpy as np
from onnx import numpy_helper, parser

from snoot.models.classifier import Classifier
from snoot.models.exported import ExportedNetwork, Preprocessing
from snoot.models.head import Head
from snoot.workbench.job import Job, Trained

SIDE = 16
NOISE = 256
LEANING = 1e-3
"""Enough to pick a class, and so little that every probability stays even."""

_SCRAMBLER = f"""
<ir_version: 8, opset_import: ["" : 17]>
scramble (float[1, 3, {SIDE}, {SIDE}] pixels) => (float[1, {NOISE}] embedding) {{
    flat = Flatten(pixels)
    phases = Gemm(flat, weights, offsets)
    embedding = Sin(phases)
}}
"""


def guess(job: Job) -> Trained:
    """Each photo's guess follows from its pixels and the seed, and from no label."""
    weight = np.random.default_rng(job.recipe.seed).normal(size=(NOISE, len(job.classes)))
    weight *= LEANING / np.linalg.norm(weight, axis=0)
    head = Head(weight.astype(np.float32), np.zeros(len(job.classes), np.float32))
    return Trained(Classifier(job.classes, (_scrambler(),), head))


def _scrambler() -> ExportedNetwork:
    """One grey level in one pixel turns the sines by radians, so like photos give unlike noise."""
    model, random = parser.parse_model(_SCRAMBLER), np.random.default_rng(0)
    for name, rows in (("weights", 3 * SIDE**2), ("offsets", 1)):
        values = random.uniform(-1000, 1000, (rows, NOISE)).astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(values, name))
    return ExportedNetwork(model.SerializeToString(), Preprocessing(SIDE))
