"""ONNX Runtime, set up for one photo a core.

Each thread runs a whole photo alone. That keeps cores busier than sharing a batch between them,
overlaps decoding with inference, and makes a photo's answer independent of its neighbours.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

if TYPE_CHECKING:
    from onnx import ModelProto

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when the library is imported.

import onnxruntime

__all__ = ["Runner", "Session", "halved", "onnxruntime", "open_session"]

Session: TypeAlias = onnxruntime.InferenceSession


class Runner(Protocol):
    def run(self, outputs: Sequence[str], feed: Mapping[str, Any], /) -> list[Any]: ...


def halved(model: "ModelProto") -> "ModelProto":
    """A float graph in half precision, with the same inputs and outputs."""
    from onnxruntime.transformers.float16 import convert_float_to_float16

    model = convert_float_to_float16(model, keep_io_types=True)
    return model


def open_session(
    graph: Path | bytes, providers: Sequence[Any] = ("CPUExecutionProvider",), /, **dimensions: int
) -> Session:
    """Load a graph for any number of threads to share. Fixed `dimensions` make it quicker."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    for name, length in dimensions.items():
        options.add_free_dimension_override_by_name(name, length)
    return Session(
        graph,
        options,
        providers,
        disabled_optimizers=["SkipLayerNormFusion"],  # On a CPU, slower than what it replaces.
        enable_fallback=False,  # The library's own prints its message among the results.
    )
