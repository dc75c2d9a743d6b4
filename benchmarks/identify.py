"""`snoot identify` beside its peers, and beside this CPU's int8 arithmetic, in one run."""

import argparse
import multiprocessing
import os
import random
import subprocess
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks import peers
from benchmarks.common import SNOOT, cpu_name, measure
from training.folders import photos

QUICK_OPERATIONS = 2 * 4.46e9
"""Multiplications and additions for one photo in ConvNeXt-T."""


def _time(contender: str, paths: list[Path], one_core: bool) -> float:
    if one_core:
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])
    if contender in ("default", "fast"):
        from snoot import Identifier

        identifier = Identifier(fast=contender == "fast")
        identifier.load()

        def run(paths: list[Path]) -> object:
            return list(identifier.identify_all(paths))
    else:
        run = getattr(peers, contender)()
    run(paths[:8])
    start = time.perf_counter()
    run(paths)
    return len(paths) / (time.perf_counter() - start)


def rate(contender: str, paths: list[Path], one_core: bool = False) -> float:
    """Photos a second once loaded and warm, in a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_time, contender, paths, one_core).result()


def seconds(*command: object, repeats: int = 3) -> float:
    """The least of a few runs, from process start to exit."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([*map(str, command)], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def int8_operations_a_second() -> float:
    """On every core, from one core's rate on a large product."""
    from snoot.models.cores import thread_count
    from snoot.models.graphs.builder import GraphBuilder
    from snoot.models.runtime import open_session

    rows, width, layers = 512, 1536, 8
    g = GraphBuilder({}, peaks={})
    x = g.reshape(g.scaled_pixels((0.5,) * 3, (0.5,) * 3), rows, width)
    for weight in np.random.default_rng(0).normal(size=(layers, width, width)) / width**0.5:
        x = g.linear(x, (weight, weight[0]))
    session = open_session(g.finish({"y": x}).SerializeToString())
    feed = {"pixels": np.ones((1, rows, width // 3, 3), np.uint8)}
    quickest = min(timeit.repeat(lambda: session.run(None, feed), number=1, repeat=20))
    return thread_count() * 2 * rows * width**2 * layers / quickest


def sample(count: int, *folders: str) -> list[Path]:
    paths = photos(*folders)
    return random.Random(0).sample(paths, min(count, len(paths)))


def row(job: str, ours: float, peer: str, theirs: float, unit: str = "/s") -> None:
    ratio = ours / theirs if unit == "/s" else theirs / ours
    cells = (job, f"{ours:.3g}{unit}", peer, f"{theirs:.3g}{unit}", f"{ratio:.2f}x")
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the photos")
    count = 40 if parser.parse_args().quick else 400
    dogs = sample(count, "breeds/udacity-test", "breeds/oxford-test")
    scenes, few = sample(count // 10, "scenes"), dogs[: max(8, count // 50 * 8)]
    print(f"{cpu_name()}, {os.cpu_count()} cores\n\n| job | snoot | peer | its figure | speed |")
    print("|---|---|---|---|---|")
    default, fast = rate("default", dogs), rate("fast", dogs)
    row("dog photos", default, "ViT-B/16, PyTorch, batch 8", rate("vit", few))
    row("dog photos", default, "DINOv2-base, ONNX Runtime, float", rate("float_dinov2", few))
    alone = rate("default", dogs[: count // 2], one_core=True)
    row("dog photos, one core", alone, "write-up A", rate("write_ups", few, one_core=True))
    row("dog photos, `--fast`", fast, "ResNet-50, PyTorch, batch 8", rate("resnet", few * 2))
    limit = int8_operations_a_second() / QUICK_OPERATIONS
    row("dog photos, `--fast`", fast, "its arithmetic at the int8 matrix rate", limit)
    row("scenes", rate("default", scenes), "DETR then ViT-B", rate("detr_then_vit", scenes))

    script = seconds(sys.executable, "-m", "benchmarks.peers", "vit", dogs[0], repeats=2)
    starts = [seconds(*SNOOT, "identify", photo, repeats=1) for photo in dogs[:10]]
    row("one photo from start, mean of 10", np.mean(starts), "the ViT script", script, " s")
    row("one photo from start, slowest", max(starts), "the ViT script", script, " s")
    bare = seconds(sys.executable, "-c", "pass", repeats=10)
    row("`--help`", seconds(*SNOOT, "--help", repeats=10), "`python -c pass`", bare, " s")
    peak = measure([*SNOOT, "identify", *scenes, *few]).peak_bytes / 1e6
    print(f"\nPeak memory of the command, with every network loaded: {peak:.0f} MB")


if __name__ == "__main__":
    main()
