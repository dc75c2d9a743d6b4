"""Inspect, train, evaluate and compare classifiers on any folder of photos."""
