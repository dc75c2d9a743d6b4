"""Rebuilds everything that snoot ships. Run `python -m training`; it is not installed."""
