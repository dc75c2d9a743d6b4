"""Run a network on an NVIDIA GPU, where ONNX Runtime's GPU build is installed."""

import logging
import os
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import redirect_stdout
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from snoot.models.cache import ensure_graph
from snoot.models.registry import Network
from snoot.models.runtime import Runner, onnxruntime, open_session

PROVIDER = "CUDAExecutionProvider"
# An exhaustive search would be repeated for each size of batch, and each shape of scene.
PROVIDER_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}
TRIAL_SIDE = 64

Arrays = list[NDArray[Any]]


class _Request(NamedTuple):
    pixels: NDArray[Any]
    answer: Future[Arrays]


class Batcher:
    """Looks like a session for one photo, and joins the photos of the threads that are waiting."""

    def __init__(self, session: Runner) -> None:
        self._session = session
        self._waiting: dict[tuple[str, ...], deque[_Request]] = {}
        self._turn = threading.Lock()

    def run(self, outputs: Sequence[str], feed: Mapping[str, NDArray[Any]]) -> Arrays:
        request = _Request(feed["pixels"], Future())
        queue = self._waiting.setdefault(tuple(outputs), deque())
        queue.append(request)
        with self._turn:
            if not request.answer.done():
                self._answer(outputs, [queue.popleft() for _ in range(len(queue))])
        return request.answer.result()

    def _answer(self, outputs: Sequence[str], batch: list[_Request]) -> None:
        try:
            pixels = np.concatenate([request.pixels for request in batch])
            results = self._session.run(outputs, {"pixels": pixels})
        except BaseException as error:  # Or the other threads would wait for ever.
            for request in batch:
                request.answer.set_exception(error)
        else:
            for row, request in enumerate(batch):
                request.answer.set_result([result[row : row + 1] for result in results])


def _is_wanted() -> bool:
    refused = os.environ.get("SNOOT_DEVICE", "").lower() == "cpu"
    return not refused and PROVIDER in onnxruntime.get_available_providers()


if _is_wanted():
    # This finds CUDA and cuDNN where pip put them. It prints, so it runs before any results do.
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()


def open_on_gpu(network: Network, side: int | None) -> Runner | None:
    """The network in half precision, or None where the CPU must run it."""
    if not _is_wanted():
        return None
    graph = ensure_graph(network, "half")
    dimensions = {"h": side, "w": side} if side else {"n": 1}
    try:
        session = open_session(graph, [(PROVIDER, PROVIDER_OPTIONS)], **dimensions)
        if PROVIDER not in session.get_providers():
            raise RuntimeError("CUDA did not start")
        trial = np.full((1, side or TRIAL_SIDE, side or TRIAL_SIDE, 3), 128, np.uint8)
        if not all(np.isfinite(output).all() for output in session.run(None, {"pixels": trial})):
            raise RuntimeError("its results overflow")
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        _explain_once(str(error).strip().partition("\n")[0])
        return None
    return Batcher(session) if side else session


@cache
def _explain_once(cause: str) -> None:
    logging.getLogger(__name__).warning(f"Using the CPU, because the GPU failed: {cause}.")
