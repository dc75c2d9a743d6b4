"""The least time that a job could take: its networks' arithmetic at the CPU's int8 matrix rate."""

import timeit
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from snoot.models import encoder
from snoot.models.cores import thread_count
from snoot.models.graphs.builder import GraphBuilder
from snoot.models.runtime import Runner, open_session

PRODUCTS_A_PIXEL = {
    name: billions * 1e9 / 224**2
    for name, billions in {
        "convnext-tiny": 4.46,
        "siglip2-base": 17.5,
        "dinov2-small": 6.1,
        "dinov2-base": 23.2,
        "detr-resnet-50": 4.5,
    }.items()
}


def products_a_second() -> float:
    """On every core, from one core's rate on a large product."""
    rows, width, layers = 512, 1536, 8
    g = GraphBuilder({}, peaks={})
    x = g.reshape(g.scaled_pixels((0.5,) * 3, (0.5,) * 3), rows, width)
    for weight in np.random.default_rng(0).normal(size=(layers, width, width)) / width**0.5:
        x = g.linear(x, (weight, weight[0]))
    session = open_session(g.finish({"y": x}).SerializeToString())
    feed = {"pixels": np.ones((1, rows, width // 3, 3), np.uint8)}
    quickest = min(timeit.repeat(lambda: session.run(None, feed), number=1, repeat=20))
    return thread_count() * rows * width**2 * layers / quickest


class _Counted:
    def __init__(self, runner: Runner, name: str, tally: list[float]) -> None:
        self._runner, self._rate, self._tally = runner, PRODUCTS_A_PIXEL[name], tally

    def run(self, outputs: Sequence[str], feed: Mapping[str, Any]) -> list[Any]:
        self._tally.append(feed["pixels"].size / 3 * self._rate)
        return self._runner.run(outputs, feed)


def count_products() -> list[float]:
    """From now on, each run of a network adds its products to the list that this returns."""
    tally: list[float] = []
    open_plainly = encoder.open_on_cpu
    encoder.open_on_cpu = lambda net, side: _Counted(open_plainly(net, side), net.name, tally)
    return tally
