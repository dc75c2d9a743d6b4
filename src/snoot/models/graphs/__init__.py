"""ONNX graphs, written straight from the publishers' weights without PyTorch."""
