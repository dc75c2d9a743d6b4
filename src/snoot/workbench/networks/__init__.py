"""Recipes that train with PyTorch, which the `train` extra installs."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # timm fetches weights through the hub.
# On Linux, mapping each step's large tensors in small pages takes a third of a CPU's training.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
