"""The final figures, from the test folders. Choose nothing by them: use `training.validation`."""

import argparse

from benchmarks.common import DATA
from snoot import Identifier
from training import measures, views
from training.folders import photos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="every tenth photo")
    step = 10 if parser.parse_args().quick else 1
    udacity, oxford = photos("breeds/udacity-test")[::step], photos("breeds/oxford-test")[::step]
    listed = [folder.name for folder in (DATA / "breeds/udacity-test").iterdir()]
    default, among_133 = Identifier(), Identifier(breeds=listed)

    measures.breeds("Udacity", among_133, udacity)
    measures.breeds("Udacity, --fast", Identifier(breeds=listed, fast=True), udacity)
    full_size = photos("breeds/udacity-test-full-size")
    measures.breeds("Udacity, full size", among_133, full_size)
    stems = {path.stem for path in full_size}
    measures.breeds("the same, at 224 px", among_133, [p for p in udacity if p.stem in stems])
    measures.breeds("Oxford", default, oxford)
    measures.breeds("Oxford, --fast", Identifier(fast=True), oxford)
    for fault in views.FAULTS:
        measures.breeds(f"Oxford, {fault.__name__}", default, oxford, fault)
    measures.pairs(default, oxford[::5])
    measures.verdicts(default, photos("people/test")[::step], photos("neither/test")[::step])
    measures.backgrounds(default, photos("people/test")[::step])
    measures.scenes(default, photos("scenes")[1::2][::step])


if __name__ == "__main__":
    main()
