"""The GPU's path, with the CPU standing in for CUDA."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from snoot.identification.detecting import DOG
from snoot.models import gpu
from snoot.models.encoder import shared_session, squash
from snoot.models.registry import CONVNEXT, DETR, DINOV2_SMALL, SIGLIP
from snoot.photos.decoding import read_image

WITH_BROKEN_CUDA = """
from snoot.models.runtime import onnxruntime
onnxruntime.get_available_providers = lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
import runpy
runpy.run_module("snoot", run_name="__main__")
"""


def cosine(first, second):
    return np.vdot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)


@pytest.fixture
def both_ways(data, monkeypatch):
    """For each of four pets, a network's outputs in int8 and in half precision."""

    def run(network, side, outputs):
        paths = [min(folder.iterdir()) for folder in sorted((data / "breeds/pets").iterdir())[:4]]
        feeds = [{"pixels": squash(read_image(path), (side or 320,) * 2)} for path in paths]
        usual = [shared_session(network, side).run(outputs, feed) for feed in feeds]
        monkeypatch.setattr(gpu, "PROVIDER", "CPUExecutionProvider")
        monkeypatch.delenv("SNOOT_DEVICE", raising=False)
        runner = gpu.open_on_gpu(network, side)
        with ThreadPoolExecutor(len(feeds)) as pool:
            return zip(usual, pool.map(lambda feed: runner.run(outputs, feed), feeds), strict=True)

    return run


@pytest.mark.parametrize(("network", "side"), [(CONVNEXT, 224), (SIGLIP, 224), (DINOV2_SMALL, 112)])
def test_an_encoder_in_half_precision_batches_agrees_with_int8(both_ways, network, side):
    for (usual,), (half,) in both_ways(network, side, ["embedding"]):
        assert cosine(usual, half) > 0.97


def test_the_detector_in_half_precision_finds_the_same_dog(both_ways):
    for answers in both_ways(DETR, None, ["classes", "boxes"]):
        usual, half = (boxes[0, classes[0, :, DOG].argmax()] for classes, boxes in answers)
        np.testing.assert_allclose(usual, half, atol=0.1)


def test_waiting_photos_share_a_batch_and_its_failure():
    sizes, everyone = [], threading.Barrier(8)

    class Session:
        def run(self, _outputs, feed):
            sizes.append(len(feed["pixels"]))
            threading.Event().wait(0.3)
            raise MemoryError

    def ask(_):
        everyone.wait()
        with pytest.raises(MemoryError):
            batcher.run(["y"], {"pixels": np.zeros((1, 2))})

    batcher = gpu.Batcher(Session())
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(8)))
    assert sum(sizes) == 8
    assert len(sizes) < 8


def test_a_gpu_that_does_not_start_gives_one_message_and_the_same_answers(data, run_snoot):
    arguments = ["identify", "--fast", "--format", "json", data / "breeds/pets/pug"]
    command = [sys.executable, "-c", WITH_BROKEN_CUDA, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr.count("Using the CPU, because the GPU failed") == 1
    assert json.loads(done.stdout) == json.loads(run_snoot(*arguments).stdout)
