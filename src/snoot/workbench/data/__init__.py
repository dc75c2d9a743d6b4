"""Labelled photos, as people keep them."""
