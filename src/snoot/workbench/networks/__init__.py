"""Recipes that train with PyTorch, which the `train` extra installs."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # timm fetches weights through the hub.
