"""The default recipe: a linear head on frozen encoders, which needs no PyTorch."""
