"""Turn a network's body into a graph that the base install runs."""

import logging
import warnings
from typing import Any

import numpy as np
import torch
from torch import nn

from snoot.models.exported import ExportedNetwork, Preprocessing
from snoot.records.errors import SnootError

MOST_ERROR = 1e-3
"""Between the two runtimes, as a share of the largest output."""


def export_body(body: nn.Module, preprocessing: Preprocessing) -> ExportedNetwork:
    """Raises SnootError unless the graph gives what PyTorch does."""
    body = body.cpu().eval().to(memory_format=torch.contiguous_format)
    traced, fresh = torch.rand(2, 1, *preprocessing.shape, generator=torch.Generator()).unbind()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program: Any = torch.onnx.export(
                body,
                (traced,),
                input_names=["pixels"],
                output_names=["embedding"],
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise SnootError(f"the network cannot be exported to ONNX: {cause}") from error
    model = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with the paths of the user's files.
    for item in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        item.ClearField("metadata_props")
    exported = ExportedNetwork(model.SerializeToString(), preprocessing)
    with torch.no_grad():
        expected = body(fresh).numpy()
    (actual,) = exported.load().run(None, {"pixels": fresh.numpy()})
    if not np.abs(actual - expected).max() <= MOST_ERROR * max(np.abs(expected).max(), 1):
        raise SnootError("the exported network does not give what PyTorch gives")
    return exported
