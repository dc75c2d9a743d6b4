"""Run the published models, and ours beside them. docs/baselines.md shows the results."""
