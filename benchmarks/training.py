"""`snoot train`: accuracy from few photos, time beside fine-tuning ResNet-50, and memory.

Every run starts with the networks built and no embedding cached.
"""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from benchmarks.common import DATA, SNOOT, cpu_name, empty_cache, forget_embeddings, measure

PETS, OXFORD = DATA / "breeds" / "pets", DATA / "breeds" / "oxford-test"
LARGE = (1280, 960)


class Run(NamedTuple):
    result: dict[str, Any]
    seconds: float
    peak_mb: float


def train(scratch: Path, data: Path, *options: str | Path) -> Run:
    forget_embeddings()
    command = [*SNOOT, "train", data, "--out", scratch / "model", *options]
    command += ["--overwrite", "--output", scratch / "result.json"]
    seconds, peak = measure(command)
    return Run(json.loads((scratch / "result.json").read_text()), seconds, peak / 1e6)


def accuracy(scratch: Path, data: Path) -> str:
    command = [*SNOOT, "evaluate", scratch / "model", data]
    return f"{json.loads(subprocess.check_output([*command, '--format', 'json']))['accuracy']:.1%}"


def topped_up(target: Path, count: int, classes: int | None = None) -> Path:
    """`pets`, with each class cut or filled to `count` from photos that ImageNet lacks."""
    for folder in sorted(PETS.iterdir())[:classes]:
        others = sorted((DATA / "breeds" / "train" / folder.name).glob("web_*"))
        (target / folder.name).mkdir(parents=True)
        for photo in [*sorted(folder.iterdir()), *others][:count]:
            shutil.copy(photo, target / folder.name)
    return target


def speed(scratch: Path, quick: bool) -> None:
    data = topped_up(scratch / "few", 3, 2) if quick else PETS
    test = data if quick else OXFORD
    print("| recipe | accuracy | whole command | epochs alone |\n|---|---|---|---|")
    ours = train(scratch, data)
    print(f"| default | {accuracy(scratch, test)} | {ours.seconds:.1f} s | |")
    theirs = train(scratch, data, "--recipe", Path(__file__).with_name("resnet50.toml"))
    epochs = sum(epoch["seconds"] for epoch in theirs.result["history"])
    print(f"| ResNet-50 | {accuracy(scratch, test)} | {theirs.seconds:.1f} s | {epochs:.1f} s |")
    print(f"| ratio | | {theirs.seconds / ours.seconds:.1f} | {epochs / ours.seconds:.1f} |")


def twelve(scratch: Path, quick: bool) -> None:
    data = topped_up(scratch / "twelve", 12, 2 if quick else None)
    run = train(scratch, data)
    scored = accuracy(scratch, data if quick else OXFORD)
    print("| photos a class | encoders | accuracy | time |\n|---|---|---|---|")
    print(f"| 12 | {' + '.join(run.result['encoders'])} | {scored} | {run.seconds:.1f} s |")


def eyes(scratch: Path, quick: bool) -> None:
    data = eye_sample(scratch / "eyes", 40) if quick else DATA / "eyes"
    result, seconds, _ = train(scratch, data, "--set", "test=0.2")
    cells = (result["photos"], " + ".join(result["encoders"]), f"{result['test']['accuracy']:.1%}")
    print("| photos | encoders | test accuracy | time |\n|---|---|---|---|")
    print("| {:,} | {} | {} |".format(*cells), f"{seconds:.1f} s |")


def eye_sample(target: Path, count: int, size: tuple[int, int] | None = None) -> Path:
    for folder in sorted((DATA / "eyes").iterdir()):
        (target / folder.name).mkdir(parents=True)
        for photo in sorted(folder.iterdir())[: count // 2]:
            with Image.open(photo) as image:
                resized = image.resize(size or image.size, Image.Resampling.NEAREST)
                resized.save(target / folder.name / photo.name)
    return target


def memory(scratch: Path, quick: bool) -> None:
    """One encoder throughout, so that only the photos' pixels differ."""
    print(f"| photos | about 57 x 57 px | {LARGE[0]} x {LARGE[1]} px |\n|---|---|---|")
    for count in (20,) if quick else (1_000, 10_000):
        peaks = []
        for size in (None, LARGE):
            data = eye_sample(scratch / "sized", count, size)
            peaks.append(train(scratch, data, "--set", "encoders=convnext-tiny@64").peak_mb)
            shutil.rmtree(data)
        print(f"| {count:,} | {peaks[0]:.0f} MB | {peaks[1]:.0f} MB |")


def main() -> None:
    parts = {part.__name__: part for part in (speed, twelve, eyes, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, default="speed")
    parser.add_argument("--quick", action="store_true", help="a smoke test; ignore its figures")
    arguments = parser.parse_args()
    with empty_cache() as scratch:
        parts[arguments.part](scratch, arguments.quick)
    print(f"\n{cpu_name()}, {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
