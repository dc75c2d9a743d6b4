"""Rebuild everything that snoot ships from the training folders. Readings are cached."""

import argparse

from snoot.models.registry import NETWORKS
from training import breeds, individuals, kinds, mender, resemblance, spotter
from training.calibration import calibrate
from training.folders import DATA


def calibration() -> None:
    for network in NETWORKS.values():
        calibrate(network)


# Each step reads what those before it shipped.
STEPS = {
    "calibration": calibration,
    "spotter": spotter.rebuild,
    "mender": mender.rebuild,
    "kinds": kinds.rebuild,
    "breeds": breeds.rebuild,
    "resemblance": resemblance.rebuild,
    "individuals": lambda: individuals.rebuild(DATA),
}

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS))
chosen = parser.parse_args().only
for name, step in STEPS.items():
    if name in chosen:
        print(f"Rebuilding: {name}", flush=True)
        step()
