"""Networks on ONNX Runtime, their weights, and the heads that read them."""
