"""ONNX Runtime, set up for one photo a core.

Each thread runs a whole photo alone. That keeps cores busier than sharing a batch between them,
overlaps decoding with inference, and makes a photo's answer independent of its neighbours.
"""

import os
from pathlib import Path
from typing import TypeAlias

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read when the library is imported.

import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession


def open_session(graph: Path | bytes, **dimensions: int) -> Session:
    """Load a graph for any number of threads to share. Fixed `dimensions` make it quicker."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    for name, length in dimensions.items():
        options.add_free_dimension_override_by_name(name, length)
    return Session(graph, options, providers=["CPUExecutionProvider"])
