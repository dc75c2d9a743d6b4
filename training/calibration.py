"""Measure each network's largest activations, which its int8 graph is scaled by."""

import numpy as np
from safetensors.numpy import load_file, save

from snoot.models.cache import CALIBRATION, ensure_weights, write_layers
from snoot.models.encoder import squash
from snoot.models.graphs.builder import GraphBuilder
from snoot.models.registry import Network
from snoot.models.runtime import open_session
from snoot.photos.decoding import read_image
from training.folders import evenly, photos


def calibrate(network: Network) -> None:
    builder = GraphBuilder(load_file(ensure_weights(network)), peaks=None)
    probe = builder.finish(write_layers(network, builder), probe=True)
    session = open_session(probe.SerializeToString())
    sample = evenly(photos("breeds/train", "people/train", "neither/train"), 32)
    runs = []
    for path in sample:
        outputs = session.run(None, {"pixels": squash(read_image(path), (224, 224))})
        runs.append([output.reshape(-1, output.shape[-1]).max(axis=0) for output in outputs])
    names = [output.name for output in session.get_outputs()]
    peaks = {name: np.max(seen, axis=0) for name, *seen in zip(names, *runs, strict=True)}
    (CALIBRATION / f"{network.name}.safetensors").write_bytes(save(peaks))
