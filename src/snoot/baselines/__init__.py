"""The four write-ups that snoot is measured against: their recipes, detectors and pipelines."""
